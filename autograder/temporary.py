"""Temporary folders that do not outlive a killed run for long.

Each folder has a lock beside it, which the system releases when its process ends. A folder whose
lock is free was left behind, and the next run removes it.
"""

import contextlib
import os
import secrets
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
    for left in place.glob(_PREFIX + "?" * 16):
        with contextlib.suppress(OSError):  # in use, or another user's
            if not left.is_symlink() and _is_ours(left.with_suffix(".lock")):
                with _removed_afterwards(left):
                    pass
    with _removed_afterwards(place / f"{_PREFIX}{secrets.token_hex(8)}") as folder:
        folder.mkdir(0o700)
        yield folder


def remove(path: Path) -> None:
    """Remove a file or a folder if that can be done, whatever a student's code has made of it."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path) and os.name == "posix":
        # Unlike shutil.rmtree, these commands cope with any depth and with unreadable folders.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], env={"PATH": os.defpath}, capture_output=True)


def _is_ours(lock: Path) -> bool:
    return not hasattr(os, "geteuid") or lock.lstat().st_uid == os.geteuid()


@contextlib.contextmanager
def _removed_afterwards(folder: Path) -> Iterator[Path]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0, thread_local=False):
        try:
            yield folder
        finally:
            remove(folder)
            with contextlib.suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()
