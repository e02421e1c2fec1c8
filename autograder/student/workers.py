"""Workers that are used again, since a new interpreter with torch takes seconds.

On a student's own machine, no input is secret.
"""

from autograder.checks.conversation import Garbled, Raised, read_reply
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.files import NO_FILES, WorkerFiles
from autograder.sandbox.plain import PlainWorker
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument

_ASK_IF_INTACT = protocol.CALL + wire.encode(
    protocol.Call(f"{protocol.TOOL_PREFIX}build", ("autograder.student.intact:libraries_intact",)),
    as_argument,
)


class KeptWorker(PlainWorker):
    """Closing it ends it only if it is no longer sound. Loading a program forgets the last one."""

    def __init__(self, library: str) -> None:
        super().__init__(library)
        self.in_use = self._started = self._exchanging = False

    def take(self) -> None:
        if not self._started:
            self.wait_until_ready()
            self._started = self._is_sound()
        self.in_use = True

    def exchange(self, request: bytes, budget: Budget, most: int = wire.RESULT_BYTES) -> bytes:
        self._exchanging = True  # and it stays so if this fails
        reply = super().exchange(request, budget, most)
        self._exchanging = False
        return reply

    def close(self) -> None:
        self.in_use = False
        if self.alive and (self._exchanging or not self._is_sound()):
            self.end()

    def end(self) -> None:
        super().close()

    def _is_sound(self) -> bool:
        try:
            return read_reply(self.exchange(_ASK_IF_INTACT, Budget(5)))[0] is True
        except (WorkerLost, Raised, Garbled, AssertionError):
            return False


class OwnSandbox:
    """Runs a student's own code with no confinement. It must never serve two people."""

    def __init__(self) -> None:
        self._workers: dict[str, list[KeptWorker]] = {}

    def start(self, library: str) -> None:
        self._idle(library)

    def spawn(
        self,
        library: str,
        memory_mb: int,
        holds_secrets: bool = False,
        files: WorkerFiles = NO_FILES,
    ) -> Worker:
        worker = self._idle(library)
        worker.take()
        worker.give(files)
        return worker

    def close(self) -> None:
        while self._workers:
            for worker in self._workers.popitem()[1]:
                worker.end()

    def _idle(self, library: str) -> KeptWorker:
        workers = self._workers[library] = [w for w in self._workers.get(library, []) if w.alive]
        if all(worker.in_use for worker in workers):
            workers.append(KeptWorker(library))
        return next(worker for worker in workers if not worker.in_use)
