"""Imports a library once, then forks a confined worker whenever the judge asks.

It is started by exec with a clean environment, and is never given a suite, a reference or a seed.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

from autograder.worker import landlock, serve
from autograder.worker.confine import Jail
from autograder.worker.warmth import make_forks_cheap, warm_up

MAX_MESSAGE = 65_536
READY = b"+"


def _prepare(library: str, mode: str, secrets: list[str], scratch: str) -> Jail:
    gc.disable()  # collecting while a library loads finds nothing, and costs a tenth of the time
    serve.import_library(library)
    warm_up(library)
    hidden = [Path(secret) for secret in secrets]
    folders = landlock.library_folders()
    if library != "torch":
        hidden += [folder / "torch" for folder in folders if (folder / "torch").exists()]
    jail = Jail(mode, hidden, Path(scratch))
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() in folders]
    sys.dont_write_bytecode = True
    make_forks_cheap()
    gc.enable()
    return jail


def _become_worker(jail: Jail, channel: int, request: dict[str, Any]) -> NoReturn:
    try:
        try:
            serve.silence_standard_streams()
            jail.enter(channel, **request)
        except Exception as error:
            os.write(channel, f"-{error}".encode())
            raise
        server = serve.Server(os.fdopen(channel, "rb"), os.fdopen(channel, "wb", closefd=False))
        os.write(channel, READY)
        server.run()
    finally:
        os._exit(1)


def _serve(control: socket.socket, jail: Jail, workers: set[int]) -> None:
    while True:
        message, channels, _, _ = socket.recv_fds(control, MAX_MESSAGE, 1)
        if not message:
            return
        request = json.loads(message)
        if channels:
            reply = os.fork()
            if reply == 0:
                control.detach()  # the number is about to be closed, and may be used again
                _become_worker(jail, channels[0], request)
            os.close(channels[0])
            workers.add(reply)
        elif "running" in request:
            reply = _still_running(request["running"])
        else:
            workers.remove(request["end"])
            reply = _end(request["end"])
        control.send(json.dumps(reply).encode())


def _still_running(pid: int) -> bool:
    """Tells a worker that closed its channel from one that is on its way out: only the first
    can be stopped."""
    os.kill(pid, signal.SIGSTOP)
    change = os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    return change is not None and change.si_code == os.CLD_STOPPED


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(control.recv(MAX_MESSAGE))
    workers: set[int] = set()
    try:
        try:
            jail = _prepare(**settings)
        except Exception as error:
            control.send(json.dumps(str(error) or type(error).__name__).encode())
            return
        control.send(b"0")
        _serve(control, jail, workers)
    except ConnectionError:
        pass  # the judge has gone
    finally:
        for pid in workers:
            _end(pid)
        shutil.rmtree(settings["scratch"], ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    main()
