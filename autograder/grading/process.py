"""A judge in a process of its own. Both ends are trusted, so tasks cross as pickles."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Concatenate, ParamSpec, Self, TypeVar

from autograder.course.errors import GraderFault, UserError
from autograder.course.result import Confinement
from autograder.sandbox.launch import launch

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

P = ParamSpec("P")
T = TypeVar("T")


class JudgeLost(GraderFault):
    """The judge's process has died. A new one can take the same task."""


@dataclass(frozen=True)
class JudgeSettings:
    course_root: Path
    confinement: Confinement = "landlock"
    secrets: tuple[Path, ...] = ()  # beside the course: submissions, results


class JudgeProcess:
    """Starts at its first task, and again after it has died."""

    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, task: Callable[Concatenate["Judge", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `task(judge, ...)` there. `task` must be a function at the top of a module."""
        messages: list[Any] = [(task, args, kwargs)]
        if self._process is None:
            messages.insert(0, self._settings)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._process = launch(__name__, environment=dict(os.environ), **pipes)
        process = self._process
        assert process.stdin and process.stdout
        try:
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            succeeded, value = pickle.load(process.stdout)
        except BaseException as error:
            self.kill()
            if isinstance(error, (OSError, EOFError, ValueError, pickle.UnpicklingError)):
                raise JudgeLost(f"the judge's process died, with status {process.wait()}") from None
            raise
        if not succeeded:
            raise value
        return value  # type: ignore[no-any-return]

    def kill(self) -> None:
        """End it now, even in the middle of a task. Its fork servers follow by themselves."""
        if process := self._process:
            process.kill()
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            assert process.stdin and process.stdout
            with contextlib.suppress(OSError, ValueError):
                process.stdin.close()
            process.wait()
            process.stdout.close()


def _serve(judge: "Judge", tasks: BinaryIO, answers: BinaryIO) -> None:
    while True:
        try:
            task, args, kwargs = pickle.load(tasks)
        except EOFError:
            return
        try:
            answer = True, task(judge, *args, **kwargs)
        except (UserError, GraderFault, OSError) as error:
            answer = False, error
        except Exception:
            answer = False, GraderFault(f"the grader failed:\n{traceback.format_exc()}")
        pickle.dump(answer, answers)
        answers.flush()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    gc.set_threshold(20_000)  # intake and torch's import make many objects, and few cycles
    from autograder.course.model import Course
    from autograder.sandbox.sandbox import Sandbox

    tasks, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a suite prints must not mix with the answers.
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    settings: JudgeSettings = pickle.load(tasks)
    sandbox = Sandbox(settings.confinement, (settings.course_root, *settings.secrets))
    judge = None
    try:
        from autograder.checks.session import Session, with_session
        from autograder.grading.judge import Judge

        def work(session: Session) -> None:
            nonlocal judge
            judge = Judge(Course(settings.course_root), session, sandbox)
            _serve(judge, tasks, answers)

        with_session(settings.course_root, work)
    except (UserError, GraderFault) as error:
        pickle.load(tasks)
        pickle.dump((False, error), answers)
        answers.flush()
    except BrokenPipeError:
        pass  # the command has gone
    finally:
        (judge or sandbox).close()
    sys.stderr.flush()
    os._exit(0)  # tearing down torch takes longer than marking a student


if __name__ == "__main__":
    main()
