"""Keeps the run inside the container's memory, since the platform would end all of it.

A worker keeps the course's own memory limit, so a mark is the same as anywhere else. Where the
container cannot give that much, the worker is ended first, which the engine takes as our fault.
"""

import contextlib
import os
import threading
from pathlib import Path
from typing import Self

import psutil

from autograder.platforms.gradescope.layout import DEFAULT_MEMORY_MB

MB = 2**20
_TICK = 0.005
# This is kept for the platform's own processes, the libraries' code, the pages that a fork has
# copied, and what is allocated between two ticks.
_RESERVE = 136 * MB
# Some kernels count mapped files as a process's own. Ordinary work must not be ended for that.
_ALWAYS_ALLOWED = 64 * MB
_WORKER_DEPTH = 3  # below this process are the first server, a judge's server, and the workers
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def container_memory_mb() -> int:
    for name in _LIMIT_FILES:
        with contextlib.suppress(OSError, ValueError):
            if (limit := int(Path(name).read_text())) < 2**50:
                return limit // MB
    return DEFAULT_MEMORY_MB


class Watch:
    def __init__(self, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self.workers_ended = 0
        self._seen: set[int] = set()
        self._family: dict[int, tuple[psutil.Process, int, int]] = {}  # with parent and depth
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._keep_watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _keep_watch(self) -> None:
        while not self._done.wait(_TICK):
            self._find_family()
            self._check_memory()

    def _find_family(self) -> None:
        """Find our descendants. Only new processes are looked at, which keeps a tick cheap."""
        living = set(psutil.pids())
        self._family = {pid: entry for pid, entry in self._family.items() if pid in living}
        for pid in sorted(living - self._seen):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                parent = process.ppid()
                if pid == os.getpid():
                    self._family[pid] = process, parent, 0
                elif parent in self._family:
                    self._family[pid] = process, parent, self._family[parent][2] + 1
        self._seen = living

    def _check_memory(self) -> None:
        """End the largest worker if memory is short. The kernel would drop mapped files first."""
        held = {}
        for pid, (process, _, _) in self._family.items():
            with contextlib.suppress(psutil.Error):
                memory = process.memory_info()
                held[pid] = memory.rss - memory.shared
        # A forked process shares what its parent held.
        own = {
            pid: max(0, held[pid] - held.get(parent, 0) * (depth > 1))
            for pid, (_, parent, depth) in self._family.items()
            if pid in held
        }
        workers = [pid for pid in own if self._family[pid][2] >= _WORKER_DEPTH]
        if workers and sum(own.values()) > self.memory_mb * MB - _RESERVE:
            largest = max(workers, key=own.__getitem__)
            if own[largest] > _ALWAYS_ALLOWED:
                self.workers_ended += 1
                with contextlib.suppress(psutil.Error):
                    self._family[largest][0].kill()
