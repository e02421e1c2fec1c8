"""Imports a library once, then forks whatever needs it. Linux only.

    first server ─┬─► judge                     one of each for every core
                  └─► server ─► worker, worker…

The command starts the first server with a clean environment. No server is ever told a secret: a
judge learns of the course only after it has been forked.
"""

import contextlib
import gc
import json
import os
import pkgutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

from autograder.worker import serve
from autograder.worker.confine import Jail, hide_links, ignore_modes_and_times
from autograder.worker.libraries import find_libraries_without_proc, lock_without_semaphores
from autograder.worker.servers import NOTEBOOKS
from autograder.worker.warm_up import make_forks_cheap, warm_up

MAX_MESSAGE = 65_536
MAX_DESCRIPTORS = 8
READY = b"+"

Become = Callable[..., Any]


def _serve(control: socket.socket, become: Become, children: set[int]) -> None:
    """Answer requests until the socket closes. One that carries descriptors asks for a fork."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, MAX_MESSAGE, MAX_DESCRIPTORS)
        if not message:
            return
        request = json.loads(message)
        if descriptors:
            reply = os.fork()
            if reply == 0:
                try:
                    control.close()
                    become(*descriptors, **request)
                finally:
                    os._exit(1)
            children.add(reply)
            for descriptor in descriptors:
                os.close(descriptor)
        elif "running" in request:
            reply = _still_running(request["running"])
        else:
            children.remove(request["end"])
            reply = _end(request["end"])
        control.send(json.dumps(reply).encode())


def _still_running(pid: int) -> bool:
    """Tell a worker that closed its channel from one that is ending: only the first can stop."""
    os.kill(pid, signal.SIGSTOP)
    change = os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    return change is not None and change.si_code == os.CLD_STOPPED


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _run(descriptor: int, prepare: Callable[[], Become]) -> NoReturn:
    """Be a server. The first message says why preparing failed, or is empty."""
    control, children = socket.socket(fileno=descriptor), set[int]()
    with contextlib.suppress(ConnectionError):  # whoever asked for this server has gone
        try:
            become = prepare()
        except Exception as error:
            control.send(json.dumps(str(error) or type(error).__name__).encode())
        else:
            control.send(b'""')
            _serve(control, become, children)
    for pid in children:
        _end(pid)
    os._exit(0)


def _become_named(*descriptors: int, function: str, **arguments: Any) -> None:
    pkgutil.resolve_name(function)(*descriptors, **arguments)


def serve_workers(control: int, path: list[str]) -> NoReturn:
    """Be one judge's server, whose workers import only from `path`."""

    def prepare() -> Become:
        jail = Jail()
        os.environ["USER"] = "student"
        tempfile.tempdir = None
        lock_without_semaphores()
        find_libraries_without_proc()
        sys.path[:] = path
        sys.dont_write_bytecode = True
        gc.freeze()
        return lambda *descriptors, **request: _become_worker(jail, *descriptors, **request)

    _run(control, prepare)


def _become_worker(jail: Jail, channel: int, ruleset: int | None = None, **settings: Any) -> None:
    os.environ.update(HOME=settings["folder"], TMPDIR=settings["folder"])
    ignore_modes_and_times(settings["folder"])
    hide_links(settings["folder"])
    try:
        jail.enter(channel, ruleset, **settings)
    except Exception as error:
        os.write(channel, f"-{error}".encode())
        return
    server = serve.Server(os.fdopen(channel, "rb"), os.fdopen(channel, "wb", closefd=False))
    os.write(channel, READY)
    server.run()


def main(control: int, library: str) -> NoReturn:
    def prepare() -> Become:
        gc.disable()  # collecting while a library loads finds nothing, and costs a tenth more
        serve.import_library(library)
        if not library.startswith(NOTEBOOKS):
            with ThreadPoolExecutor(1) as spare_core:  # its thread ends before any fork
                spare_core.submit(make_forks_cheap)
                warm_up(library)
        make_forks_cheap()
        gc.enable()
        return _become_named

    _run(control, prepare)
