"""Grades wrong answers one at a time with a warm judge, and measures what each costs."""

import contextlib
import itertools
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil
import yaml
from pydantic import BaseModel, TypeAdapter

from autograder.course.model import Course
from autograder.course.result import PartResult
from autograder.disk import write_whole
from benchmarks.measure import Failed
from benchmarks.slip_answers import Answer
from tests.toy import Grader, parts_of


class Told(BaseModel):
    part: PartResult
    cpu: float  # seconds, beyond those of a right answer


SAVED = TypeAdapter(dict[str, Told])


def mark(
    course: Course, answers: Iterable[Answer], mistakes: bool = True, save: Path | None = None
) -> dict[str, Told]:
    """Grade each answer alone, by id. Without `mistakes`, the course has no known ones.

    `save` is written after each answer, so that a run which is stopped can still be judged.
    """
    told = {}
    ordered = sorted(answers, key=lambda answer: (answer.exercise, answer.function))
    with _copy(course, mistakes) as root, Grader(root) as grader:
        for _, group in itertools.groupby(ordered, key=lambda answer: answer.function):
            alike = list(group)
            usual = _warm_up(grader, alike[0])
            for answer in alike:
                part, cpu = _timed(grader, answer, answer.source)
                told[answer.id] = Told(part=part, cpu=cpu - usual)
                print(f"{len(told)} of {len(ordered)}", end="\r", file=sys.stderr, flush=True)
                if save:
                    write_whole(save, SAVED.dump_json(told))
    return told


@contextlib.contextmanager
def _copy(course: Course, mistakes: bool) -> Iterator[Path]:
    """Copy the course, with each exercise as an assignment of its own."""
    unwanted = shutil.ignore_patterns(*([] if mistakes else ["mistakes*", "adopted_*"]))
    spec = yaml.safe_load((course.root / "course.yaml").read_text(encoding="utf-8"))
    spec["assignments"] = {id_: {"title": id_, "exercises": [id_]} for id_ in course.exercise_ids}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name in "exercises", "solutions":
            shutil.copytree(course.root / name, root / name, ignore=unwanted)
        (root / "course.yaml").write_text(yaml.safe_dump(spec), encoding="utf-8")
        yield root


def _warm_up(grader: Grader, answer: Answer) -> float:
    """Do the work that a class pays for only once, and return what a right answer then costs."""
    part, _ = _timed(grader, answer, answer.right)
    if part.status != "passed":
        raise Failed(f"The right answer to `{answer.function}` does not pass: {part.message}")
    _timed(grader, answer, f"def {answer.function}(*arguments, **keywords):\n    return 0.37\n")
    return _timed(grader, answer, answer.right)[1]


def _timed(grader: Grader, answer: Answer, source: str) -> tuple[PartResult, float]:
    before = _cpu()
    graded = grader.graded(source, answer.exercise)
    cpu = _cpu() - before
    if graded.faults:
        raise Failed(f"The grader failed on `{answer.id}`: {graded.faults}")
    return parts_of(graded.result)[answer.function], cpu


def _cpu() -> float:
    """Add up the seconds of this process and its descendants, with those that they waited for."""
    total = 0.0
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
