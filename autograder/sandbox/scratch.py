"""The one folder that a confined worker may write in."""

import os
import subprocess
import tempfile
from pathlib import Path

from autograder.course.errors import GraderFault

MAX_BYTES = 64_000_000
MAX_ENTRIES = 1_000


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="autograder-scratch-"))

    def over_quota(self) -> bool:
        size = entries = 0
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
        """Nothing may pass from one student to the next."""
        if not self.path.exists() or not any(self.path.iterdir()):
            return
        # Unlike shutil.rmtree, these cope with any depth and with unreadable folders.
        for command in (["chmod", "-R", "u+rwx", "."], ["find", ".", "-mindepth", "1", "-delete"]):
            subprocess.run(command, cwd=self.path, env={"PATH": os.defpath}, capture_output=True)
        if any(self.path.iterdir()):
            raise GraderFault(f"the scratch folder {self.path} could not be emptied")
