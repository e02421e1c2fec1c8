"""Draws a check's progress in a terminal."""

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
_ASK_FOR_HINT = ("--hint", "--hints {}")


def progress_table(progress: Progress) -> RenderableType:
    table = Table.grid(Column(style="bold", no_wrap=True), Column(), padding=(0, 2, 0, 0))
    for item in progress.exercises:
        parts = [Text(f"{SIGNS[state]} {n}", _STYLES[state]) for n, state in item.states.items()]
        table.add_row(item.result.id, _Flowed(parts or [Text("not checked", "yellow")]))
    return table


class _Flowed:
    """A row of items that wraps only between them, so that each sign stays with its name."""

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
    """Draw the table and then one failure. The failure is last, so that it stays on screen."""
    summary = Text(progress.summary, "bold green" if progress.passed else "bold")
    blocks: list[RenderableType] = [progress_table(progress), Text(), summary, *remarks(progress)]
    if focus := progress.focus:
        blocks += [Text(), *([prose(focus.lead)] if focus.lead else [])]
        blocks.append(part_panel(focus.part) if focus.begun else prose(f"Next: {focus.to_do}"))
        blocks += map(prose, focus.hint_lines(hints, _ASK_FOR_HINT))
    elif progress.passed:
        blocks.append(Text("Marks come from further checks, on other inputs."))
        if unwritten := [f"`{id_}`" for id_ in progress.blank_written]:
            blocks.append(prose(f"Written answers still to do: {', '.join(unwritten)}.", "yellow"))
    return Group(*blocks)
