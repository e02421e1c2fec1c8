"""Times `export term` on a synthetic term, and the entering of one more hand mark.

    python -m benchmarks.term [--students 1000] [--assignments 10] [--keep FOLDER]

Forty synthetic `core` notebooks are graded, and their results are dealt out under new names. Each
assignment has all of `core`. It comes as from Moodle: a new number for each student, a worksheet's
addresses and times, a mark for every written answer, some corrections and some late work.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from autograder.course.model import Course
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.gradebook.graded_run import open_run
from autograder.gradebook.mark_book import MarkBook, NewMark
from autograder.gradebook.people import Person
from autograder.grading.folder import RunFolder, RunInfo
from benchmarks.measure import measure
from benchmarks.synthetic import Generator, write_class

ROOT = Path(__file__).parents[1]
AUTOGRADER = [sys.executable, "-m", "autograder"]
FIRST_DUE = datetime(2026, 1, 12, 23, 59, tzinfo=UTC)
MARKERS = 6


def make_course(root: Path, assignments: int) -> Course:
    for name in ("exercises", "solutions"):
        shutil.copytree(ROOT / name, root / name)
    spec = yaml.safe_load((ROOT / "course.yaml").read_text())
    core = spec["assignments"]["core"]
    spec |= {"late": {"percent_per_day": 10, "slip_days": 3}, "drop_lowest": 1}
    spec["assignments"] = {
        f"hw{n + 1}": core | {"due": str(FIRST_DUE + timedelta(weeks=n)), "weight": 1 + n % 3}
        for n in range(assignments)
    }
    (root / "course.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return Course(root)


def graded_samples(course: Course) -> list[Result]:
    write_class(Generator(course, course.assignment("hw1")), course.root / "class", 40)
    command = [*AUTOGRADER, "grade", "hw1", "class", "--out", "samples"]
    subprocess.run(command, cwd=course.root, check=True, capture_output=True)
    return list(RunFolder(course.root / "samples").results())


def write_run(course: Course, week: int, samples: list[Result], students: int) -> None:
    rng, id_, people = random.Random(week), f"hw{week + 1}", []
    folder = RunFolder(course.root / "runs" / id_)
    folder.save_info(RunInfo(assignment=id_, course=str(course.root), finished=True, own_seed=""))
    sheets = [["student,item,mark,comment"] for _ in range(MARKERS)]
    others = ["student,item,mark,reason"]
    for n in range(students):
        number, name, address = str(week * students + n), f"Student {n}", f"s{n}@example.org"
        people.append(Person(id=f"Participant {number}", number=number, name=name, keys=[address]))
        if rng.random() < (0.6 if n % 40 == 7 else 0.02):
            continue
        origin = {"platform": "moodle", "id": number, "name": name}
        own = {"student": f"moodle-{number}", "name": name, "assignment": id_, "origin": origin}
        result = rng.choice(samples).model_copy(update=own)
        write_whole(folder.student_dir(result.student) / "result.json", result.to_json())
        people[-1].give(result)
        hours = rng.randint(1, 90) if rng.random() < 0.1 else -5
        people[-1].times = [FIRST_DUE + timedelta(weeks=week, hours=hours)]
        for at, (item, question) in enumerate(course.assignment(id_).written.items()):
            mark = rng.randint(0, int(question.points))
            sheets[at % MARKERS].append(f"{result.student},{item},{mark},Say more about why.")
            if rng.random() < 0.01:
                others.append(f"{address},{item},{question.points},On appeal")
        if rng.random() < 0.02:
            others.append(f"{address},viva,{rng.randint(2, 10)},")
    for at, rows in enumerate([others, *sheets]):
        write_whole(course.root / "marks" / id_ / f"sheet-{at}.csv", "\n".join(rows))
    with open_run(folder.path) as run:
        run.lists.remember(people)


def seconds_to_append(course: Course) -> float:
    """Give the median time to enter one mark, when six markers have entered all the others."""
    with open_run(course.root / "runs" / "hw1") as run:
        book, times = MarkBook(run), []
        marks = [
            NewMark(student, item, 1) for item in run.assignment.written for student in run.results
        ]
        for at in range(MARKERS):
            book.append(f"marker-{at}", marks[at::MARKERS])
        for mark in marks[:11]:
            start = time.perf_counter()
            book.append("marker-0", [mark])
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `export term`.")
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the term.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        course = make_course(options.keep or Path(scratch), options.assignments)
        samples = graded_samples(course)
        for week in range(options.assignments):
            write_run(course, week, samples, options.students)
        runs = sorted((course.root / "runs").iterdir())
        sizes = [path.stat().st_size for path in course.root.glob("runs/*/students/*/result.json")]
        print(f"{len(sizes):,} results, {sum(sizes) / 2**20:.0f} MB")
        commands = {
            "export term": ["term", *runs, "--out", "term"],
            "export csv, last assignment": ["csv", f"runs/hw{len(runs)}", "--out", "last"],
        }
        for label, arguments in commands.items():
            usage = measure(
                [[*AUTOGRADER, "export", *map(str, arguments)]], course.root, os.environ
            )
            print(f"{label}: {usage.wall:.1f} s, {usage.cpu:.1f} s CPU, {usage.peak_mb:.0f} MB")
        shutil.move(course.root / "marks" / "hw1", course.root / "typed-marks")
        print(f"one more hand mark: {1000 * seconds_to_append(course):.0f} ms")


if __name__ == "__main__":
    main()
