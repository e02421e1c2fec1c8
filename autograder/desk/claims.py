"""Notes which answer each marker has open, in files, so that desks on one folder all know."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from autograder.disk import write_whole
from autograder.gradebook.own_file import own_name

SECONDS = 180  # how long a claim outlasts its page, which renews it while it is open


class Claims:
    def __init__(self, marks_folder: Path) -> None:
        self._folder = marks_folder / ".open"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other markers from choosing an answer meanwhile."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock", mode=0o666):  # desks may run under several logins
            if not (self._folder / ".gitignore").exists():
                write_whole(self._folder / ".gitignore", "*\n")
            yield

    def hold(self, marker: str, item: str = "", pile: str = "") -> None:
        """Give a marker this pile in place of their last, or none."""
        write_whole(self._folder / own_name(marker), f"{item}\n{pile}\n{marker}")

    def release(self, marker: str) -> None:
        with self.locked():
            self.hold(marker)

    def of_others(self, marker: str, item: str) -> dict[str, str]:
        """Say who has each pile of a question that somebody else has open."""
        held = {}
        for path in self._folder.glob("by-*"):
            if path.name != own_name(marker) and time.time() - path.stat().st_mtime < SECONDS:
                match path.read_text("utf-8", "replace").split("\n", 2):
                    case [question, pile, who] if question == item:
                        held[pile] = who
        return held
