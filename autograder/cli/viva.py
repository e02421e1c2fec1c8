import contextlib
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from autograder.cli.common import (
    JobsOption,
    RunCourseOption,
    SeedOption,
    UnconfinedOption,
    console,
    error_console,
)
from autograder.course.errors import UserError
from autograder.feedback.reports.text import printable
from autograder.output_folder import require_private


def command(
    run: Annotated[Path, typer.Argument(help="The folder that `grade` wrote.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the pages and the key go.")],
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw this many students by the seed.")
    ] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Make this student's page. Repeatable.")
    ] = None,
    submissions: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The graded work, if it has moved.")
    ] = None,
    course_dir: RunCourseOption = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    unconfined: UnconfinedOption = False,
) -> None:
    """Write a page of oral questions from each student's own code, and a key."""
    from autograder.feedback.reports.wording import some_of
    from autograder.gradebook.graded_run import course_of
    from autograder.gradebook.people import grouped
    from autograder.grading.engine import Engine, best_confinement
    from autograder.grading.folder import RunFolder
    from autograder.platforms.uploads import open_uploads
    from autograder.submission.work import Upload
    from autograder.viva.pages import KEY, SHEET, write_pages
    from autograder.viva.run import choose, set_papers

    require_private(out)
    folder = RunFolder(run)
    info, course = folder.info(), course_of(folder, course_dir)
    if not info.finished:
        raise UserError(f"Grading into {run} was cut short. Run `grade` again first.")
    assignment, seed = course.assignment(info.assignment), seed or course.seed()
    results = choose(list(folder.results()), student or (), sample, seed)
    by_source = grouped((str(submissions or info.source_of(r.student)), r.student) for r in results)
    sources = {_source(path, out): students for path, students in by_source.items()}
    secrets = [path.resolve() for path in (course.root, run, *sources, out) if path.exists()]
    confinement = "unconfined" if unconfined else best_confinement()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        contextlib.ExitStack() as opened,
        Engine(course.root, confinement, secrets, jobs) as engine,
        Progress(*columns, console=error_console, refresh_per_second=4) as progress,
    ):
        bar = progress.add_task("Setting questions", total=len(results))
        by_id: dict[str, Upload] = {}
        for source, students in sources.items():
            only = students if source.suffix.lower() in (".py", ".ipynb") else []
            asked = assignment.nbgrader_name, assignment.exercises, only, course.spec.timezone
            uploads = opened.enter_context(open_uploads(source, run, *asked))
            by_id |= {upload.student: upload for upload in uploads if upload.student in students}
        papers = set_papers(assignment, results, by_id, seed, engine, lambda: progress.advance(bar))
    made = sum(bool(paper.questions) for paper in papers)
    gaps: dict[str, list[str]] = {}
    for paper in (paper for paper in papers if paper.gaps):
        extent = "Part of a page" if paper.questions else "No page"
        gaps.setdefault(f"{extent}. {' '.join(paper.gaps)}", []).append(paper.student)
    for why, students in gaps.items():
        console.print(printable(f"{some_of(students, 10)}: {why}"), soft_wrap=True)
    if not made:
        raise UserError("No page could be made, so nothing was written.")
    write_pages(assignment, papers, out)
    console.print(f"Pages: {made}, for {len(papers)} chosen.")
    console.print(printable(f"The answers: {out / KEY}"), soft_wrap=True)
    marks = course.root / "marks" / assignment.id
    console.print(printable(f"Fill in {out / SHEET}, and put it into {marks}"), soft_wrap=True)


def _source(path: str, out: Path) -> Path:
    """Find the submissions, since a run keeps no copy of them."""
    source = Path(path) if path else None
    if source is None or not source.exists():
        where = f"are not in {source}" if source else "are not recorded in this run"
        raise UserError(f"The submissions {where}. Give their folder or zip with --submissions.")
    if out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} is among the submissions. Give --out a folder outside {source}.")
    return source
