"""Finds the students in what an instructor points `grade` at."""

import contextlib
import dataclasses
import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.typed import read_moment
from autograder.platforms.canvas import names as canvas
from autograder.platforms.moodle import names as moodle
from autograder.platforms.owner import Owner
from autograder.platforms.unpack import Unpacked, unpack
from autograder.submission.files import is_litter
from autograder.submission.folder import find_uploads, safe_id
from autograder.submission.work import Upload

NOBODY = "Its name gives no student of the LMS's download, so no LMS id goes with it."


@contextlib.contextmanager
def open_uploads(
    submissions: Path, out: Path, assignment: str | None = None
) -> Iterator[list[Upload]]:
    """The class in a folder or a zip: Moodle's, Canvas's, or one folder or file per student.

    `out` is the run's folder, which is no student even if it lies among them. `assignment` picks
    the right folder where each student has several, as in nbgrader's `submitted`.
    """
    if out.resolve() == submissions.resolve():
        raise UserError(f"{out} holds the submissions. Give another folder for the results.")
    if submissions.is_file() and submissions.suffix.lower() in (".py", ".ipynb"):
        raise UserError(f"{submissions} is one student's file. Give the folder that holds it.")
    with tempfile.TemporaryDirectory(prefix="autograder-class-") as scratch:
        finder = _Finder(Path(scratch), out.resolve(), assignment)
        uploads = finder.in_zip(submissions) if submissions.is_file() else finder.find(submissions)
        if not uploads:
            raise UserError(f"{submissions} holds no submissions.")
        yield sorted(uploads, key=lambda upload: upload.student)


