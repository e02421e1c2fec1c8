"""The judges of one machine. Every route grades through this: the commands, nbgrader, Gradescope,
a Dask worker and a notebook's `check`."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil

from autograder.course.errors import CannotConfine, ProcessLost
from autograder.course.result import Confinement
from autograder.grading.process import JudgeProcess, Settings
from autograder.sandbox.server import ForkServer
from autograder.temporary import private_folder

T = TypeVar("T")
Item = TypeVar("Item")

TRIES = 3
_BYTES_PER_JUDGE = 700 * 2**20


def best_confinement() -> Confinement:
    """Choose Landlock or, for root on a kernel without it, an unprivileged user."""
    if sys.platform != "linux":
        raise CannotConfine(f"there is no sandbox for {sys.platform}")
    from autograder.sandbox import landlock

    return "user" if os.geteuid() == 0 and not landlock.is_available() else "landlock"


def _cores() -> Collection[int]:
    """Number the cores that this process may use."""
    return os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)


def default_jobs() -> int:
    return max(1, min(len(_cores()), psutil.virtual_memory().available // _BYTES_PER_JUDGE))


class Engine:
    """Starts up to `capacity` judges, each when it is first needed, and replaces any that dies.

    Each library is imported once, and all judges and workers are forked from that process.
    They can be killed at any moment, so their temporary files go in a folder that `close` removes.
    """

    def __init__(
        self,
        course_root: Path,
        confinement: Confinement,
        secrets: Iterable[Path] = (),
        jobs: int | None = None,
    ) -> None:
        self.capacity = jobs or default_jobs()
        self._settings = Settings(course_root, confinement, tuple(secrets))
        self._servers: dict[str, ForkServer] = {}
        self._judges: set[JudgeProcess] = set()
        self._idle: queue.LifoQueue[JudgeProcess | None] = queue.LifoQueue()
        self._lock = threading.Lock()
        self._closed = False
        self._endings = contextlib.ExitStack()
        self._temporary = self._endings.enter_context(private_folder())
        for _ in range(self.capacity):
            self._idle.put(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, libraries: Collection[str], function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(judge, *arguments)` in a judge that can mark in these libraries."""
        judge = self._idle.get()
        try:
            for _ in range(TRIES):
                try:
                    judge = self._able(judge, libraries)
                    result: T = judge.call(function, *arguments)
                    return result
                except ProcessLost as error:
                    self._end(judge)
                    judge, lost = None, error
                except (KeyboardInterrupt, SystemExit):  # its reply would be taken for the next
                    self._end(judge)
                    judge = None
                    raise
            raise ProcessLost(f"{lost}, {TRIES} times over")
        finally:
            self._idle.put(judge)

    def close(self) -> None:
        """End every process now. Calls that are under way raise ProcessLost."""
        with self._lock:
            self._closed = True
            servers, judges = list(self._servers.values()), list(self._judges)
            self._servers.clear()
        for server in servers:
            server.close()
        for judge in judges:
            self._end(judge)
        self._endings.close()

    def _able(self, judge: JudgeProcess | None, libraries: Collection[str]) -> JudgeProcess:
        confined = self._settings.confinement != "unconfined"
        wanted = ({*libraries} or {"numpy"}) if confined else set()
        if judge and wanted <= judge.libraries and not self._closed:
            return judge
        self._end(judge)
        with self._lock:
            if self._closed:
                raise ProcessLost("the run was stopped")
            for library in wanted | self._servers.keys():
                if library not in self._servers or self._servers[library].has_died:
                    self._servers[library] = ForkServer.launched(library, self._temporary)
            servers = dict(sorted(self._servers.items()))
        judge = JudgeProcess(self._settings, servers, self._temporary)
        with self._lock:
            self._judges.add(judge)
            closed = self._closed
            # Fewer judges stay free to move, since another run may have chosen the same cores.
            if len(self._judges) == len(cores := _cores()):
                for each, core in zip(self._judges, cores, strict=True):
                    each.keep_to(core)
        if closed:
            self._end(judge)
        return judge

    def _end(self, judge: JudgeProcess | None) -> None:
        with self._lock:
            running = judge in self._judges
            self._judges -= {judge}
        if judge and running:
            judge.close()


@contextlib.contextmanager
def in_parallel(
    work: Callable[[Item], T], items: Iterable[Item], threads: int, stop: Callable[[], object]
) -> Iterator[Iterator[T]]:
    """Give `work`'s results in order. `stop` must make the calls that are under way return."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield pool.map(work, items)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            stop()
