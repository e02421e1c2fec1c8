"""Lets a pool of processes do its work in one thread, since a worker can start no process.

Each task's function and arguments are pickled, as for another process. So it works on copies, and
what no process could be sent, such as a lambda, fails here too.
"""

import pickle
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing.pool import Pool, ThreadPool
from typing import Any

_Function = Callable[..., Any]
_TAKE_TASKS = (
    "apply_async",
    "map",
    "map_async",
    "starmap",
    "starmap_async",
    "imap",
    "imap_unordered",
)


class _Pool(ThreadPool):
    def __init__(
        self,
        processes: int | None = None,
        initializer: _Function | None = None,
        initargs: Any = (),
        maxtasksperchild: int | None = None,
        context: Any = None,
    ) -> None:
        super().__init__(1, initializer, initargs)


class _Executor(ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: _Function | None = None,
        initargs: Any = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        super().__init__(1, initializer=initializer, initargs=initargs)

    def submit(self, function: _Function, /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(_on_copies, function, *args, **kwargs)


def run_pools_in_process() -> None:
    """Change what the two classes make, so that every name for them is covered, torch's too."""
    for name in _TAKE_TASKS:
        setattr(_Pool, name, _with_copies(getattr(Pool, name)))
    pool: Any = Pool
    executor: Any = ProcessPoolExecutor
    pool.__new__ = lambda kind, *_, **__: object.__new__(_Pool if kind is Pool else kind)
    executor.__new__ = lambda _, *args, **kwargs: _Executor(*args, **kwargs)


def _with_copies(method: _Function) -> _Function:
    def take_tasks(pool: Pool, func: _Function, *args: Any, **kwargs: Any) -> Any:
        return method(pool, partial(_on_copies, func), *args, **kwargs)

    return take_tasks


def _on_copies(function: _Function, /, *args: Any, **kwargs: Any) -> Any:
    function, args, kwargs = pickle.loads(pickle.dumps((function, args, kwargs)))
    return function(*args, **kwargs)
