"""Grades one synthetic class with this engine, stock nbgrader and Otter, and prints the ratios.

    python -m benchmarks.compare [--rows grade stock ...] [--work DIR]

Every run has a new folder and a new cache, so it starts cold. Each tool first grades one student
untimed, so that its libraries are in memory. Start-up and cost per student are the line through
two class sizes. CPU time and memory (summed PSS) cover every process. Use a quiet Linux machine.
"""

import argparse
import os
import platform
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import psutil

from autograder.course.model import Course
from benchmarks.agreement import Agreement, agreement
from benchmarks.graders import ROOT, Grade, Otter, OurNbgrader, Setting, StockNbgrader
from benchmarks.measure import Failed, Usage, measure
from benchmarks.synthetic import Generator

_TOOLS = {
    "grade": Grade,
    "nbgrader": OurNbgrader,
    "stock": StockNbgrader,
    "otter": Otter,
    "unique": Grade,
}
_SIZES = {
    "grade": (100, 1000),
    "nbgrader": (50, 300),
    "stock": (4, 34),
    "otter": (2, 6),
    "unique": (100, 400),
    "scale": (300, 3000),
}
_ROWS = ("grade", "rerun", "stock", "nbgrader", "otter", "unique", "scale")
# Times faster than stock nbgrader: must reach, and aim.
_TARGETS = {"grade": (25, 50), "nbgrader": (6, 10), "unique": (40, 60)}
_RERUN_TIMES, _SCALE_GROWTH, _PEAK_MB = 10, 1.2, 1100
# A small class, start-up included, in times `import torch`: must reach, and aim.
_SMALL_CLASS, _SMALL_TIMES = 100, (7, 5)
_LARGE_CLASS, _LARGE_SECONDS = 1000, 60


class Run(NamedTuple):
    size: int
    usage: Usage
    agreement: Agreement


class Line(NamedTuple):
    start_up: float
    each: float


def line(runs: Sequence[Run], clock: str) -> Line:
    small, large = runs
    first, second = (getattr(run.usage, clock) for run in runs)
    each = (second - first) / (large.size - small.size)
    return Line(first - each * small.size, each)


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _heading(*cells: str) -> str:
    return f"\n{_row(*cells)}\n|{'---|' * len(cells)}"


class Bench:
    def __init__(self, setting: Setting, rows: Sequence[str]) -> None:
        self.tools = {row: tool(setting) for row, tool in _TOOLS.items() if row in rows}
        self.tools |= {"scale": Grade(setting)} if "scale" in rows else {}
        self.runs: dict[str, list[Run]] = {}
        self.rerun: Usage | None = None
        self.import_torch = 0.0
        self._setting = setting
        self._student = {
            unique: cache(Generator(setting.course, setting.assignment, unique).student)
            for unique in (False, True)
        }

    def name(self, row: str) -> str:
        return self.tools[row].name + ", no verdict reusable" * (row == "unique")

    def warm_up(self) -> None:
        """A tool that cannot run at all also shows here, before any long wait."""
        for tool in {type(tool): tool for tool in self.tools.values()}.values():
            folder = Path(tempfile.mkdtemp(dir=self._setting.scratch))
            measure(tool.prepare(folder, [self._student[False](0)]), folder, _cold(tool, folder))
        importing = [[sys.executable, "-c", "import torch"]]
        times = (measure(importing, folder, tool.environment).wall for _ in range(5))
        self.import_torch = statistics.median(times)

    def run(self, row: str, size: int, again: bool) -> None:
        tool, folder = self.tools[row], self._setting.scratch / f"{row}-{size}"
        students = list(map(self._student[row == "unique"], range(size)))
        folder.mkdir()
        commands = tool.prepare(folder, students)
        os.sync()  # or the tool would wait for the class to reach the disk
        usage = measure(commands, folder, _cold(tool, folder))
        verdicts = tool.verdicts(folder)
        agreed = agreement(tool.name, verdicts, students, self._setting.functions)
        self.runs.setdefault(row, []).append(Run(size, usage, agreed))
        _print_run(self.name(row), size, usage)
        if again:
            self.rerun = measure(commands, folder, _cold(tool, folder))
            if tool.verdicts(folder) != verdicts:
                raise Failed("The second run changed a verdict.")
            _print_run("the same again", size, self.rerun)
        if not agreed.others:
            shutil.rmtree(folder)


