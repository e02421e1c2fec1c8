"""Temporary folders that do not outlive a killed run for long.

Each folder has a lock beside it, which the system releases when its process ends. A folder whose
lock is free was left behind, and the next run removes it.

    autograder-private-1a2b3c4d/lock
    autograder-private-1a2b3c4d/files/      made only once the lock is held
"""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

_PREFIX = "autograder-private-"


@contextlib.contextmanager
def private_folder() -> Iterator[Path]:
    """Make a folder that only this user can open, and remove it afterwards."""
    place = Path(tempfile.gettempdir()).resolve()
    place.mkdir(parents=True, exist_ok=True)  # systems clear it under a notebook left open for days
    _remove_left(place)
    outer = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place))
    outer.chmod(0o711)  # the folder inside may be handed to a worker's user
    try:
        with FileLock(outer / "lock", thread_local=False):
            (outer / "files").mkdir(0o700)
            yield outer / "files"
    finally:
        remove(outer)


def _remove_left(place: Path) -> None:
    for left in place.glob(_PREFIX + "*"):
        with contextlib.suppress(OSError):  # it is in use
            if _is_ours(left) and (left / "files").exists():
                with FileLock(left / "lock", timeout=0):
                    remove(left)


def remove(path: Path) -> None:
    """Remove a file or a folder if that can be done, whatever a student's code has made of it."""
    with contextlib.suppress(OSError):
        path.unlink()
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path) and os.name == "posix":
        # Unlike shutil.rmtree, these commands cope with any depth and with unreadable folders.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], env={"PATH": os.defpath}, capture_output=True)


def _is_ours(folder: Path) -> bool:
    is_own = not hasattr(os, "geteuid") or folder.lstat().st_uid == os.geteuid()
    return is_own and not folder.is_symlink()
