import contextlib
import functools
from unittest import mock

import pytest

from autograder.sandbox.server import ForkServer


@pytest.fixture(scope="session")
def server_for(tmp_path_factory):
    """Gives one first server for each library, which outlives the engines that use it."""
    launch = ForkServer.launched

    @functools.cache
    def shared(library):
        server = launch(library, tmp_path_factory.mktemp("server"))
        endings.callback(server.close)
        server.close = lambda: None
        return server

    with contextlib.ExitStack() as endings:
        yield shared


@pytest.fixture(scope="module", autouse=True)
def shared_servers(server_for):
    """Imports torch once for this folder's many courses. A first server learns of no course."""
    with mock.patch.object(ForkServer, "launched", lambda library, _: server_for(library)):
        yield
