"""Remembers the cells that a kernel has run, and drops what later runs have replaced.

`check()` must fail where the saved notebook would, so an answer that was since reset, commented out
or broken must not pass on an earlier run. Jupyter and VS Code send each cell's id. Colab does not,
so there a run is taken to replace the definitions that it holds again.
"""

import re
import textwrap
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from autograder.course.model import Assignment

# This matches one top-level statement. It is no parser, because cells may be broken or hold magics.
_STATEMENT = re.compile(
    r"""
    ^[ \t]* (?:@.*\n)* (?=[^\s\#])                   # any decorators, then code, which runs over
    (?: \#.* | "{3}[\s\S]*?"{3} | '{3}[\s\S]*?'{3}   # comments and long strings,
      | .                                            # the rest of the line,
      | (?:\n[ \t]*(?:\#.*)?)*\n                     # and on to a line that continues it
        (?=[ \t]+[^\s\#] | [)\]}] | (?:else|elif|except|finally)\b)
    )*
    """,
    re.MULTILINE | re.VERBOSE,
)
_BINDS = re.compile(r"(?:@.*\n)*(?:(?:def|class) +(\w+)|(\w+) *(?::[^=\n]*)?=(?!=))")
_DEFINITION = re.compile(r"^(?:#+ ?)?(?:def|class) +(\w+)", re.MULTILINE)
# One such as `losses = np.array(losses)` builds on the earlier value, and does not replace it.
_ASSIGNMENT = re.compile(r"^(?:#+ ?)?(\w+) *=(?!=)(?![^#\n]*\b\1\b)", re.MULTILINE)


class Run(NamedTuple):
    text: str
    cell_id: str | None = None


class History:
    """The runs of an IPython shell, in the order of their execution counts."""

    def __init__(self, shell: Any) -> None:
        self.runs = [Run(text) for text in shell.history_manager.input_hist_raw[1:]]
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def _before_cell(self, info: Any) -> None:
        if info.store_history:
            self.runs.append(Run(info.raw_cell, getattr(info, "cell_id", None)))

    def _after_cell(self, result: Any) -> None:
        """Notice an empty cell, for which IPython has no count and does not call `_before_cell`."""
        info = getattr(result, "info", None)
        if (cell_id := getattr(info, "cell_id", None)) and info and not info.raw_cell.strip():
            self.runs = [Run("") if run.cell_id == cell_id else run for run in self.runs]


def current_cells(runs: list[Run], assignment: Assignment) -> list[str]:
    """Return the text of each run, with blank lines in place of what later runs have replaced."""
    functions = {name for exercise in assignment.exercises for name in exercise.owners}
    quizzes = {
        name
        for exercise in assignment.exercises
        for name in (*exercise.spec.quiz, *exercise.spec.variables)
    }
    latest: dict[str, str] = {}  # the text of each cell, by its id
    held_later: set[str] = set()  # the answers that later runs define, or have commented out
    held_later_without_id: set[str] = set()
    cells = []
    for source, cell_id in reversed(runs):
        text = textwrap.dedent(source)  # IPython allows a cell to be indented as a whole
        kept = _without_names(text, held_later_without_id if cell_id else held_later)
        if cell_id in latest:
            kept = _still_in(kept, latest[cell_id])
        elif cell_id:
            latest[cell_id] = text
        cells.append(kept)
        held = functions.intersection(_DEFINITION.findall(text))
        held |= quizzes.intersection(_ASSIGNMENT.findall(text))
        held_later |= held
        if not cell_id:
            held_later_without_id |= held
    return cells[::-1]


def _without_names(text: str, names: Collection[str]) -> str:
    """Blank the definitions of these names. The rest stays, as it may be from another cell."""
    return _keep(text, lambda statement: _bound_name(statement) not in names)


def _still_in(text: str, latest: str) -> str:
    """Keep only the imports and definitions that the cell's latest run repeats exactly.

    Cells that ran in between may need them: `class Net(nn.Module)` needs an earlier import.
    """
    if latest.lstrip().startswith("%%"):  # a cell magic may never run its body
        return ""
    repeated = {statement.strip() for statement in _STATEMENT.findall(latest)}
    defining = {s for s in repeated if s.startswith(("import ", "from ")) or _bound_name(s)}
    return _keep(text, lambda statement: statement.strip() in defining)


def _keep(text: str, is_wanted: Callable[[str], bool]) -> str:
    """Keep the wanted statements. The rest become blank lines, so that line numbers stay."""
    return _STATEMENT.sub(lambda s: s[0] if is_wanted(s[0]) else "\n" * s[0].count("\n"), text)


def _bound_name(statement: str) -> str | None:
    match = _BINDS.match(statement)
    return (match[1] or match[2]) if match else None