class _Finder:
    def __init__(self, scratch: Path, out: Path, assignment: str | None) -> None:
        self._scratch = scratch
        self._out = out
        self._assignment = assignment
        self._zip: Unpacked | None = None
        self._zip_name = ""

    def in_zip(self, path: Path) -> list[Upload]:
        folder = self._scratch / "class"
        folder.mkdir()
        self._zip, self._zip_name = unpack(path, folder), path.name
        for name in (*self._zip.skipped, *self._zip.damaged):
            if not (folder / name).exists():
                (folder / name).touch()  # so that its owner is still found, and flagged
        return self.find(folder) if any(folder.iterdir()) else []

    def find(self, folder: Path) -> list[Upload]:
        folder, owners = self._lms_download(folder) or (folder, {})
        grouped: dict[tuple[str, str], dict[Path, Owner]] = {}
        for name, owner in owners.items():
            grouped.setdefault((owner.id, owner.name), {})[folder / name] = owner
        uploads: dict[str, Upload] = {}
        for (id_, name), entries in sorted(grouped.items()):
            upload = self._lms_upload(entries, self._scratch / str(len(uploads)))
            if upload.student.casefold() in uploads:
                flag = f"The LMS's id {id_} is repeated, under another name."
                first = uploads[upload.student.casefold()]
                uploads[upload.student.casefold()] = _flagged(first, flag)
                upload = _flagged(_renamed(upload, name), flag)
            uploads[upload.student.casefold()] = upload
        for upload in self._others(folder, set(owners)):
            if upload.student.casefold() in uploads:
                upload = _renamed(upload, "")
            uploads[upload.student.casefold()] = _flagged(upload, NOBODY) if owners else upload
        return list(uploads.values())

    def _lms_download(self, folder: Path) -> tuple[Path, dict[str, Owner]] | None:
        """Also inside the folders that unzipping put around it."""
        if not folder.is_dir():
            return None
        everything = sorted(entry for entry in folder.iterdir() if not self._is_run(entry))
        entries = [entry for entry in everything if not is_litter(entry.name)]
        files = [entry.name for entry in entries if not entry.is_dir()]
        owners = moodle.owners([e.name for e in everything if not e.name.startswith("._")])
        if not owners and 2 * len(files) >= len(entries):
            owners = canvas.owners(files, self._zip_name or folder.name)
        if owners:
            return folder, owners
        if len(entries) == 1 and not entries[0].is_symlink():
            return self._lms_download(entries[0])
        return None

    def _is_run(self, entry: Path) -> bool:
        if not self._out.is_relative_to(entry.resolve()):
            return False
        if self._out != entry.resolve() and any([*entry.glob("*.py"), *entry.glob("*.ipynb")]):
            raise UserError(f"{self._out} lies in a student's folder. Give another for --out.")
        return True

    def _lms_upload(self, entries: dict[Path, Owner], own: Path) -> Upload:
        paths, flags, details = [], [], dict[str, str]()
        own.mkdir()
        for path, owner in entries.items():
            details |= owner.details
            if path.is_symlink():
                flags.append(f"`{path.name}` is a link, and was not followed. Copy it in.")
            elif path.is_dir():
                paths.append(path)
            elif path.is_file():
                # Under the student's own name, so that their files can import each other.
                target = own / (owner.file if owner.file.strip(".") else path.name)
                place = shutil.move if self._zip else shutil.copyfile
                place(path, own / path.name if target.exists() else target)
        origin = {"platform": owner.platform, "id": owner.id, "name": owner.name, **details}
        upload = Upload(
            student=safe_id(f"{owner.platform}-{owner.id or owner.name}"),
            paths=(*paths, own),
            name=owner.name or None,
            origin=origin,
            flags=tuple(flags),
        )
        return self._with_trouble(upload, [path.name for path in entries])

    def _others(self, folder: Path, owned: set[str]) -> Iterator[Upload]:
        if owned and all(e.name in owned or is_litter(e.name) for e in folder.iterdir()):
            return
        for upload in find_uploads(folder):
            paths = tuple(p for p in upload.paths if p.name not in owned and not self._is_run(p))
            if paths or not upload.paths:
                upload = _with_timestamp(dataclasses.replace(upload, paths=paths), self._assignment)
                yield self._with_trouble(upload, [path.name for path in paths])

    def _with_trouble(self, upload: Upload, names: list[str]) -> Upload:
        if self._zip is None:
            return upload
        skipped = [text for name in names for text in self._zip.skipped.get(name, [])]
        damaged = [text for name in names for text in self._zip.damaged.get(name, [])][:5]
        if damaged:
            # A path that cannot be read withholds the grade, where a missing file would score 0.
            lost = self._scratch / "damaged in the download"
            upload = dataclasses.replace(upload, paths=(lost,))
            damaged.append("Download the class again.")
        return _flagged(upload, *skipped, *damaged)


def _flagged(upload: Upload, *flags: str) -> Upload:
    return dataclasses.replace(upload, flags=(*upload.flags, *flags))


def _renamed(upload: Upload, name: str) -> Upload:
    suffix = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return dataclasses.replace(upload, student=f"{upload.student}-{suffix}")


def _with_timestamp(upload: Upload, assignment: str | None) -> Upload:
    """nbgrader's timestamp.txt. An LMS's download is never asked: a student could put one in."""
    if len(upload.paths) != 1 or not (folder := upload.paths[0]).is_dir():
        return upload
    own = folder / "timestamp.txt"
    stamps = [own] if own.is_file() else sorted(folder.glob("*/timestamp.txt"))
    stamps = [s for s in stamps if s.is_file() and not s.is_symlink() and not s.parent.is_symlink()]
    if chosen := [stamp for stamp in stamps if stamp != own and stamp.parent.name == assignment]:
        stamps, upload = chosen, dataclasses.replace(upload, paths=(chosen[0].parent,))
    if len(stamps) != 1:
        several = "There are several timestamp.txt files, so the time is unknown."
        return _flagged(upload, several) if stamps else upload
    with stamps[0].open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(200).strip()
    try:
        moment = read_moment(text)
    except ValueError as error:
        return _flagged(upload, f"timestamp.txt gives no time: {error}.")
    return dataclasses.replace(upload, submitted_at=moment.replace(tzinfo=moment.tzinfo or UTC))