def _cold(tool: Grade, folder: Path) -> dict[str, str]:
    return tool.environment | {"XDG_CACHE_HOME": str(folder / "cache")}


def _print_run(name: str, size: int, usage: Usage) -> None:
    times = (f"{usage.wall:.1f} s", f"{usage.cpu:.1f} s", f"{usage.cpu / usage.wall:.1f}")
    besides = (f"{usage.sampler_cpu:.1f} s", f"{usage.other_cpu:.1f} s")
    print(_row(name, f"{size:,}", *times, f"{usage.peak_mb:,.0f} MB", *besides), flush=True)


def _costs(bench: Bench) -> Iterator[str]:
    clocks = [
        f"{what}, {clock}" for what in ("Start-up", "Per student") for clock in ("wall", "CPU")
    ]
    yield _heading("Tool", "Class sizes", "At once", *clocks, "Peak memory")
    for row, runs in bench.runs.items():
        if row != "scale":
            lines = line(runs, "wall"), line(runs, "cpu")
            yield _row(
                bench.name(row),
                " and ".join(f"{run.size:,}" for run in runs),
                bench.tools[row].jobs,
                *(f"{found.start_up:.1f} s" for found in lines),
                *(f"{found.each * 1000:,.0f} ms" for found in lines),
                f"{max(run.usage.peak_mb for run in runs):,.0f} MB",
            )


def _targets(bench: Bench) -> Iterator[str]:
    met = {True: "met", False: "**missed**"}
    runs = bench.runs
    yield _heading("Measure", "Result", "Must reach", "Aim")
    for peer in ("stock", "otter"):
        for row in ("grade", "nbgrader", "unique"):
            if row not in runs or peer not in runs:
                continue
            what = f"{bench.name(row)}: time per student against {bench.name(peer)}"
            costs = [[line(runs[r], clock).each for r in (peer, row)] for clock in ("wall", "cpu")]
            if min(map(min, costs)) <= 0:
                yield _row(what, "lost in noise: use larger classes", "", "")
                continue
            wall, cpu = (theirs / ours for theirs, ours in costs)
            targets = _TARGETS.get(row, ()) if peer == "stock" else ()
            judged = [f"{times} times: {met[wall >= times]}" for times in targets] or ["", ""]
            yield _row(what, f"{wall:.1f} times faster ({cpu:.1f} in CPU time)", *judged)
    for size, usage, _ in runs.get("grade", ()):
        must = aim = ""
        result = f"{usage.wall:.1f} s, {usage.peak_mb:,.0f} MB"
        if size == _SMALL_CLASS:
            times = usage.wall / bench.import_torch
            result += f", {times:.1f} times `import torch` ({bench.import_torch:.2f} s)"
            must, aim = (f"{most} times: {met[times <= most]}" for most in _SMALL_TIMES)
        if size == _LARGE_CLASS:
            aim = f"{_LARGE_SECONDS} s: {met[usage.wall <= _LARGE_SECONDS]}"
        yield _row(f"{size:,} students, start-up included", result, must, aim)
    if bench.rerun:
        size, first, _ = runs["grade"][-1]
        times = first.wall / bench.rerun.wall
        result = f"{bench.rerun.wall:.1f} s, {times:.1f} times faster"
        must = f"{_RERUN_TIMES} times: {met[times >= _RERUN_TIMES]}"
        yield _row(f"a second run of {size:,}, nothing changed", result, must, "")
    if "scale" in runs:
        small, large = pair = runs["scale"]
        peak = large.usage.peak_mb
        must = f"{_PEAK_MB:,} MB: {met[peak <= _PEAK_MB]}"
        yield _row(f"{large.size:,} students: peak memory", f"{peak:,.0f} MB", must, "")
        figures = {"time per student": [run.usage.wall / run.size * 1000 for run in pair]}
        if "grade" in runs:  # start-up alone would make the larger class look the better
            start_up = line(runs["grade"], "wall").start_up
            net = [(run.usage.wall - start_up) / run.size * 1000 for run in pair]
            figures["time per student, less start-up"] = net
        figures["peak memory"] = [run.usage.peak_mb for run in pair]
        for what, (before, after) in figures.items():
            unit = "MB" if what == "peak memory" else "ms"
            yield _row(
                f"{large.size:,} students against {small.size:,}: {what}",
                f"{after:,.0f} {unit} against {before:,.0f} {unit} ({after / before - 1:+.0%})",
                f"at most {_SCALE_GROWTH - 1:+.0%}: {met[after <= before * _SCALE_GROWTH]}",
                "",
            )


