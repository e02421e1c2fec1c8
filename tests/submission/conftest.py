import pytest

from tests.submission.kit import make_assignment


@pytest.fixture(scope="session")
def assignment(tmp_path_factory):
    return make_assignment(tmp_path_factory.mktemp("course"))
