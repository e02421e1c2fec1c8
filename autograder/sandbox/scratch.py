"""The one folder that a confined worker may write in."""

import contextlib
import os
from pathlib import Path

from autograder.course.errors import GraderFault
from autograder.sandbox.files import WorkerFiles
from autograder.temporary import remove

MAX_BYTES = 64_000_000
MAX_ENTRIES = 1_000
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


class Scratch:
    """Measures and empties that folder. `user` is the workers' own id, without Landlock."""

    def __init__(self, path: Path, user: int | None) -> None:
        self.path = path
        self._user = user
        self._given = 0, 0  # the bytes and entries that `fill` has put here
        self._there_before = set(self._left_elsewhere())
        if user:
            os.chown(path, user, user)

    def fill(self, files: WorkerFiles) -> None:
        """Put in copies that the worker may change. They do not count against its quota."""
        files.copy_to(self.path)
        paths = list(self.path.rglob("*"))
        self._given = sum(path.lstat().st_size for path in paths), len(paths)
        if self._user:
            for path in paths:
                os.chown(path, self._user, self._user)

    def over_quota(self) -> bool:
        size, entries = (-given for given in self._given)
        folders = [str(self.path)]
        while folders:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        entries += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entries > MAX_ENTRIES or size > MAX_BYTES:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # the worker removed it meanwhile
            except OSError:
                return True  # a folder that cannot be measured could hold anything
        return False

    def empty(self) -> None:
        """Remove all that workers have written, so that nothing passes to the next one."""
        self._given = 0, 0
        for path in {*self.path.iterdir(), *self._left_elsewhere()} - self._there_before:
            remove(path)
            if os.path.lexists(path):
                raise GraderFault(f"{path} could not be removed after a student's code wrote it")

    def _left_elsewhere(self) -> list[Path]:
        """List what the workers' user owns in the folders that every user may write in."""
        found = []
        for path in (p for folder in _OPEN_TO_ALL if self._user for p in Path(folder).glob("*")):
            with contextlib.suppress(FileNotFoundError):
                if path.lstat().st_uid == self._user and path != self.path:
                    found.append(path)
        return found
