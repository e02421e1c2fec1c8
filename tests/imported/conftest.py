import importlib.util

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("nbgrader") else ["test_*.py"]


@pytest.fixture(scope="module", autouse=True)
def own_jupyter(tmp_path_factory):
    from tests.nbgrader_route.kit import own_jupyter_folders

    with pytest.MonkeyPatch.context() as patch:
        for name, value in own_jupyter_folders(tmp_path_factory.mktemp("jupyter")).items():
            patch.setenv(name, value)
        yield
