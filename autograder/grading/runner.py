"""Keeps a program loaded in a worker, and replaces the worker when the program ends it."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Protocol

import psutil

from autograder.course.model import Exercise
from autograder.sandbox.budget import SMALL_SHARE, Budget
from autograder.sandbox.channel import GARBLED, Worker, WorkerLost
from autograder.sandbox.files import WorkerFiles, is_as_handed_in, put_collected
from autograder.sandbox.sandbox import Sandbox
from autograder.worker import protocol, wire
from autograder.worker.program import Program, Statement

MAX_LOST_STATEMENTS = 30
_MAX_BYTES_PUT_BACK = 4 * 10**9  # no budget counts the judge's time for this
# Every worker has these in memory, or is refused them at once.
_QUICK_IMPORTS = ("import numpy", "import math", "import torch ", "from torch import nn ")


class Answering(Protocol):
    """Answers the calls that a program makes of its stand-ins."""

    parameters: dict[str, tuple[str, ...] | None]  # of each function that has one
    arrays: Mapping[str, Sequence[str]]  # see Setup

    def answer(self, call: bytes, request: bytes) -> bytes:
        """Answer a call that the program makes while it works on `request`."""


class Runner:
    """One author's code, a student's or the course's, never shares a worker with another's."""

    def __init__(
        self,
        sandbox: Sandbox,
        holds_secrets: bool = False,
        packages: Collection[str] | None = None,
        read_only: bool = False,
    ) -> None:
        self._sandbox = sandbox
        self._holds_secrets = holds_secrets
        self._read_only = read_only
        self._packages = None if packages is None else sorted(packages)
        self._worker: Worker | None = None
        self._kind: tuple[str, int, WorkerFiles] | None = None
        self._settings: dict[str, Any] = {}  # for the Setup
        self._has_in_place = False
        self._loaded: Program | None = None
        self._stand_ins: Answering | None = None
        self._is_waiting = False  # for the answer to a call back, which may never come
        self.used = False  # whether this worker has run a call, and so may hold what that left
        self.lost: dict[Statement, WorkerLost] = {}  # the statements that have ended a worker
        self._ran: set[Statement] = set()
        self._took: dict[Statement, float] = {}  # in seconds, until it ended or was stopped
        self._bytes_put_back = 0

    @property
    def is_ready(self) -> bool:
        """Whether the worker that the last program was loaded into is still there."""
        return self._worker is not None and self._worker.alive

    def load(
        self,
        exercise: Exercise,
        program: Program,
        limit: Budget,
        stand_ins: Answering | None = None,
        part: str = "",
    ) -> None:
        """Be ready for calls of this program, under the rules for `part`.

        Running its statements counts against `limit`.
        """
        files = WorkerFiles(exercise.provided_files, program.collected, read_only=self._read_only)
        kind = (exercise.spec.library, exercise.limits.memory_mb, files)
        if kind != self._kind or self._is_waiting or not self.is_ready:
            self.close()
        if (settings := _settings(exercise, part)) != self._settings:
            self._settings, self._loaded = settings, None
        self._has_in_place = any(spec.in_place for spec in exercise.spec.checked.values())
        if self._loaded is not program:
            self._give_another_try(program, limit, exercise.cpu_seconds(part))
        while self._loaded is not program or self._stand_ins is not stand_ins:
            if self._worker is None:
                self._worker = self._sandbox.spawn(*kind[:2], self._holds_secrets, files)
                self._kind = kind
            self._loaded, self._stand_ins = program, stand_ins
            self._run_statements(program, limit, exercise.cpu_seconds(part))

    def close_if_saved_over(self, exercise: Exercise, program: Program) -> None:
        """End the worker if code has saved a file under the name of one that students hand in."""
        folder, handed_in = self._worker and self._worker.folder, dict(program.collected)
        if folder and any(
            not is_as_handed_in(folder / name) if name in handed_in else (folder / name).exists()
            for name in exercise.spec.collects
        ):
            self.close()

    def send(self, request: bytes, budget: Budget, is_question: bool = False) -> bytes:
        """Send a request, answer any calls of stand-ins, and return the reply.

        `is_question` says that the request comes from a stand-in, and may get a longer reply.
        """
        assert self._worker
        self.used |= request[:1] != protocol.LOAD
        own = self._settings["result_bytes"]
        if self._has_in_place:
            own = protocol.changes_bytes(own, len(request))
        most = protocol.question_bytes(own) if self._stand_ins or is_question else own
        try:
            reply = self._worker.exchange(request, budget, most)
            while reply[:1] == protocol.STAND_IN:
                if self._stand_ins is None:
                    raise WorkerLost("crashed", GARBLED)
                answer = self._stand_ins.answer(reply[1:], request)
                reply = self._worker.exchange(answer, budget, most)
            if len(reply) > own and not is_question:
                raise WorkerLost("crashed", GARBLED)
        except WorkerLost:
            self.close()
            raise
        self._is_waiting = reply[:1] == protocol.CALL_BACK
        return reply

    def cpu_seconds(self) -> float:
        """Give the CPU time that the worker has used, as the system counts it."""
        try:
            return sum(psutil.Process(self._worker.pid).cpu_times()[:2]) if self._worker else 0
        except psutil.Error:
            return 0

    def check_scratch(self) -> None:
        if self._worker and self._worker.alive:
            self._worker.check_scratch()

    def printed(self) -> str:
        """Give what the code has printed since its check began."""
        try:
            text = wire.decode(self.send(protocol.PRINTED, Budget(1))[1:]) if self._worker else ""
        except (WorkerLost, wire.Malformed):
            return ""
        return text[:2_000] if isinstance(text, str) else ""

    def close(self) -> None:
        worker, self._worker, self._loaded, self.used = self._worker, None, None, False
        self._is_waiting = False
        if worker:
            worker.close()

    def _give_another_try(self, program: Program, limit: Budget, seconds: float) -> None:
        """Stop leaving out a statement that now has more time, since less is run beside it.

        Otherwise one part's training would cost another part a table that takes a while to build.
        """
        lost = sum(statement in self.lost for statement in program.statements)
        if not lost:
            return
        left = _shortened(limit, seconds, lost - 1).seconds
        for statement in program.statements:
            took = self._took.get(statement, 0)
            if statement not in self.lost:
                left -= took
            elif self.lost[statement].status == "timeout" and left > took + SMALL_SHARE * seconds:
                del self.lost[statement]

    def _run_statements(self, program: Program, limit: Budget, seconds: float) -> None:
        """Load a program. A statement that ends the worker is left out from then on."""
        parameters = self._stand_ins.parameters if self._stand_ins else {}
        arrays = self._stand_ins.arrays if self._stand_ins else {}
        setup: protocol.Setup | None = protocol.setup_for(
            program, stand_ins=parameters, arrays=arrays, packages=self._packages, **self._settings
        )
        used, lost = self.used, sum(statement in self.lost for statement in program.statements)
        full = limit.share(seconds)
        short = _shortened(limit, seconds, lost) if lost else full
        for batch in self._batches(program, lost):
            last = program.statements[batch[-1]] if batch else None
            is_new = last and last.kind == "other" and last not in self._ran
            budget = short if is_new else full
            before = budget.used
            try:
                self.send(protocol.load_request(program, setup, batch), budget)
            except WorkerLost as error:
                # In a worker that has run other code, that code may be the cause: try a new one.
                if error.status == "timeout" or not used:
                    if last is None:
                        raise
                    self.lost[last] = error
                return
            finally:
                if last:
                    self._took[last] = budget.used - before
            self._ran.update(filter(None, [last]))
            if last and last.kind == "other":
                self._put_back(program)
            setup = None

    def _put_back(self, program: Program) -> None:
        """Undo what a top-level statement has saved over a collected file.

        The training before it may have been left out, and the file would then hold no weights of
        any use.
        """
        assert self._worker
        for name, data in program.collected:
            path = self._worker.folder / name
            if not is_as_handed_in(path) and self._bytes_put_back < _MAX_BYTES_PUT_BACK:
                self._bytes_put_back += len(data)
                # The code may have made a folder of it, removed its own, or hold it on Windows.
                with contextlib.suppress(IsADirectoryError, FileNotFoundError, PermissionError):
                    put_collected(path, data)

    def _batches(self, program: Program, lost: int) -> Iterator[list[int]]:
        """Group the statements such that only the last of a group can hang or crash.

        Once too many have done so, only the others are run.
        """
        batch: list[int] = []
        for at, statement in enumerate(program.statements):
            is_quick = statement.kind == "definition" or (
                statement.kind == "import" and f"{statement.source} ".startswith(_QUICK_IMPORTS)
            )
            is_safe = is_quick or statement in self._ran
            if statement in self.lost or lost >= MAX_LOST_STATEMENTS + 3 * is_safe:
                continue
            batch.append(at)
            if not is_quick:
                yield batch
                batch = []
        if batch or lost:  # even with nothing left to run, the worker must be set up
            yield batch


def _shortened(limit: Budget, seconds: float, lost: int) -> Budget:
    """Give the time for statements that have not run yet, once so many others are lost.

    Each of those shortens it, since a file with one training run often has many.
    """
    return limit.share(seconds * max(1 / (1 + 2 * lost), SMALL_SHARE))


def _settings(exercise: Exercise, part: str) -> dict[str, Any]:
    """Give what a worker's Setup says about the exercise, and about the part that is marked."""
    settings: dict[str, Any] = {"result_bytes": exercise.result_bytes}
    if spec := exercise.spec.checked.get(part):
        forbid = (*exercise.spec.forbid, *spec.forbid)
        if forbid or spec.must_call or not spec.loops:
            provided = exercise.provided_modules
            settings["rules"] = protocol.Rules(forbid, spec.must_call, spec.loops, provided)
        if spec.once:
            settings["part"] = part
    return settings
