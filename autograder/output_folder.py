"""Writes a command's files into a user's folder, and replaces only what it wrote there before.

A ledger in the folder lists each file that was written, with a hash of its contents.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from autograder.course.errors import UserError
from autograder.disk import write_whole

# A file that marks a folder, and the places in that folder whose contents students get.
_FOR_STUDENTS = {
    ".*.released": ["."],
    ".exported": ["."],
    "run.json": ["students"],
    "course.yaml": ["exercises"],
    "nbgrader_config.py": ["feedback", "release"],
    "gradebook.db": ["feedback", "release"],
}


def require_private(out: Path) -> None:
    """Refuse a folder that is handed to students, for pages that only staff may see."""
    out = out.resolve()
    for folder in (out, *out.parents):
        # The top of a run or a course is the instructor's, even if an export was written there.
        is_own = (folder / "run.json").exists() or (folder / "course.yaml").exists()
        for marker, places in _FOR_STUDENTS.items():
            is_inside = any(out.is_relative_to(folder / place) for place in places)
            if is_inside and not (is_own and places == ["."]) and any(folder.glob(marker)):
                raise UserError(
                    f"{out} is among files that go to students, and these pages show others' "
                    "work and right answers. Give --out another folder, such as the run's."
                )


def write_files(
    out: Path,
    files: Mapping[str, bytes],
    ledger_name: str,
    *,
    remove_others: bool = False,
    signature: tuple[str, str] | None = None,
) -> list[Path]:
    """Write all of `files`, or none if one would replace a file that is foreign or edited.

    `remove_others` deletes the unedited files that the ledger lists and `files` does not.

    `signature` is a file's name and a text that only our own such file holds. It identifies a
    folder that was written before there were ledgers. Nobody can tell whether those files have
    been edited, so they are kept as `earlier-<name>`. Returns these copies.
    """
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give a folder.")
    ledger = out / ledger_name
    listed = _read_ledger(ledger)
    new = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    folders = {out, *((out / name).parent for name in (*listed, *new) if ".." not in name)}
    entries = (path for folder in folders if folder.is_dir() for path in folder.iterdir())
    present = {path.relative_to(out).as_posix() for path in entries}
    found = {name: _digest(out / name) for name in present & (listed | new).keys()}
    ours = {name for name in found if found[name] in (listed.get(name), new.get(name))}
    taken = {name.casefold() for name in files}  # on Windows and macOS, readme.md is README.md
    in_the_way = sorted(name for name in present - ours if name.casefold() in taken)

    copies = {name: out / f"earlier-{name}" for name in in_the_way}
    from_before = signature and not ledger.exists() and _holds(out / signature[0], signature[1])
    if in_the_way and (not from_before or present & {copy.name for copy in copies.values()}):
        raise UserError(
            f"{out} holds {', '.join(in_the_way)}, which this command did not write or which has "
            "been edited since. Nothing was changed. Move that away, or give another folder."
        )
    for name, copy in copies.items():
        (out / name).rename(copy)
    for name, data in files.items():
        if found.get(name) != new[name]:
            write_whole(out / name, data)
    for name in sorted(ours - files.keys()):
        if remove_others:
            (out / name).unlink()
        else:
            new[name] = found[name]
    write_whole(ledger, json.dumps(new, indent=1))
    return list(copies.values())


def _digest(path: Path) -> str:
    is_file = path.is_file() and not path.is_symlink()
    return hashlib.sha256(path.read_bytes()).hexdigest() if is_file else "no file"


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and text.encode() in path.read_bytes()


def _read_ledger(path: Path) -> dict[str, str]:
    """Read the hashes by name. Without them, every file that differs counts as the user's."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
