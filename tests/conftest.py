import gc
import os
from unittest import mock

import pytest

# With torch and nbgrader in memory, a full collection is slow.
gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the engine's cache out of the user's home."""
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache"))):
        yield


@pytest.fixture(scope="module", autouse=True)
def own_environment():
    """nbgrader's commands, run in this process, leave variables that change what `check` does."""
    with mock.patch.dict(os.environ):
        yield
