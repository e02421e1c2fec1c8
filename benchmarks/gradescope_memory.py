"""Measures the peak memory of Gradescope runs, and holds their marks against `autograder grade`.

    python -m benchmarks.gradescope_memory core representations

Memory is the sum of PSS over every process of the run, sampled every 20 ms. Pages of libraries
that other programs here have mapped count only in part, so `whole` counts each mapped file at its
largest RSS in any one process instead. `anonymous` is what a kernel cannot drop under pressure.
"""

import argparse
import ast
import contextlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from autograder.course.model import Assignment, Course, Exercise
from autograder.course.result import Result
from autograder.course.source import read_source
from autograder.grading.quiz import read_key
from autograder.platforms.gradescope.bundle import export_gradescope
from autograder.platforms.gradescope.layout import DEFAULT_MEMORY_MB, Settings

# A function's first call takes this much, and keeps it.
_HOLD = """
if not hasattr(__import__("os"), "held"):
    __import__("os").held = b"x" * ({megabytes} * 2**20)
    __import__("time").sleep(0.1)
"""
_CASES = (("numpy", 480), ("numpy", 600), ("torch", 100), ("torch", 480), ("torch", 600))


def _answer(exercise: Exercise, megabytes: int) -> str:
    module = ast.parse(read_source(exercise.secret_dir / "reference.py"))
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    if megabytes:
        last = [node for node in functions if node.name in exercise.spec.functions][-1]
        last.body[:0] = ast.parse(_HOLD.format(megabytes=megabytes)).body
    quiz = (f"{name} = {key.answer!r}" for name, key in read_key(exercise).items())
    return "\n".join([ast.unparse(module), *quiz])


def _sample(script: psutil.Process) -> tuple[int, int, int]:
    """PSS, the same with files counted whole, and anonymous memory, in MB."""
    pss = anonymous = files = 0
    for process in (script, *script.children(recursive=True)):
        with contextlib.suppress(OSError, KeyError):
            rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
            sizes = {name: int(size) for name, size in re.findall(r"(\w+): +(\d+) kB", rollup)}
            pss, anonymous = pss + sizes["Pss"], anonymous + sizes["Pss_Anon"]
            files = max(files, sizes["Rss"] - sizes["Anonymous"])
    return pss // 1024, max(pss, anonymous + files) // 1024, anonymous // 1024


def _measure(course: Course, assignment: Assignment, root: Path, memory_mb: int) -> str:
    settings = Settings(assignment=assignment.id, memory_mb=memory_mb)
    with zipfile.ZipFile(export_gradescope(course, settings, root).path) as archive:
        archive.extractall(root / "source")
    environment = os.environ | {"AUTOGRADER_PYTHON": sys.executable}
    command = ["bash", root / "source/run_autograder"]
    peaks, before = (0, 0, 0), resource.getrusage(resource.RUSAGE_CHILDREN)
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as script:
        while script.poll() is None:
            first, second, third = map(max, peaks, _sample(script))
            peaks = first, second, third
            time.sleep(0.02)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    score = json.loads((root / "results/results.json").read_bytes())["score"]
    return "{:>5} {:>6} {:>10}".format(*peaks) + f" {cpu:>6.0f} {score:>6g}"


def _engine_score(course: Course, assignment: Assignment, root: Path) -> float | None:
    (root / "class").mkdir()
    (root / "submission").rename(root / "class/s")
    grade = ["grade", assignment.id, root / "class", "--out", root / "out", "--course", course.root]
    subprocess.run([sys.executable, "-m", "autograder", *map(str, grade)], capture_output=True)
    return Result.model_validate_json((root / "out/students/s/result.json").read_bytes()).score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="+")
    parser.add_argument("--memory", type=int, default=DEFAULT_MEMORY_MB, help="the container's")
    parser.add_argument("--case", action="append", help="only this one: `torch:480`, `numpy:0`")
    options, course = parser.parse_args(), Course.find()
    print(f"{'':<34}{'PSS':>5} {'whole':>6} {'anonymous':>10} {'CPU s':>6} {'score':>6} engine")
    for assignment in map(course.assignment, options.assignments):
        last = {exercise.spec.library: exercise for exercise in assignment.exercises}
        for library, megabytes in (("numpy", 0), *_CASES):
            if options.case and f"{library}:{megabytes}" not in options.case:
                continue
            if megabytes and library not in last:
                continue
            with tempfile.TemporaryDirectory() as name:
                root = Path(name)
                (root / "submission").mkdir()
                for exercise in assignment.exercises:
                    source = _answer(exercise, megabytes if exercise is last.get(library) else 0)
                    (root / "submission" / f"{exercise.id}.py").write_text(source)
                figures = _measure(course, assignment, root, options.memory)
                case = f"{megabytes} MB, {library}" if megabytes else "references"
                engine = _engine_score(course, assignment, root)
                print(f"{f'{assignment.id}: {case}':<34}{figures} {engine:>6}", flush=True)


if __name__ == "__main__":
    main()
