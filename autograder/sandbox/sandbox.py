"""Hands out workers under one confinement, proved before any student's code runs."""

import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.course.result import Confinement
from autograder.sandbox.channel import Worker
from autograder.sandbox.forked import CannotConfine, ForkServer
from autograder.sandbox.plain import PlainWorkers
from autograder.sandbox.probe import prove_confinement

_WAYS_OUT = (
    "The sandbox needs Linux 5.13 or later with Landlock, and libseccomp. Either grade in the "
    "container that the project's Dockerfile builds or, only if you trust all of the code, pass "
    "--unconfined, which every result then records."
)


class Sandbox:
    """`secrets` are the files and folders that a worker must not read even if they lie among the
    libraries: the course, the submissions, the results."""

    def __init__(self, confinement: Confinement, secrets: Iterable[Path] = ()) -> None:
        self.confinement = confinement
        self._secrets = list(secrets)
        self._sources: dict[str, ForkServer | PlainWorkers] = {}
        self._proved: set[str] = set()

    def start(self, library: str) -> None:
        """Begin to import a library in the background."""
        if library in self._sources:
            return
        if self.confinement == "unconfined":
            self._sources[library] = PlainWorkers(library)
        elif sys.platform == "linux":
            self._sources[library] = ForkServer(library, self.confinement, self._secrets)
        else:
            raise CannotConfine(f"There is no sandbox for {sys.platform}. {_WAYS_OUT}")

    def prove(self, library: str) -> None:
        """Raise CannotConfine unless this library's workers are confined as asked."""
        self.start(library)
        source = self._sources[library]
        if library not in self._proved and isinstance(source, ForkServer):
            try:
                prove_confinement(source, self._secrets)
            except CannotConfine as cause:
                self.close()
                raise CannotConfine(f"Code cannot be confined here: {cause}. {_WAYS_OUT}") from None
        self._proved.add(library)

    def spawn(self, library: str, memory_mb: int, holds_secrets: bool = False) -> Worker:
        """Workers without secrets share a scratch folder: close one before asking for the next."""
        self.prove(library)
        return self._sources[library].spawn(memory_mb, holds_secrets)

    def close(self) -> None:
        """End every process. The next request starts new ones."""
        for source in self._sources.values():
            source.close()
        self._sources.clear()
        self._proved.clear()
