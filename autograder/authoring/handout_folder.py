"""Writes a handout into a folder, and replaces only what an earlier release wrote there."""

import hashlib
import json
from pathlib import Path

from autograder.authoring.handout import handout_files
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.disk import write_whole


def release(course: Course, assignment: Assignment, out: Path) -> list[str]:
    """Returns the names of the handout's files."""
    for folder in ("exercises", "solutions"):
        if out.resolve().is_relative_to(course.root / folder):
            raise UserError(f"{out} is inside the course's {folder}/. Give another folder.")
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder.")
    files = handout_files(course, assignment)
    ledger = out / f".{assignment.id}.released"
    earlier = _read_ledger(ledger)
    now = {name: _digest(data) for name, data in files.items()}
    present = {path.name: path for path in out.iterdir()} if out.exists() else {}
    found = {name: _digest_at(present[name]) for name in present if name in earlier | now}
    ours = {name for name in found if found[name] in (earlier.get(name), now.get(name))}
    # On Windows and macOS, readme.md is README.md.
    taken = {name.casefold() for name in files}
    if theirs := sorted(name for name in present.keys() - ours if name.casefold() in taken):
        raise UserError(
            f"{out} holds {', '.join(theirs)}, which this release did not write or which has been "
            "edited since. Nothing was changed. Move that away, or give another folder."
        )
    out.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        if found.get(name) != now[name]:
            write_whole(out / name, data)
    for name in ours - files.keys():
        (out / name).unlink()
    write_whole(ledger, json.dumps(now, indent=1).encode())
    return list(files)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_at(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else "no file"


def _read_ledger(path: Path) -> dict[str, str]:
    """Without one, every file that differs counts as the user's."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
