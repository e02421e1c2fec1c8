"""`autograder submit`: packs the work in one zip, and says what the grader will find in it."""

from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from autograder.course.errors import UserError
from autograder.disk import write_whole
from autograder.feedback.reports.terminal import prose
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import some_of
from autograder.student.loop import Request, check_once
from autograder.student.own_files import left_out
from autograder.student.progress import Progress, State
from autograder.student.scope import select
from autograder.student.stamped_zip import has_stamp, stamped_zip
from autograder.student.terminal import progress_table, remarks
from autograder.submission.files import read_files
from autograder.submission.loader import copies_notes
from autograder.submission.work import Files

_STAMP = b"Packed by autograder submit"
_MAX_LISTED = 40


@dataclass(frozen=True)
class Submission:
    path: Path
    files: Files
    progress: Progress
    left_out: list[str]
    notes: list[str]  # on the collected files


def submit(request: Request, out: Path | None) -> Submission:
    """Pack the work and check it. Unfinished work is packed too, as the deadline may be near."""
    assignment, first = request.scope.assignment, request.paths[0]
    folder = first if first.is_dir() else first.parent
    path = out or folder
    if path.is_dir():
        path /= f"{assignment.id}-submission.zip"
    if path.suffix.lower() != ".zip":
        raise UserError(f"{path} is not a folder, and its name does not end in .zip. Give either.")
    if path.exists() and not has_stamp(path, _STAMP):
        raise UserError(f"{path} exists, and `submit` did not make it. Move it, or use --out.")
    write_whole(path, stamped_zip(request.files.contents | request.files.collected, _STAMP))
    # The check and the receipt are of the zip itself, because that is what the grader will read.
    packed = read_files([path], collects=assignment.collects)
    packed = replace(
        packed, problems=tuple(dict.fromkeys(request.files.problems + packed.problems))
    )
    progress = check_once(replace(request, files=packed, selection=select(assignment, [])))
    notes, unpacked = copies_notes(request.files), []
    for named in left_out(packed, folder, assignment):
        if name := next((n for n, own in request.files.copies.items() if own[0] == named), None):
            notes.append(f"The grader has `{named}` as `{name}`, so read it by that name.")
        else:
            unpacked.append(named)
    return Submission(path, packed, progress, unpacked, notes)


def submission_view(submission: Submission) -> RenderableType:
    """Show what the grader will find in the zip, and what is missing."""
    progress = submission.progress

    def having(wanted: State, quiz: bool) -> list[str]:
        return [
            name
            for item in progress.exercises
            for name, state in item.states.items()
            if state == wanted and (name in item.spec.quiz) == quiz
        ]

    gaps = {
        "Failing the public checks": having("failed", quiz=False),
        "Functions missing": having("to do", quiz=False),
        "Quiz answers that cannot be read": having("failed", quiz=True),
        "Quiz answers missing": having("to do", quiz=True),
        "Written answers missing": progress.blank_written,
    }
    lines = [
        Text.assemble((f"{heading}: ", "bold yellow"), some_of(names, _MAX_LISTED))
        for heading, names in gaps.items()
        if names
    ]
    written = (a for item in progress.exercises for a in item.result.written_answers.values())
    has_written = any(answer.text for answer in written)
    if not lines and not progress.faults:
        lines = [Text("Nothing is missing.", "bold green")]
    elif progress.counts.total() == progress.counts["to do"] > 0 and not has_written:
        lines.append(Text("No answer was found at all. Have you saved your work?", "bold red"))
    elif progress.focus:
        lines.append(prose("For details, run `autograder check`. You can submit again later."))
    if submission.left_out:
        named = some_of([f"`{one_line(name)}`" for name in submission.left_out], _MAX_LISTED)
        text = f"Left out: {named}. The grader will not have that, so no answer may read it."
        lines.append(prose(text, "yellow"))
    lines += (prose(one_line(note), "yellow") for note in submission.notes)
    packed = (*submission.files.contents, *submission.files.collected)
    names = some_of([one_line(name) for name in packed], _MAX_LISTED)
    parts = (part for item in progress.exercises for part in item.result.parts)
    used = dict.fromkeys(one_line(part.defined_at.file) for part in parts if part.defined_at)
    taken = Text.assemble(("It takes your answers from: ", "bold"), some_of([*used], _MAX_LISTED))
    return Group(
        Text.assemble(("The grader will find: ", "bold"), names),
        *[taken] * (0 < len(used) < len(submission.files.contents)),
        *(Text(), progress_table(progress), Text()),
        *(Text(progress.summary), *remarks(progress), *lines, Text()),
    )
