"""Unpacks a class's zip. What is wrong with one student's entries costs no one else."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.platforms import brightspace, ilias
from autograder.submission import limits
from autograder.submission.archive import Member, Refused, zip_members
from autograder.submission.files import enclosing_folders, is_litter
from autograder.submission.folder import without_ending

# docs/moodle.md states these. An entry is a folder or a file at the top of the class.
ENTRY_BYTES = 256 * limits.MB
ENTRY_FILES = 20_000
CLASS_BYTES = 20_000 * limits.MB
_NAME_BYTES = 240
_MAY_HOLD_ANSWERS = re.compile(r"\.(py|txt|json|zip|sec)$|\.ipynb|^[^.]*$", re.IGNORECASE)
_MOODLE = "_assignsubmission_"


class UnpackedClass:
    """A class's zip, unpacked into `folder`, and what went wrong with each of its entries.

    Files that cannot hold answers are left empty, because only their names are ever used.
    """

    def __init__(
        self, path: Path, folder: Path, assignment: str | None, exercises: Sequence[Exercise]
    ) -> None:
        self.flags: dict[str, list[str]] = defaultdict(list)
        self.damaged: dict[str, list[str]] = defaultdict(list)  # no fault of the student's
        self._folder = folder
        self._exercises = exercises
        ids = (assignment, *(exercise.id for exercise in exercises))
        self._handout_names = {id_.casefold() for id_ in ids if id_}
        # An LMS puts its own words before a file's name, so only the ending is certain.
        collected = (name for exercise in exercises for name in exercise.collects)
        self._collected_endings = tuple(Path(name).suffix.casefold() for name in collected)
        self._bytes: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        self._class_bytes = 0
        folder.mkdir()
        with path.open("rb") as stream:
            try:
                members = zip_members(stream, assume_utf8=True)
            except Refused as reason:
                raise UserError(
                    f"{path} {reason}. Give the LMS's zip as it was downloaded, or a folder with "
                    "one folder or file for each student."
                ) from None
            members = [m for m in members if m.parts and not any(map(_ignored, m.parts))]
            files = [m for m in members if not m.is_folder and ".." not in m.parts]
            depth = self._depth(files)
            # ILIAS's students become the entries, so that each has their own limits and damage.
            below = ilias.class_folder(file.parts[depth:] for file in files)
            self.is_ilias = bool(below) and not any(map(_is_lms_entry, below))
            if self.is_ilias:
                members = [m for m in members if m.parts[depth : depth + len(below)] == below]
                depth += len(below)
                members = [m for m in members if not m.is_folder or m.parts[depth + 1 :]]
            # Shallow and small files go first, so that a limit costs the least likely answers.
            for member in sorted(members, key=lambda m: (len(m.parts), m.size, m.parts)):
                parts = member.parts if member.parts[0] == ".." else member.parts[depth:]
                if parts:
                    self._add(tuple(map(_fit, parts)), member)
        for entry in filter(self._is_from_handout, self._files):
            self.flags[entry].append(
                f"`{entry}` has the name of a file in the handout, so it may be no student. To "
                "grade one student's files, put them in a folder and give the folder above it."
            )
        for entry in (*self.flags, *self.damaged):
            if not (folder / entry).exists():
                (folder / entry).touch()  # so that its owner is still found, and flagged

    def _depth(self, files: Sequence[Member]) -> int:
        """Count the folders that wrap the class: none, one, or all those around an LMS's own."""
        wrappers = enclosing_folders(file.parts for file in files)
        for depth in range(wrappers + 1):
            if any(_is_lms_entry(file.parts[depth]) for file in files):
                return depth
        return 1 if wrappers and not self._is_one_student(files) else 0

    def _is_one_student(self, files: Sequence[Member]) -> bool:
        """Whether the one folder that holds all `files` is a student's, and not the class's.

        It is if it holds a single file, or if all its answers are under the handout's names.
        """
        if len(files) == 1 and len(files[0].parts) == 2:
            return True
        others = [file for file in files if not self._is_from_handout(file.parts[1])]
        return len(others) < len(files) and not any(map(self._may_answer, others))

    def _is_from_handout(self, name: str) -> bool:
        return without_ending(name).casefold() in self._handout_names

    def _may_answer(self, file: Member) -> bool:
        """Whether a file defines a part of the assignment, or cannot be shown not to."""
        if not _MAY_HOLD_ANSWERS.search(file.parts[-1]):
            return False
        if file.parts[-1].lower().endswith(".zip") or not self._exercises:
            return True
        parts = "|".join(re.escape(part) for each in self._exercises for part in each.points)
        definition = rf"(def|class) +({parts})\b|({parts}) *=".encode()
        try:
            return re.search(definition, file.read(limits.FILE_BYTES)) is not None
        except Refused:
            return True

    def _add(self, parts: tuple[str, ...], member: Member) -> None:
        entry = parts[0] if parts[0] != ".." else "outside the zip"
        shown = f"`{'/'.join(parts)[-200:]}`"
        self._files[entry] += 1
        is_collected = parts[-1].casefold().endswith(self._collected_endings)
        wanted = not member.is_folder and bool(is_collected or _MAY_HOLD_ANSWERS.search(parts[-1]))
        if reason := self._reason_to_skip(entry, parts, member, member.size if wanted else 0):
            if len(self.flags[entry]) < 5:
                self.flags[entry].append(f"{shown} {reason}, and was not unpacked.")
            return
        try:
            data = member.read(member.size + 1) if wanted else b""
        except Refused as damage:
            self.damaged[entry].append(f"{shown} {damage}.")
            data = b""  # so that its owner is still found
        self._bytes[entry] += len(data)
        self._class_bytes += len(data)
        if self._class_bytes > CLASS_BYTES:
            raise UserError(
                f"The zip holds over {CLASS_BYTES // limits.MB:,} MB of code. "
                "Unpack it yourself, and give the folder."
            )
        target = self._folder.joinpath(*parts)
        try:
            (target if member.is_folder else target.parent).mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            self.flags[entry].append(f"{shown} is both a file and a folder.")
            return
        if not member.is_folder:
            if target.exists():  # a zip can hold one name twice
                target = target.with_stem(f"{target.stem}-{self._files.total()}")
            target.write_bytes(data)

    def _reason_to_skip(self, entry: str, parts: tuple[str, ...], member: Member, size: int) -> str:
        if ".." in parts:
            return "points outside its folder"
        if member.is_link:
            return "is a link"
        if len(parts) > limits.FOLDER_DEPTH + 2 or len("/".join(parts).encode()) > 2000:
            return "is nested too deep"
        if self._files[entry] > ENTRY_FILES:
            return f"is past the limit of {ENTRY_FILES:,} files"
        if self._bytes[entry] + size > ENTRY_BYTES:
            return f"is past the limit of {ENTRY_BYTES // limits.MB} MB"
        return ""


def _is_lms_entry(name: str) -> bool:
    return _MOODLE in name or brightspace.ENTRY.fullmatch(name) is not None


def _ignored(part: str) -> bool:
    return part != ".." and is_litter(part) and _MOODLE not in part


def _fit(part: str) -> str:
    """Shorten a name for the file system. Its start names the owner and its end the type."""
    part = part.replace(":", "_")
    if len(encoded := part.encode(errors="replace")) <= _NAME_BYTES:
        return part
    start, end = (piece.decode(errors="ignore") for piece in (encoded[:180], encoded[-45:]))
    return f"{start}-{hashlib.sha256(encoded).hexdigest()[:8]}{end}"
