"""A check's progress in a terminal."""

import codecs
import io
import sys
import unicodedata
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from autograder.feedback.reports.terminal import part_panel, prose
from autograder.student.progress import SIGNS, Progress, State

_STYLES: dict[State, str] = {
    "passed": "green",
    "answered": "blue",
    "failed": "bold red",
    "to do": "dim",
}
_PLAIN_SIGNS = {"✓": "+", "✗": "x", "·": ".", "→": ">", "−": "-", "≤": "<=", "≥": ">=", "×": "x"}
_ASK_FOR_HINT = ("--hint", "--hints {}")


def allow_any_console() -> None:
    """Old Windows consoles, and pipes there, have no ✓ or α."""
    codecs.register_error("autograder.spell", _spell)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="autograder.spell")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    name = unicodedata.name(sign, "")
    plain = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    if name.startswith("GREEK"):
        plain = name.split()[-1].lower()
    return _PLAIN_SIGNS.get(sign) or plain or "?", error.start + 1


def progress_table(progress: Progress) -> RenderableType:
    table = Table.grid(Column(style="bold", no_wrap=True), Column(), padding=(0, 2, 0, 0))
    for item in progress.exercises:
        parts = [Text(f"{SIGNS[state]} {n}", _STYLES[state]) for n, state in item.states.items()]
        table.add_row(item.result.id, _Flowed(parts or [Text("not checked", "yellow")]))
    return table


class _Flowed:
    """Wraps between items, so that no sign is parted from its name."""

    def __init__(self, items: list[Text]) -> None:
        self._items = items

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        line = self._items[0]
        for item in self._items[1:]:
            if len(line) + 2 + len(item) > options.max_width:
                yield line
                line = item
            else:
                line = Text.assemble(line, "  ", item)
        yield line


def remarks(progress: Progress) -> list[Text]:
    notes = [prose(f"Note: {note}", "yellow") for note in progress.notes]
    return notes + [prose(fault, "bold red") for fault in progress.faults]


def check_view(progress: Progress, hints: int) -> RenderableType:
    """The failure comes last, where the eye rests when the screen has scrolled."""
    summary = Text(progress.summary, "bold green" if progress.passed else "bold")
    blocks: list[RenderableType] = [progress_table(progress), Text(), summary, *remarks(progress)]
    if focus := progress.focus:
        blocks += [Text(), *([prose(focus.lead)] if focus.lead else [])]
        blocks.append(part_panel(focus.part) if focus.begun else prose(f"Next: {focus.to_do}"))
        blocks += map(prose, focus.hint_lines(hints, _ASK_FOR_HINT))
    elif progress.passed:
        blocks.append(Text("Marks come from further checks, on other inputs."))
        if unwritten := [f"`{e.result.id}`" for e in progress.exercises if e.lacks_written]:
            blocks.append(prose(f"Written answers still to do: {', '.join(unwritten)}.", "yellow"))
    return Group(*blocks)
