"""Lets multiprocessing's `Process`, `Queue` and `Manager` work in threads. See also pools.py.

A process gets copies of its arguments, and a queue carries copies. Globals are shared.
"""

import contextlib
import copy
import os
import pickle
import queue
import signal
import threading
import traceback
from multiprocessing import context, managers, queues
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import SimpleNamespace
from typing import Any, Self

_SHARED: dict[int, Any] = {}


class _Running:
    """Runs one `Process`, and answers it as multiprocessing's own `Popen` would."""

    def __init__(self, process: BaseProcess) -> None:
        self.pid, self.sentinel = os.getpid(), None
        self.returncode: int | None = None
        own: Any = copy.copy(process)
        own._args = tuple(map(_copied, own._args))
        own._kwargs = {key: _copied(value) for key, value in own._kwargs.items()}
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(own,), daemon=True).start()

    def _run(self, process: BaseProcess) -> None:
        try:
            process.run()
        except SystemExit as stop:
            self._end(stop.code if isinstance(stop.code, int) else int(stop.code is not None))
        except BaseException:
            traceback.print_exc()
            self._end(1)
        self._end(0)

    def _end(self, code: int) -> None:
        if not self._ended.is_set():
            self.returncode = code
            self._ended.set()

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        self._ended.wait(timeout)
        return self.returncode

    def terminate(self) -> None:
        """Stop waiting for it. Nothing can end a thread."""
        self._end(-signal.SIGTERM)

    kill = close = terminate


def _copied(argument: Any) -> Any:
    """Copy an argument. What cannot be copied, such as a queue or a lock, is meant to be shared."""
    if isinstance(argument, Connection):  # each side closes its own end of a pipe
        return Connection(os.dup(argument.fileno()), argument.readable, argument.writable)
    with contextlib.suppress(Exception):
        return copy.deepcopy(argument)
    return argument


class _Queue(queue.Queue[Any]):
    def __init__(self, maxsize: int = 0, *, ctx: Any = None) -> None:
        super().__init__(maxsize)

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        super().put(pickle.loads(pickle.dumps(item)), block, timeout)

    def close(self) -> None:
        """Do nothing, since no pipe has to be flushed."""

    join_thread = cancel_join_thread = close


class _Shared:
    """What a manager makes. A copy of it, such as a pool's task gets, is the object itself."""

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        _SHARED[id(self)] = self
        return _shared, (id(self),)


def _shared(key: int) -> Any:
    return _SHARED[key]


def _sharing(kind: type) -> type:
    return type(kind.__name__, (_Shared, kind), {})


class _Manager:
    dict = _sharing(dict)
    list = _sharing(list)
    Namespace = _sharing(SimpleNamespace)
    Value = _sharing(vars(managers)["Value"])
    Event = _sharing(threading.Event)
    Queue = JoinableQueue = _sharing(_Queue)
    Lock = Semaphore = _sharing(threading.Semaphore)  # a lock's own type can have no subclass

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        """Do nothing, since there is no server to start or to end."""

    start = shutdown = __exit__


def run_processes_in_threads() -> None:
    """Change what every context makes, so that every name for these is covered, torch's too."""
    for kind in vars(context).values():
        if isinstance(kind, type) and issubclass(kind, BaseProcess):
            kind._Popen = _Running  # type: ignore[attr-defined]
    vars(queues).update(Queue=_Queue, JoinableQueue=_Queue)
    vars(managers).update(SyncManager=_Manager)
