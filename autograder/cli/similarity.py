from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import CourseOption, console
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.feedback.reports.text import one_line, printable
from autograder.output_folder import require_private


def command(
    assignment_id: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    submissions: Annotated[Path, typer.Argument(help="The same folder or zip as for `grade`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where similarity.html goes.")],
    course_dir: CourseOption = None,
    threshold: Annotated[
        int, typer.Option(min=1, max=100, help="List pairs that share this percentage or more.")
    ] = 50,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(help="An earlier term's folder, zip or run. Repeat it for each term."),
    ] = None,
) -> None:
    """List unusually alike submissions side by side. It never changes a mark."""
    from autograder.platforms.uploads import open_uploads
    from autograder.similarity.compare import compare
    from autograder.similarity.report import PAGE, write_report
    from autograder.similarity.texts import Author, student

    course = Course.find(course_dir)
    assignment = course.assignment(assignment_id)
    require_private(out)

    def read(source: Path, prefix: str = "") -> list[Author]:
        with open_uploads(
            source,
            out,
            assignment.nbgrader_name,
            assignment.exercises,
            timezone=course.spec.timezone,
        ) as uploads:
            return [student(upload, assignment, prefix) for upload in uploads]

    terms = {_earlier_work(path, submissions): path for path in earlier or ()}
    before = []
    for source, path in terms.items():
        before += (term := read(source, f"Earlier, in {path}: "))
        if not any(author.pieces for author in term):
            raise UserError(f"--earlier: {path} holds no answer to `{assignment.id}`.")
        console.print(one_line(f"Earlier submissions in {path}: {len(term)}."), soft_wrap=True)
    students = read(submissions)
    found = compare(assignment, students, before, threshold / 100)
    for copy in write_report(assignment, found, threshold / 100, out):
        console.print(f"Kept the earlier page as {printable(str(copy))}", soft_wrap=True)
    for pair in found.pairs[:10]:
        names = f"{pair.first.label} and {pair.second.label}"
        topics = ", ".join(match.topic.name for match in pair.matches)
        console.print(f"{pair.share:5.0%}  {one_line(f'{names}: {topics}')}", soft_wrap=True)
    console.print(f"Pairs to look at: {len(found.pairs)}, among {len(students)} submissions.")
    if found.crowds:
        console.print(f"Texts that too many share to count as unusual: {len(found.crowds)}.")
    console.print(f"Side by side: {printable(str(out / PAGE))}", soft_wrap=True)


def _earlier_work(path: Path, submissions: Path) -> Path:
    """Find an earlier term's submissions. A run keeps no copy of them, but has their path."""
    from autograder.grading.folder import RunFolder

    source = path
    if (path / "run.json").is_file():
        recorded = RunFolder(path).info().submissions
        if not (recorded and (source := Path(recorded)).exists()):
            raise UserError(
                f"--earlier: {path} is a run, and its submissions cannot be found. "
                "Give their folder or zip."
            )
    if not source.exists():
        raise UserError(f"--earlier: {path} does not exist.")
    source, own = source.resolve(), submissions.resolve()
    if source.is_relative_to(own) or own.is_relative_to(source):
        raise UserError(f"--earlier: {path} overlaps this class's submissions. Keep them apart.")
    return source
