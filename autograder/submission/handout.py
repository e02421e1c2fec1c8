"""Recognises the handout's own code among a student's."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from autograder.course.model import read_source
from autograder.submission.modules import Module
from autograder.submission.units import Unit


class Experiments:
    """The lines of a course's experiments."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._lines = {_bare(line) for text in texts for line in text.split("\n")} | {""}

    def has(self, unit: Unit) -> bool:
        return all(_bare(line) in self._lines for line in unit.source.split("\n"))

    def holds(self, module: Module, at: int, varied: bool = True) -> bool:
        """Whether a unit is part of an experiment. One line alone could match by chance.

        With `varied`, so is a setting that the student changed between two of its lines.
        """
        unit, cell = module.units[at], module.cell_numbers[at]
        if unit.kind == "import":
            return False
        neighbours = [
            module.units[near]
            for near in (at - 1, at + 1)
            if 0 <= near < len(module.units) and module.cell_numbers[near] == cell
        ]
        matching = sum(near.kind != "import" and self.has(near) for near in neighbours)
        if self.has(unit):
            return matching > 0 or unit.source.count("\n") > 1
        return varied and matching == 2 and unit.kind == "value"


def _bare(line: str) -> str:
    return line.partition("  #")[0].strip()


@lru_cache(maxsize=8)
def experiments_of(course_root: Path) -> Experiments:
    """All of the course's, so that an exercise loads the same alone as in its assignment."""
    return Experiments(map(read_source, course_root.glob("exercises/*/experiment.py")))


@lru_cache(maxsize=8)
def starter_names(course_root: Path) -> frozenset[str]:
    """What any starter or experiment defines, and so is no misspelling of another answer."""
    patterns = ("exercises/*/starter.py", "exercises/*/experiment.py")
    given = (read_source(path) for pattern in patterns for path in course_root.glob(pattern))
    return frozenset(
        line.split()[1].partition("(")[0].rstrip(":")
        for text in given
        for line in text.split("\n")
        if line.startswith(("def ", "class "))
    )
