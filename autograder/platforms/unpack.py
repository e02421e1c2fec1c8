"""Unpacks a class's zip. What is wrong with one student's entries costs no one else."""

import contextlib
import hashlib
import re
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import UserError
from autograder.submission import limits
from autograder.submission.archive import Refused, is_link, open_zip, read_member
from autograder.submission.files import is_litter

# docs/moodle.md states these. An entry is a folder or a file at the top of the class.
ENTRY_BYTES = 256 * limits.MB
ENTRY_FILES = 20_000
CLASS_BYTES = 20_000 * limits.MB
_NAME_BYTES = 240
_MAY_HOLD_ANSWERS = re.compile(r"\.(py|txt|json|zip)$|\.ipynb|^[^.]*$", re.IGNORECASE)
_UTF8_NAMES = 0x800

Parts = tuple[str, ...]


@dataclass
class Unpacked:
    """What went wrong, by the name of the entry at the top of the class."""

    skipped: dict[str, list[str]] = field(default_factory=dict)
    damaged: dict[str, list[str]] = field(default_factory=dict)  # no fault of the student's


def unpack(path: Path, into: Path) -> Unpacked:
    """Files that cannot hold answers are left empty: only their names are ever used."""
    with path.open("rb") as stream:
        try:
            archive = open_zip(stream)
        except Refused as reason:
            raise UserError(
                f"{path} {reason}. Give the LMS's zip as it was downloaded, or a folder with one "
                "folder or file for each student."
            ) from None
        members = [(_parts(info), info) for info in archive.infolist()]
        members = [(p, info) for p, info in members if p and not any(map(_ignored, p))]
        depth = _enclosing_folders([p for p, info in members if _is_file(info) and ".." not in p])
        unpacker = _Unpacker(archive, into)
        # Shallow and small files first, so that a limit costs the least likely answers.
        for parts, info in sorted(members, key=lambda m: (len(m[0]), m[1].file_size, m[0])):
            if inside := parts if parts[0] == ".." else parts[depth:]:
                unpacker.add(inside, info)
    return unpacker.report


def _ignored(part: str) -> bool:
    return part != ".." and is_litter(part) and "_assignsubmission_" not in part


def _is_file(info: zipfile.ZipInfo) -> bool:
    return not info.filename.endswith(("/", "\\"))


def _parts(info: zipfile.ZipInfo) -> Parts:
    name = info.filename
    if not info.flag_bits & _UTF8_NAMES:
        with contextlib.suppress(UnicodeError):  # Canvas and macOS write UTF-8 without saying so
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return tuple(_fit(part) for part in name.split("/") if part not in ("", "."))


def _fit(part: str) -> str:
    """Short enough for a file system, keeping the owner at its start and the type at its end."""
    part = part.replace(":", "_")
    if len(encoded := part.encode(errors="replace")) <= _NAME_BYTES:
        return part
    start, end = (piece.decode(errors="ignore") for piece in (encoded[:180], encoded[-45:]))
    return f"{start}-{hashlib.sha256(encoded).hexdigest()[:8]}{end}"


def _enclosing_folders(files: list[Parts]) -> int:
    """How many folders wrap the class: one, or all those around Moodle's own."""
    depth = 0
    while files and all(len(p) > depth + 1 and p[depth] == files[0][depth] for p in files):
        if "_assignsubmission_" in files[0][depth]:
            break
        depth += 1
    if any("_assignsubmission_" in parts[depth] for parts in files):
        return depth
    return min(depth, int(len(files) > 1 or any(len(parts) > 2 for parts in files)))


class _Unpacker:
    def __init__(self, archive: zipfile.ZipFile, into: Path) -> None:
        self.report = Unpacked()
        self._archive = archive
        self._into = into
        self._bytes: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        self._class_bytes = 0

    def add(self, parts: Parts, info: zipfile.ZipInfo) -> None:
        top = parts[0] if parts[0] != ".." else "outside the zip"
        shown = f"`{'/'.join(parts)[-200:]}`"
        self._files[top] += 1
        wanted = _is_file(info) and _MAY_HOLD_ANSWERS.search(parts[-1]) is not None
        if reason := self._reason_to_skip(top, parts, info, info.file_size if wanted else 0):
            reasons = self.report.skipped.setdefault(top, [])
            if len(reasons) < 5:
                reasons.append(f"{shown} {reason}, and was not unpacked.")
            return
        try:
            data = read_member(self._archive, info, info.file_size + 1) if wanted else b""
        except Refused as damage:
            self.report.damaged.setdefault(top, []).append(f"{shown} {damage}.")
            return
        self._bytes[top] += len(data)
        self._class_bytes += len(data)
        if self._class_bytes > CLASS_BYTES:
            raise UserError(
                f"The zip holds over {CLASS_BYTES // limits.MB:,} MB of code. "
                "Unpack it yourself, and give the folder."
            )
        try:
            self._write(self._into.joinpath(*parts), data if _is_file(info) else None)
        except (FileExistsError, NotADirectoryError):
            self.report.skipped.setdefault(top, []).append(f"{shown} is both a file and a folder.")

    def _reason_to_skip(self, top: str, parts: Parts, info: zipfile.ZipInfo, size: int) -> str:
        if ".." in parts:
            return "points outside its folder"
        if is_link(info):
            return "is a link"
        if len(parts) > limits.FOLDER_DEPTH + 2 or len("/".join(parts).encode()) > 2000:
            return "is nested too deep"
        if self._files[top] > ENTRY_FILES:
            return f"is past the limit of {ENTRY_FILES:,} files"
        if self._bytes[top] + size > ENTRY_BYTES:
            return f"is past the limit of {ENTRY_BYTES // limits.MB} MB"
        return ""

    def _write(self, target: Path, data: bytes | None) -> None:
        if data is None:
            target.mkdir(parents=True, exist_ok=True)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():  # a zip can hold one name twice
            copy = f"-{self._files.total()}"
            target = target.with_name(target.stem + copy + target.suffix)
        target.write_bytes(data)
