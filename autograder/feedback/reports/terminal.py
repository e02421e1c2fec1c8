"""Results in a terminal. Every string goes in as a Text, so none is read as rich's markup."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from autograder.course.result import Listing, PartResult
from autograder.feedback.reports import wording
from autograder.feedback.reports.summary import ClassSummary, Row, ranked_faults
from autograder.feedback.reports.text import one_line, printable
from autograder.feedback.reports.wording import counted, points

_MAX_ROWS = 40  # a larger class gets a digest
_MAX_MISTAKES = 5
_MAX_LISTED = 10
_MAX_REASONS = 3
_ROW_STYLES = {"argument": "cyan", "yours": "bold red", "expected": "bold green", "printed": "dim"}


def prose(message: str, style: str = "") -> Text:
    """Colour a message's code. Backticks stay, since a log or a pipe has no colour."""
    pieces = wording.spans(printable(message))
    return Text.assemble(
        *((f"`{text}`", "cyan") if code else text for text, code in pieces), style=style
    )


def part_panel(part: PartResult) -> RenderableType:
    """Draw one line for a pass with nothing to add, and a panel for anything else."""
    passed = part.status == "passed"
    colour = "green" if passed else "yellow" if part.status == "missing" else "red"
    title = Text.assemble(
        (f"{wording.status_sign(part)} {one_line(part.function)}", f"bold {colour}"),
        f"  {wording.part_mark(part)}  {wording.status_label(part)}",
    )
    blocks = list(_part_blocks(part))
    if not blocks:
        return title
    return Panel(_spaced(blocks), title=title, title_align="left", border_style=colour)


def _part_blocks(part: PartResult) -> Iterator[RenderableType]:
    said = [prose(wording.figure_text(figure), "bold") for figure in part.figures]
    said += [
        prose(wording.condition_text(part), "bold"),
        prose(part.message, "bold"),
        prose(part.detail),
    ]
    said += [prose(f"Note: {note}") for note in part.notes]
    if any(said):
        yield Group(*filter(None, said))
    if part.example:
        rows = (
            (Text(one_line(label), _ROW_STYLES[kind]), Text(printable(value)))
            for kind, label, value in wording.example_rows(part)
        )
        caption = Text.assemble(("Example: ", "bold"), prose(wording.example_caption(part)))
        off = wording.entries_off(part.example.picture) if part.example.picture else ""
        yield Group(caption, _pairs(rows), *[Text(f"  {off}")] * bool(off))
    yield from map(_listing, part.code)
    if part.failed_checks:
        titles = ((Text("-"), prose(title)) for title in part.failed_checks)
        yield Group(Text(f"{wording.checks_heading(part)}:", "bold"), _pairs(titles, gap=1))


def _listing(listing: Listing) -> RenderableType:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    for margin, line, at_fault in wording.numbered(listing):
        style = "bold red" if at_fault else ""
        table.add_row(Text(margin, style or "dim"), Text(printable(line), style))
    heading = Text.assemble(("Your code: ", "bold"), one_line(wording.place(listing)))
    return Group(heading, table)


def class_overview(summary: ClassSummary, faults: dict[str, list[str]]) -> RenderableType:
    if not summary.rows:
        return Text("No students were graded.")
    marks = _marks(summary) if len(summary.rows) <= _MAX_ROWS else _digest(summary)
    sections = [Group(marks, _figures(summary))]
    sections += [*_mistakes(summary), *_looks(summary), *_changes(summary)]
    for cause, students in ranked_faults(faults):
        whom = wording.some_of([one_line(student) for student in students], 5)
        heading = Text(f"A fault withheld {counted(len(students), 'grade')}: {whom}", "bold red")
        sections.append(Group(heading, Padding(prose(cause), (0, 0, 0, 2), expand=False)))
    return Group(_spaced(sections), Text())


def _table(first: str, *others: str) -> Table:
    return Table(
        Column(Text(first), overflow="fold"),
        *(Column(Text(name), justify="right", no_wrap=True) for name in others),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 0, 0, 1),
    )


def _marks(summary: ClassSummary) -> Table:
    exercises = summary.assignment.exercises
    headers = [item.id.replace("_", "_\n") + f"\n/{points(item.max_score)}" for item in exercises]
    table = _table("Student", *headers, f"Total\n/{points(summary.assignment.max_score)}")
    for row in summary.rows:
        cells = (
            Text("–" if score is None else points(score), _colour(score, exercise.max_score))
            for score, exercise in zip(row.exercises, exercises, strict=True)
        )
        total = Text(points(row.score), "bold red" if row.score is None else "bold")
        table.add_row(Text(one_line(row.student)), *cells, total)
    return table


