import importlib.util

import pytest

from tests import toy

collect_ignore_glob = [] if importlib.util.find_spec("nbgrader") else ["test_*.py"]


@pytest.fixture(scope="module", autouse=True)
def own_jupyter(tmp_path_factory):
    from tests.nbgrader_route.kit import own_jupyter_folders

    with pytest.MonkeyPatch.context() as patch:
        for name, value in own_jupyter_folders(tmp_path_factory.mktemp("jupyter")).items():
            patch.setenv(name, value)
        yield


_graded = []


@pytest.fixture(scope="module")
def graded_hub(own_jupyter, tmp_path_factory):
    """The toy course with two students graded. It is made once, and never changed."""
    from tests.nbgrader_route.kit import BESSEL, Hub

    if not _graded:
        root = tmp_path_factory.mktemp("graded")
        hub = Hub(toy.make_course(root / "course"), root / "hub")
        hub.update()
        hub.configure("c.DlAutograder.jobs = 1")  # each judge takes time to start
        hub("generate_assignment", "toy")
        hub.hand_in("right", hub.toy_notebook())
        hub.hand_in("slip", hub.toy_notebook(spread=BESSEL))
        hub("autograde", "toy")
        _graded.append(hub)
    return _graded[0]


@pytest.fixture
def hub(graded_hub, tmp_path):
    return graded_hub.copy(tmp_path)
