"""The files that a worker finds in its folder: the exercise's, and those of the code's author."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

# A collected file gets this time, in 2001, so that any write to it shows.
_AS_HANDED_IN = 10**9


class WorkerFiles(NamedTuple):
    provided: tuple[tuple[str, Path], ...] = ()  # each one's path in that folder, and its source
    collected: tuple[tuple[str, bytes], ...] = ()
    writable: bool = False  # the worker gets copies of its own, which it may change
    kept: bool = False  # it gets the writable folder as the last worker has left it
    read_only: bool = False  # it gets no scratch folder

    def copy_to(self, folder: Path) -> None:
        for name, data in self.collected:
            put_collected(folder / name, data)
        for name, source in self.provided:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)


NO_FILES = WorkerFiles()


def put_collected(path: Path, data: bytes) -> None:
    """Put a collected file in a worker's folder, for that folder's owner.

    A worker may be running there, and may have moved a link to any name that it can foresee.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            if (owner := path.parent.stat().st_uid) != os.fstat(descriptor).st_uid:
                os.fchown(descriptor, owner, -1)
        # Windows cannot set the time of a link, and has no sandbox either.
        os.utime(draft, (_AS_HANDED_IN, _AS_HANDED_IN), follow_symlinks=os.name == "nt")
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def is_as_handed_in(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return path.lstat().st_mtime == _AS_HANDED_IN
    return False


class Shelf:
    """A folder of copies that confined workers can read and cannot change.

    `user` is the workers' own id where there is no Landlock, and no other user is let in.
    """

    def __init__(self, path: Path, user: int | None) -> None:
        self.path = path
        self._user = user
        self._copies: dict[WorkerFiles, Path] = {}
        path.mkdir(0o700)
        self._open(path)

    def lay_out(self, files: WorkerFiles, scratch: Path | None) -> Path:
        """Give the folder that a worker starts in. A scratch folder links to provided files."""
        if scratch is None:
            return self._copied(files)
        for entry in self._copied(WorkerFiles(files.provided)).iterdir() if files.provided else ():
            if not os.path.lexists(scratch / entry.name):
                (scratch / entry.name).symlink_to(entry)
        return scratch

    def _copied(self, files: WorkerFiles) -> Path:
        if files not in self._copies:
            (folder := self.path / str(len(self._copies))).mkdir()
            files.copy_to(folder)
            for path in (folder, *folder.rglob("*")):
                self._open(path)
            self._copies[files] = folder
        return self._copies[files]

    def _open(self, path: Path) -> None:
        if self._user:
            os.chown(path, -1, self._user)
            path.chmod(0o750 if path.is_dir() else 0o640)
