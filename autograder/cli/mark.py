from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import RunCourseOption, console
from autograder.cli.export import RunArgument
from autograder.course.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook.graded_run import GradedRun
    from autograder.submission.work import Files


def command(
    run_dir: RunArgument,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Default: 8642, or else any free one."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    course_dir: RunCourseOption = None,
) -> None:
    """Mark written answers and groups of wrong code in the browser, question by question."""
    import gc
    import threading
    import webbrowser

    from autograder.desk.desk import Desk
    from autograder.desk.server import Server

    # Searching a large class's results for garbage would slow the start, and then hold up saves.
    gc.disable()
    server = Server(Desk(run_dir, course_dir, _files_of), port)
    gc.freeze()
    gc.enable()
    console.print(f"The marking desk is at {server.address}", soft_wrap=True)
    console.print("Give that address to markers only. Ctrl+C stops the desk.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()


def _files_of(run: "GradedRun", student: str) -> "Files":
    """Read a student's files from where `grade` found them. The run keeps no copy."""
    from autograder.grading.notebooks.handed_in import read_hand_in
    from autograder.platforms.uploads import open_uploads

    source, assignment = run.folder.info().source_of(student), run.assignment
    if not (source and Path(source).exists()):
        raise UserError(f"The submissions are no longer in {source or 'a known place'}.")
    asked = assignment.nbgrader_name, assignment.exercises, [student], run.course.spec.timezone
    with open_uploads(Path(source), run.folder.path, *asked) as [upload]:
        return read_hand_in(upload.paths, assignment)
