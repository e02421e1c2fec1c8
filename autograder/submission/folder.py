"""Finds the students in a class folder."""

import dataclasses
import hashlib
import re
import unicodedata
from collections.abc import Container
from pathlib import Path

from autograder.course.errors import UserError
from autograder.submission.files import is_litter
from autograder.submission.work import Upload

_ID_BYTES = 120
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_ENDING = re.compile(r"(\.(ipynb|py|tar))?\.(?!\d+$)[a-z0-9]{1,8}$", re.IGNORECASE)


def safe_id(text: str) -> str:
    """Make a student's id safe as a folder's name on any system. A safe one is kept."""
    name = unicodedata.normalize("NFC", text).strip()
    name = "".join(c if c.isprintable() else "_" for c in name)
    name = _UNSAFE.sub("_", name).rstrip(". ")
    if not name or name.startswith(".") or _WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    if len(encoded := name.encode()) > _ID_BYTES:
        start = encoded[: _ID_BYTES - 9].decode(errors="ignore")
        name = f"{start}-{hashlib.sha256(encoded).hexdigest()[:8]}"
    return name


def distinct_id(student: str, name: str) -> str:
    """Add a hash of `name` to an id that another student may have too."""
    return f"{student}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}"


def without_ending(name: str) -> str:
    """Return `s2` for `s2.py` or `s2.ipynb.json`."""
    return _ENDING.sub("", name)


def flagged(upload: Upload, *flags: str) -> Upload:
    return dataclasses.replace(upload, flags=(*upload.flags, *flags))


def find_uploads(path: Path, graded: Container[str] = ()) -> list[Upload]:
    """Make an upload of each folder or file in `path`, sorted by id.

    Of two students with nearly the same id, the one who is already `graded` keeps it.
    """
    layout = "Give a folder with one folder or file for each student, named by id."
    try:
        entries = sorted(entry for entry in path.iterdir() if not is_litter(entry.name))
        by_name: dict[str, list[Path]] = {}
        for entry in entries:
            name = entry.name if entry.is_dir() else without_ending(entry.name)
            by_name.setdefault(unicodedata.normalize("NFC", name), []).append(entry)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. {layout}") from None
    if not entries:
        raise UserError(f"{path} holds no submissions. {layout}")

    uploads = []
    taken: set[str] = set()
    # Names that need no change go first, so that they never lose their id to one that does.
    for name in sorted(by_name, key=lambda name: (safe_id(name) != name, name not in graded, name)):
        student, flags = safe_id(name), []
        if student.casefold() in taken:
            flags.append(f"Another submission has nearly the same id, `{student}`.")
            student = distinct_id(student, name)
        taken.add(student.casefold())
        paths = by_name[name]
        if len(paths) > 1:
            names = ", ".join(f"`{entry.name}`" for entry in paths)
            flags.append(f"Read together as one student's work: {names}.")
        links = [entry for entry in paths if entry.is_symlink()]
        flags += [f"`{link.name}` is a link, and was not followed. Copy it in." for link in links]
        own = tuple(entry for entry in paths if entry not in links)
        uploads.append(Upload(student, own, flags=tuple(flags)))
    return sorted(uploads, key=lambda upload: upload.student)