def _agreements(bench: Bench) -> Iterator[str]:
    kinds = ("Functions", "Wrong ones", "Verdict agrees", "Failed for a wrong helper", "Other")
    yield _heading("Tool", "Students", *kinds)
    for row, (_, (size, _, found)) in bench.runs.items():
        counts = size, found.pairs, found.wrong, found.agreed, found.dependent, len(found.others)
        yield _row(bench.name(row), *(f"{count:,}" for count in counts))
    yield "\nThe peers are expected to fail a right function that calls a wrong one."
    for row, runs in bench.runs.items():
        others = dict.fromkeys(other for run in runs for other in run.agreement.others)
        yield from (f"- {bench.name(row)}: {other}" for other in list(others)[:10])


def _machine(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [f"{n} {version(n)}" for n in ("dl-autograder", "numpy", "torch", "nbgrader")]
    if isinstance(otter := bench.tools.get("otter"), Otter):
        versions.append(f"otter-grader {otter.version}")
    return (
        f"\n{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Linux {platform.release()}. "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def _options() -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("--rows", nargs="+", choices=_ROWS, default=_ROWS, help="default: all")
    for row, sizes in _SIZES.items():
        told = f"two class sizes; default: {sizes[0]} {sizes[1]}"
        parser.add_argument(f"--{row}", nargs=2, type=int, default=sizes, metavar="N", help=told)
    told = "holds the runs, and Otter's environment for next time; default: out/benchmark"
    parser.add_argument("--work", type=Path, default=ROOT / "out/benchmark", help=told)
    options = parser.parse_args()
    for row in _SIZES:
        small, large = getattr(options, row)
        if not 1 <= small < large:
            parser.error(f"--{row}: give a smaller class, then a larger one")
    return options


def main() -> None:
    options, course = _options(), Course(ROOT)
    rows = [*options.rows, "grade"] if "rerun" in options.rows else options.rows
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="run-", dir=work))
    bench = Bench(Setting(course, course.assignment("core"), scratch, work / "otter-env"), rows)
    try:
        bench.warm_up()
        columns = ("Wall", "CPU", "Cores busy", "Peak memory", "Sampler's CPU", "Other CPU")
        print(_heading("Run", "Students", *columns), flush=True)
        for row in filter(bench.tools.__contains__, _ROWS):
            small, large = getattr(options, row)
            bench.run(row, small, again=False)
            bench.run(row, large, again=row == "grade" and "rerun" in rows)
    except Failed as error:
        sys.exit(f"{error}\nThe run's files are in {scratch}")
    print(*_costs(bench), *_targets(bench), *_agreements(bench), _machine(bench), sep="\n")
    if any(run.agreement.others for runs in bench.runs.values() for run in runs):
        print(f"The runs with other verdicts are in {scratch}")
    else:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
