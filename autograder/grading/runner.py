"""Keeps a program loaded in a worker, and replaces the worker when the program ends it."""

from collections.abc import Callable, Iterable

from autograder.course.model import Exercise
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import GARBLED, Worker, WorkerLost
from autograder.sandbox.sandbox import Sandbox
from autograder.worker import protocol, wire
from autograder.worker.program import Program, Statement, loading_requests

MAX_LOST_STATEMENTS = 3
MAX_LOADING_BUDGETS = 5
MAX_BORROWED_CALLS = 10_000

Lend = Callable[[tuple[str, ...], bytes], bytes]


class Runner:
    """One author's code, a student's or the course's, never shares a worker with another's."""

    def __init__(self, sandbox: Sandbox, holds_secrets: bool = False) -> None:
        self._sandbox = sandbox
        self._holds_secrets = holds_secrets
        self._worker: Worker | None = None
        self._kind: tuple[str, int] | None = None
        self._loaded: Program | None = None
        self._lending: tuple[str, ...] = ()
        self._lend: Lend | None = None
        self._borrowed = 0
        self._loading = 0.0  # time spent on top-level statements, in time limits
        self.refusals = 0  # calls of lent functions that the student's own had to answer
        self.used = False  # whether this worker has run a call, and so may hold what it left
        self.lost_statements: dict[Statement, WorkerLost] = {}

    @property
    def slow_to_load(self) -> bool:
        """Then a new worker is worth its cost only for a function that has not been tried."""
        return self._loading > MAX_LOADING_BUDGETS and not self._holds_secrets

    def prepare(
        self,
        exercise: Exercise,
        program: Program,
        lending: tuple[str, ...] = (),
        lend: Lend | None = None,
    ) -> None:
        """Be ready for calls. Those of the names in `lending` will be answered by `lend`."""
        kind = (exercise.spec.library, exercise.limits.memory_mb)
        if kind != self._kind:
            self.close()
        while not (self._worker and self._worker.alive and self._loaded is program):
            if not (self._worker and self._worker.alive):
                self._worker = self._sandbox.spawn(*kind, self._holds_secrets)
                self._kind, self.used = kind, False
            lost = sum(statement in program.statements for statement in self.lost_statements)
            budget = Budget(exercise.limits.cpu_seconds)
            self._load(self._worker, program, budget, give_up=lost >= MAX_LOST_STATEMENTS)
            self._loading += (budget.cpu + budget.asleep) / budget.seconds
        self._lend, self._borrowed = lend, 0
        if lending != self._lending:
            self._lending = lending
            signatures = {name: exercise.signatures.get(name, ()) for name in lending}
            self._worker.exchange(protocol.request(protocol.LEND, signatures), Budget(1))

    def send_ahead(self, requests: Iterable[bytes]) -> None:
        """Does nothing while functions are lent, since their calls use the channel in turn."""
        if self._worker and not self._lending and self._worker.idle:
            self._worker.send_ahead(requests)

    def send(self, request: bytes, budget: Budget) -> bytes:
        assert self._worker
        self.used = True
        reply = self._worker.exchange(request, budget)
        while reply[:1] == protocol.BORROW:
            self._borrowed += 1
            if not (self._lending and self._lend):
                raise self.abandon(WorkerLost("crashed", GARBLED))
            if self._borrowed > MAX_BORROWED_CALLS:
                reason = "called another function without end. Look for a loop that never ends"
                raise self.abandon(WorkerLost("timeout", reason))
            answer = self._lend(self._lending, reply[1:])
            self.refusals += answer == protocol.REFUSED
            reply = self._worker.exchange(answer, budget)
        return reply

    def check_scratch(self) -> None:
        if self._worker and self._worker.alive:
            try:
                self._worker.check_scratch()
            except WorkerLost as lost:
                raise self.abandon(lost) from None

    def printed(self) -> str:
        if not (self._worker and self._worker.alive):
            return ""
        try:
            text = wire.decode(self._worker.exchange(protocol.PRINTED, Budget(1))[1:])
        except (WorkerLost, wire.Malformed):
            return ""
        return text[:2_000] if isinstance(text, str) else ""

    def abandon(self, lost: WorkerLost) -> WorkerLost:
        self.close()
        return lost

    def close(self) -> None:
        worker, self._worker, self._loaded, self.used = self._worker, None, None, False
        if worker:
            worker.close()

    def _load(self, worker: Worker, program: Program, budget: Budget, give_up: bool) -> None:
        """A statement that ends the worker is left out next time, as one that raises would be."""
        self._loaded, self._lending = None, ()
        opening, *requests = loading_requests(program)
        wanted = [
            (statement, request)
            for statement, request in zip(program.statements, requests, strict=True)
            if statement not in self.lost_statements and not give_up
        ]
        worker.send_ahead([opening, *(request for _, request in wanted)])
        statement = None
        try:
            worker.exchange(opening, budget)
            for statement, request in wanted:  # noqa: B007 - read below if it is lost
                worker.exchange(request, budget)
        except WorkerLost as lost:
            if statement is None and not self.used:
                raise
            # In a worker that has run other code, that code may be the cause: try a new one.
            if statement and (lost.status == "timeout" or not self.used):
                self.lost_statements[statement] = lost
        else:
            self._loaded = program
