"""What a judge asks of any sandbox."""

from typing import Protocol

from autograder.sandbox.channel import Worker
from autograder.sandbox.files import NO_FILES, WorkerFiles


class Sandbox(Protocol):
    def start(self, library: str) -> None:
        """Begin whatever takes long, so that the first `spawn` need not wait for all of it."""

    def spawn(
        self,
        library: str,
        memory_mb: int,
        holds_secrets: bool = False,
        files: WorkerFiles = NO_FILES,
    ) -> Worker:
        """Make a worker. Students' workers share a scratch folder, so close the last one first."""

    def close(self) -> None:
        """End every worker."""
