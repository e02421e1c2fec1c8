"""Wall time, CPU time and peak memory of commands and everything that they start. Linux only."""

import contextlib
import ctypes
import os
import resource
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]

_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.2
_GROWTH = 1.03
_PSS_EVERY_SECONDS = 5
_LINGER_SECONDS = 10


class Failed(Exception):
    """A figure from this run would mean nothing."""


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float
    sampler_cpu: float  # what measuring cost
    other_cpu: float  # what the machine spent besides: other programs, or a process that we missed


class _PeakMemory:
    """PSS walks every page table, so it is read only when the cheap RSS has grown, or seldom."""

    def __init__(self) -> None:
        self.bytes = 0
        self._most_resident = 0
        self._due = 0.0

    def sample(self) -> None:
        sizes = {}
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes[process] = process.memory_info().rss
        resident = sum(sizes.values())
        if resident < self._most_resident * _GROWTH and time.monotonic() < self._due:
            return
        self._most_resident = max(self._most_resident, resident)
        self._due = time.monotonic() + _PSS_EVERY_SECONDS
        for process in sizes:
            try:
                sizes[process] = process.memory_full_info().pss
            except psutil.NoSuchProcess:
                sizes[process] = 0  # its RSS was mostly its fork server's pages, counted there
            except psutil.AccessDenied:
                continue  # only root may look into a confined worker, so its larger RSS stands
        self.bytes = max(self.bytes, sum(sizes.values()))


def _cpu(who: int) -> float:
    return sum(resource.getrusage(who)[:2])


def _machine_cpu() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def _reap_orphans() -> None:
    """A process's CPU time reaches us only once it has been waited for."""
    deadline = time.monotonic() + _LINGER_SECONDS
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            if time.monotonic() > deadline:
                for orphan in psutil.Process().children():
                    orphan.kill()
            time.sleep(0.02)


def measure(commands: Sequence[Command], folder: Path, environment: Mapping[str, str]) -> Usage:
    """Run the commands in turn, in `folder`. The caller must have no other child process.

    This process adopts every descendant whose parent dies without waiting for it.
    """
    if ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise Failed("This process cannot adopt orphans, so CPU time would be missed.")
    memory, log = _PeakMemory(), folder / "commands.log"
    cpu, own, machine = _cpu(resource.RUSAGE_CHILDREN), _cpu(resource.RUSAGE_SELF), _machine_cpu()
    start = time.perf_counter()
    for command in commands:
        with (
            log.open("ab") as output,
            subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output
            ) as process,
        ):
            ended = os.pidfd_open(process.pid)  # `wait` with a timeout would be up to 50 ms late
            while not select.select([ended], [], [], _POLL_SECONDS)[0]:
                memory.sample()
            os.close(ended)
        if process.returncode:
            ending = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
            raise Failed(f"`{' '.join(map(str, command))}` failed. {log} ends:\n{ending}")
    wall = time.perf_counter() - start
    _reap_orphans()
    cpu, own = _cpu(resource.RUSAGE_CHILDREN) - cpu, _cpu(resource.RUSAGE_SELF) - own
    return Usage(wall, cpu, memory.bytes / 2**20, own, max(0, _machine_cpu() - machine - cpu - own))
