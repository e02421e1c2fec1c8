"""Runs `verify` over a course's exercises, on all cores."""

import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from autograder.authoring.mutate import MutationVerdict, mutate_exercise
from autograder.authoring.verify import Verdict, verify_exercise
from autograder.course.model import Course
from autograder.course.result import Confinement
from autograder.grading.pool import default_jobs
from autograder.grading.process import JudgeProcess, JudgeSettings


def exercises_to_verify(course: Course, chosen: list[str]) -> list[str]:
    """Without a choice: all, in an assignment or not, once the assignments have been loaded."""
    if not chosen:
        for assignment_id in course.spec.assignments:
            course.assignment(assignment_id)
        on_disk = sorted(path.parent.name for path in course.root.glob("exercises/*/exercise.yaml"))
        chosen = course.exercise_ids + on_disk
    return [course.exercise(id_).id for id_ in dict.fromkeys(chosen)]


def run_gate(
    course: Course,
    exercise_ids: list[str],
    seeds: list[str],
    confinement: Confinement,
    *,
    jobs: int | None = None,
    update: bool = False,
    mutate: bool = False,
) -> Iterator[tuple[Verdict, MutationVerdict | None]]:
    count = min(jobs or default_jobs(), len(exercise_ids))
    judges = [JudgeProcess(JudgeSettings(course.root, confinement)) for _ in range(count)]
    idle: queue.SimpleQueue[JudgeProcess] = queue.SimpleQueue()
    for judge in judges:
        idle.put(judge)

    def examine(id_: str) -> tuple[Verdict, MutationVerdict | None]:
        judge = idle.get()
        try:
            verdict = judge.call(verify_exercise, id_, seeds, update)
            return verdict, judge.call(mutate_exercise, id_, seeds) if mutate else None
        finally:
            idle.put(judge)

    threads = ThreadPoolExecutor(count)
    try:
        yield from threads.map(examine, exercise_ids)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for judge in judges:
            judge.kill()
