import os
from unittest import mock

import pytest


@pytest.fixture(scope="module", autouse=True)
def own_environment():
    """nbgrader's commands, run in this process, leave variables that change what `check` does."""
    with mock.patch.dict(os.environ):
        yield
