"""Runs `autograder check`, once or on every save.

The suites run in this process, and the student's code in a worker.
"""

import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from autograder.course.errors import GraderFault, UserError
from autograder.student.checker import Checker, libraries_needed
from autograder.student.own_files import read_own
from autograder.student.progress import Progress
from autograder.student.scope import (
    Scope,
    Selection,
    choose_scope,
    find_courses,
    select,
    select_in_files,
)
from autograder.student.workers import OwnSandbox
from autograder.submission.files import is_python
from autograder.submission.loader import load_work
from autograder.submission.work import Files, Work

T = TypeVar("T")

# This is an assignment, an exercise or a part, such as `Net.loss`, and no file.
_NAME = re.compile(r"(?i)[\w-]+(\.(?!(py|ipynb|zip|txt)$)\w+)?")
_SETTLE_MS = 20  # an editor may empty a file before it fills it
_LOOK_ANYWAY_SECONDS = 1  # shared and network drives may report no changes


@dataclass(frozen=True)
class Request:
    """What a student has asked to check or submit."""

    scope: Scope
    paths: list[Path]
    selection: Selection
    files: Files


@contextmanager
def open_request(
    targets: Sequence[str], course_dir: Path | None, assignment: str | None
) -> Iterator[Request]:
    """Find the work and its course. A target is a path or, failing that, a name to check."""
    names = [t for t in targets if _NAME.fullmatch(t) and not Path(t).exists()]
    paths = [Path(target) for target in targets if target not in names] or [Path()]
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    with tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True) as scratch:
        courses = find_courses(course_dir, paths, Path(scratch))
        for path in paths:
            secret = courses[0].root / "solutions"
            if secret.is_dir() and secret.is_relative_to(path.resolve()):
                raise UserError(
                    f"{path.resolve()} holds the course's solutions. Name the file or folder "
                    "that holds the work."
                )
        files = read_own(paths)
        if not files.contents:
            raise UserError(f"{', '.join(map(str, paths))}: {' '.join(files.problems)}")
        scope = choose_scope(courses, files, names, assignment)
        if scope.assignment.collects:
            files = read_own(paths, scope.assignment)
        if not names and all(is_python(path.name) for path in paths):
            selection = select_in_files(scope.assignment, files)
        else:
            selection = select(scope.assignment, names)
        yield Request(scope, paths, selection, files)


def check_once(request: Request, hints: int = 0) -> Progress:
    work = load_work(request.files, request.scope.assignment)
    return _with_checker(
        request, work, lambda checker: checker.check(work, request.selection, hints)
    )


def watch(
    request: Request,
    show: Callable[[Progress], None],
    warn: Callable[[Exception], None],
    hints: int = 0,
) -> bool:
    """Check on every save until Ctrl-C, and return whether the last check passed."""
    assignment, passed = request.scope.assignment, False

    def follow(checker: Checker) -> None:
        nonlocal passed
        with suppress(GraderFault):  # the check itself reports it
            checker.warm_up(request.selection)
        for files in _saves(request, warn):
            progress = checker.check(load_work(files, assignment), request.selection, hints)
            passed = progress.passed
            show(progress)

    with suppress(KeyboardInterrupt):
        _with_checker(request, load_work(request.files, assignment), follow)
    return passed


def _saves(request: Request, warn: Callable[[Exception], None]) -> Iterator[Files]:
    """Yield the work as it is now, and again whenever it changes."""
    import watchfiles

    # Only the work's own folders are watched, because a virtual environment has too many.
    roots = {path if path.is_dir() else path.parent for path in request.paths}
    inner = {root / Path(name).parent for root in roots for name in request.files.contents}
    changes = watchfiles.watch(
        *(folder for folder in roots | inner if folder.is_dir()),
        watch_filter=None,
        recursive=False,
        step=_SETTLE_MS,
        debounce=10 * _SETTLE_MS,
        rust_timeout=5 * _SETTLE_MS,
        yield_on_timeout=True,
    )
    last: object = None
    next_look = 0.0
    # The first round comes when the watcher is listening, so that no save can slip past it.
    for change in changes:
        if not change and time.monotonic() < next_look:
            continue
        next_look = time.monotonic() + _LOOK_ANYWAY_SECONDS
        try:
            files = read_own(request.paths, request.scope.assignment)
        except (UserError, GraderFault) as error:
            if last != str(error):
                warn(error)
            last = str(error)
            continue
        if last != (files.receipt, files.problems):
            last = files.receipt, files.problems
            yield files


def _with_checker(request: Request, work: Work, use: Callable[[Checker], T]) -> T:
    course, assignment = request.scope.course, request.scope.assignment
    with closing(OwnSandbox()) as sandbox:
        # The workers start while pytest is imported.
        for library in libraries_needed(assignment, work, request.selection):
            sandbox.start(library)
        from autograder.checks.session import with_session
        from autograder.grading.judge import Judge

        return with_session(
            course.root, lambda session: use(Checker(Judge(course, session, sandbox), assignment))
        )
