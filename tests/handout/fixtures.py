import shutil

import pytest

from tests.handout.kit import released, small_course


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def pristine(course, tmp_path_factory):
    return released(course, tmp_path_factory.mktemp("pristine"))


@pytest.fixture
def handout(pristine, tmp_path):
    """A student's own copy, in a folder with an awkward name."""
    return shutil.copytree(pristine, tmp_path / "Übung [1]")
