import pytest

from autograder.grading.engine import Engine
from tests.toy import REPOSITORY


@pytest.fixture(scope="module")
def engine():
    with Engine(REPOSITORY, "landlock", jobs=1) as engine:
        yield engine