def _colour(score: float | None, max_score: float) -> str:
    return "green" if score == max_score else "yellow" if score else "red"


def _digest(summary: ClassSummary) -> Table:
    table = _table("Exercise", "Mean", "Full marks", "Zero", "Hardest function", "Passed")
    for at, exercise in enumerate(summary.assignment.exercises):
        scores = [score for row in summary.rows if (score := row.exercises[at]) is not None]
        tallies = summary.tallies[exercise.id]
        cells = ["withheld" if exercise.max_score else "no points" if tallies else "by hand"]
        if scores and exercise.max_score:
            marked = (name for name in tallies if tallies[name].max_score)
            hardest = min(marked, key=lambda name: tallies[name].percent_passed)
            cells = [
                wording.mark(statistics.fmean(scores), exercise.max_score),
                f"{sum(score >= exercise.max_score for score in scores):,}",
                f"{scores.count(0):,}",
                hardest,
                f"{tallies[hardest].percent_passed}%",
            ]
        table.add_row(Text(exercise.id), *map(Text, cells))
    return table


def _figures(summary: ClassSummary) -> Text:
    figures = [f"{name} {points(value)}" for name, value in summary.figures.items()]
    figures += [f"{summary.withheld:,} withheld"] * bool(summary.withheld)
    text = Text(f"\n{counted(len(summary.rows), 'student')}: {', '.join(figures)}.")
    if names := summary.passed_by_nobody:
        text.append(f"\nNobody passed {wording.some_of(names, 5)}.", "bold yellow")
    if summary.unconfined:
        text.append(f"\n{summary.unconfined:,} graded with no sandbox.", "bold yellow")
    return text


def _mistakes(summary: ClassSummary) -> list[Group]:
    mistakes = summary.mistakes
    rows = [
        (Text(f"{len(item.members):,} ×"), prose(f"`{item.function}`: {item.message}"))
        for item in mistakes[:_MAX_MISTAKES]
    ]
    return _section("Commonest mistakes", rows, len(mistakes))


def _looks(summary: ClassSummary) -> list[Group]:
    def why(row: Row) -> Text:
        more = len(row.reasons) - _MAX_REASONS
        return prose(" ".join(row.reasons[:_MAX_REASONS]) + f" And {more} more." * (more > 0))

    students = summary.needing_a_look
    rows = [(Text(one_line(row.student)), why(row)) for row in students[:_MAX_LISTED]]
    return _section("Needs a look", rows, len(students))


def _changes(summary: ClassSummary) -> list[Group]:
    rows = []
    # Whoever lost marks will ask why, so they come first.
    for change in sorted(summary.changes, key=lambda item: item.difference or 0)[:_MAX_LISTED]:
        parts = wording.some_of([f"{p.name} {p.movement}" for p in change.parts], _MAX_REASONS)
        text = Text.assemble((change.movement, "bold"), f", {change.cause}\n", one_line(parts))
        rows.append((Text(one_line(change.student)), text))
    heading = f"Marks changed for {counted(len(summary.changes), 'student')}"
    sections = _section(heading, rows, len(summary.changes))
    if len(summary.changes) > _MAX_LISTED:
        causes = Counter(change.cause for change in summary.changes).most_common()
        for title, counts in (("cause", causes), ("function", summary.changed_parts)):
            rows = [(Text(f"{n:,} ×"), Text(one_line(name))) for name, n in counts[:_MAX_LISTED]]
            sections += _section(f"Changes by {title}", rows, len(counts))
    return sections


def _section(heading: str, rows: list[tuple[Text, Text]], total: int) -> list[Group]:
    more = [Text(f"  and {total - len(rows):,} more in the class report", "dim")]
    section = Group(Text(heading, "bold"), _pairs(rows), *more * (total > len(rows)))
    return [section] if rows else []


def _pairs(rows: Iterable[tuple[Text, Text]], gap: int = 2) -> RenderableType:
    labels = Column(overflow="fold", max_width=24)
    table = Table.grid(labels, Column(overflow="fold"), padding=(0, gap, 0, 0))
    for row in rows:
        table.add_row(*row)
    return Padding(table, (0, 0, 0, 2), expand=False) if table.rows else Group()


def _spaced(blocks: Sequence[RenderableType]) -> Group:
    return Group(*[item for block in blocks for item in (Text(), block)][1:])
