"""How long a student waits: `autograder check` from cold, and `--watch` from save to result.

Usage: python benchmarks/student_loop.py [ASSIGNMENT] [--rounds N]

The handout's .py files are filled with the references. Each save goes between the right answer
and a wrong one that is new each time, so no result can be reused. Linux or macOS.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.authoring.handout_folder import release
from autograder.course.model import Course, Exercise
from autograder.course.source import read_source

ROOT = Path(__file__).resolve().parents[1]
CHECK = [sys.executable, "-m", "autograder", "check"]


def reference(exercise: Exercise) -> str:
    return read_source(exercise.secret_dir / "reference.py")


def cold(folder: Path, exercise: Exercise) -> tuple[float, float]:
    """Wall seconds, and CPU seconds with the worker's."""
    before = os.times()
    done = subprocess.run([*CHECK, *exercise.spec.functions], cwd=folder, capture_output=True)
    after = os.times()
    if done.returncode:
        sys.exit((done.stdout + done.stderr).decode())
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def saves(folder: Path, exercises: list[Exercise], rounds: int) -> dict[str, list[float]]:
    """One watcher follows the whole assignment, as a student's would."""
    times: dict[str, list[float]] = {}
    command = [*CHECK, "--watch"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as watcher:

        def wait_for(words: str) -> None:
            assert watcher.stdout
            seen = False
            for line in watcher.stdout:
                seen |= words in line
                if seen and "Watching" in line:
                    return
            sys.exit("The watcher stopped.")

        try:
            wait_for("Passing")
            for exercise in exercises:
                *_, name = (
                    part for part in exercise.spec.functions if part not in exercise.classes
                )
                for number in range(rounds):
                    wrong = f"\n\ndef {name}(*arguments, **options):\n    return {number}.125\n"
                    for ending, sign in ((wrong, "✗"), ("", "✓")):
                        time.sleep(0.13)
                        start = time.perf_counter()
                        text = reference(exercise) + ending
                        (folder / f"{exercise.id}.py").write_text(text, encoding="utf-8")
                        wait_for(f"{sign} {name}")
                        times.setdefault(exercise.id, []).append(time.perf_counter() - start)
        finally:
            watcher.kill()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the student's commands.")
    parser.add_argument("assignment", nargs="?", default="core")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "autograder", quiet=2)  # as pip does when it installs
    course = Course(ROOT)
    assignment = course.assignment(options.assignment)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        release(course, assignment, folder)
        for exercise in assignment.exercises:
            (folder / f"{exercise.id}.py").write_text(reference(exercise), encoding="utf-8")
        watched = saves(folder, list(assignment.exercises), options.rounds)
        print("| Exercise | Library | Cold, wall | Cold, CPU | Save to result | Slowest save |")
        print("|---|---|---|---|---|---|")
        for exercise in assignment.exercises:
            wall, cpu = zip(*(cold(folder, exercise) for _ in range(options.rounds)), strict=True)
            medians = map(statistics.median, (wall, cpu, watched[exercise.id]))
            figures = " | ".join(f"{s:.2f} s" for s in (*medians, max(watched[exercise.id])))
            print(f"| {exercise.id} | {exercise.spec.library} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
