"""Judges on this machine, one for each core."""

import os
import queue
from typing import Protocol

import psutil

from autograder.grading.process import JudgeLost, JudgeProcess, JudgeSettings
from autograder.grading.task import Graded, Task, grade_task

TRIES = 3
_BYTES_PER_JUDGE = 700 * 2**20


class Judges(Protocol):
    """Somewhere to send tasks, from up to `capacity` threads at once."""

    capacity: int

    def grade(self, task: Task) -> Graded: ...

    def close(self, finished: bool) -> None: ...


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // _BYTES_PER_JUDGE))


class LocalJudges:
    """A judge starts when it is first needed, so a run with nothing to do starts none."""

    def __init__(self, settings: JudgeSettings, jobs: int | None = None) -> None:
        self.capacity = jobs or default_jobs()
        self._all = [JudgeProcess(settings) for _ in range(self.capacity)]
        self._idle: queue.LifoQueue[JudgeProcess] = queue.LifoQueue()
        self._closed = False
        for judge in self._all:
            self._idle.put(judge)

    def grade(self, task: Task) -> Graded:
        judge = self._idle.get()
        try:
            lost = JudgeLost("the run was stopped")
            for _ in range(TRIES):
                if self._closed:
                    break
                try:
                    return judge.call(grade_task, task)
                except JudgeLost as error:
                    lost = error
            raise lost
        finally:
            self._idle.put(judge)

    def close(self, finished: bool) -> None:
        self._closed = True
        for judge in self._all:
            if finished:
                judge.close()
            else:
                judge.kill()
