import getpass
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import RunCourseOption, console
from autograder.cli.export import RunArgument
from autograder.course.errors import UserError
from autograder.feedback.reports.text import one_line

if TYPE_CHECKING:
    from autograder.gradebook.graded_run import GradedRun
    from autograder.gradebook.trail import Step

app = typer.Typer(no_args_is_help=True, help="Enter, withdraw and look up marks given by hand.")

StudentArgument = Annotated[str, typer.Argument(help="An id, an address or a name.")]
ItemArgument = Annotated[
    str, typer.Argument(help="A part, an exercise, a written question, or a word such as `late`.")
]
ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Why. It stays on record.")]
MarkerOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who you are. Default: your login.")
]


# A negative mark must not be taken for an option.
@app.command("set", context_settings={"ignore_unknown_options": True})
def set_mark(
    run_dir: RunArgument,
    student: StudentArgument,
    item: ItemArgument,
    mark: Annotated[str, typer.Argument(help="Points, or a percentage such as 80%.")],
    reason: ReasonOption = "",
    marker: MarkerOption = None,
    course_dir: RunCourseOption = None,
) -> None:
    """Give a mark, in place of any earlier one. The student sees the reason."""
    from autograder.gradebook.graded_run import open_run
    from autograder.gradebook.mark_book import MarkBook, NewMark

    with open_run(run_dir, course_dir, current=False) as run:
        book = MarkBook(run)
        if mark.strip() in ("", "-"):
            raise UserError("Give a mark. To take one back, use `autograder marks withdraw`.")
        if not reason.strip() and book.history(student, item):
            raise UserError("A correction needs a reason: give --reason.")
        book.append(marker or getpass.getuser(), [NewMark(student, item, mark, reason)])
        _print(run, book.history(student, item))


@app.command()
def withdraw(
    run_dir: RunArgument,
    student: StudentArgument,
    item: ItemArgument,
    reason: ReasonOption,
    marker: MarkerOption = None,
    course_dir: RunCourseOption = None,
) -> None:
    """Take back the mark that counts. The one before it, if any, counts again."""
    from autograder.gradebook.graded_run import open_run
    from autograder.gradebook.mark_book import MarkBook, NewMark
    from autograder.gradebook.trail import require_decided

    with open_run(run_dir, course_dir, current=False) as run:
        book = MarkBook(run)
        require_decided(steps := book.history(student, item))
        if not (counting := [step.mark for step in steps if step.status == "counts"]):
            raise UserError(f"`{student}` has no mark for `{item}` in marks/ to withdraw.")
        if book.is_team(team := counting[0].student) and not book.is_team(student):
            raise UserError(
                f"That mark is the whole team's. Withdraw it for `{team}`, or give `{student}` a "
                "mark of their own with `autograder marks set`."
            )
        book.append(marker or getpass.getuser(), [NewMark.withdrawing(counting[0], reason)])
        _print(run, book.history(student, item), book.overtaken(student))


@app.command()
def show(
    run_dir: RunArgument, student: StudentArgument, course_dir: RunCourseOption = None
) -> None:
    """List every mark that a student has been given in marks/, oldest first."""
    from autograder.gradebook.graded_run import open_run
    from autograder.gradebook.mark_book import MarkBook

    with open_run(run_dir, course_dir, current=False) as run:
        book = MarkBook(run)
        _print(run, book.history(student), book.overtaken(student))


def _print(run: "GradedRun", steps: list["Step"], unused: Collection[str] = ()) -> None:
    from autograder.gradebook.trail_table import step_cells

    for step in steps:
        cell = {name: one_line(text) for name, text in step_cells(run, step, unused).items()}
        head = " ".join(filter(None, (cell["item"], cell["mark"])))
        source = (cell[name] for name in ("marker", "when", "place", "entry"))
        lines = f"{head}: {cell['status']}", cell["reason"], ", ".join(filter(None, source))
        console.print("\n    ".join(filter(None, lines)), soft_wrap=True)
    if not steps:
        console.print("There is no mark for them in marks/.")
