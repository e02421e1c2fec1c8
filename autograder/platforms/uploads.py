"""Finds the students in what an instructor points `grade` at."""

import contextlib
import dataclasses
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.feedback.reports.wording import some_of
from autograder.grading.folder import RunFolder
from autograder.platforms.attempts import last_attempt
from autograder.platforms.downloads import Download, ilias_class, recognise, unzipped_ilias
from autograder.platforms.owner import Attempt, Owner
from autograder.platforms.submitted import SourceNames, of_assignment, with_time
from autograder.platforms.unpack import UnpackedClass
from autograder.platforms.unrecognised import require_one_student_each
from autograder.submission.files import is_litter
from autograder.submission.folder import distinct_id, find_uploads, flagged, safe_id
from autograder.submission.timestamp import TIMESTAMP
from autograder.submission.work import Upload
from autograder.temporary import private_folder

NOBODY = "Its name gives no student of the LMS's download, so no LMS id goes with it."


@contextlib.contextmanager
def open_uploads(
    submissions: Path,
    out: Path,
    assignment: str | None = None,
    exercises: Sequence[Exercise] = (),
    only: Sequence[str] = (),
    timezone: str = "UTC",
) -> Iterator[list[Upload]]:
    """Find the class in a folder or a zip: an LMS's download, or one entry for each student.

    `out` is where the results go. `assignment` picks the right folder where each student has
    several, as in nbgrader's `submitted`. `exercises` tell one student's zip from a class's.
    `only` chooses some students by id. `timezone` is the course's, for a download's times.
    """
    if submissions.is_file() and submissions.suffix.lower() in (".py", ".ipynb"):
        if len(only) != 1:
            raise UserError(
                f"{submissions} is one student's file. Give the folder that holds it, or say "
                "whose it is with --student."
            )
        yield [
            _as_before(Upload(_graded_as(only[0], out) or safe_id(only[0]), (submissions,)), out)
        ]
        return
    if out.resolve().is_relative_to(submissions.resolve()):
        raise UserError(
            f"{out} is among the submissions, where it could be taken for a student's folder. "
            f"Give --out a folder outside {submissions}, and move any earlier results there."
        )
    with private_folder() as scratch:
        folder, unpacked = submissions, None
        if submissions.is_file():
            folder = scratch / "class"
            unpacked = UnpackedClass(submissions, folder, assignment, exercises)
        graded, zone = RunFolder(out).students(), ZoneInfo(timezone)
        finder = _Finder(scratch, assignment, SourceNames(exercises), graded, unpacked, zone)
        uploads = finder.find(folder, submissions.name if unpacked else "")
        if not uploads:
            raise UserError(f"{submissions} holds no submissions.")
        if not (only or any(upload.origin for upload in uploads)):
            require_one_student_each(uploads, submissions, exercises)
        uploads.sort(key=lambda upload: upload.student)
        chosen = [_named(id_, uploads, submissions, out) for id_ in dict.fromkeys(only)]
        chosen = list({upload.student: upload for upload in chosen}.values())
        yield [_as_before(upload, out, not only) for upload in chosen or uploads]


def _graded_as(id_: str, out: Path) -> str | None:
    """Find the graded student whom an id means, in any letter case or as the LMS's own."""
    folder = RunFolder(out)
    if id_ in (graded := folder.students()):
        return id_
    found = [student for student in graded if student.casefold() == id_.casefold()] or [
        result.student
        for result in filter(None, map(folder.result, graded))
        if result.origin.get("id") == id_
    ]
    return found[0] if len(found) == 1 else None


def _as_before(upload: Upload, out: Path, lms_only: bool = False) -> Upload:
    """Let work that came by another way, as by mail, keep its student's row and time."""
    earlier = None if upload.origin else RunFolder(out).result(upload.student)
    if earlier is None or (lms_only and not earlier.origin):
        return upload
    name, moment = upload.name or earlier.name, upload.submitted_at or earlier.submitted_at
    return dataclasses.replace(upload, name=name, submitted_at=moment, origin=earlier.origin)


def _named(id_: str, uploads: list[Upload], submissions: Path, out: Path) -> Upload:
    """Find a student by the id in our results, in any letter case, or by the LMS's own."""
    found = [upload for upload in uploads if upload.student == id_] or [
        upload
        for upload in uploads
        if id_.casefold() in (upload.student.casefold(), upload.origin.get("id"))
    ]
    if len(found) != 1:
        ids = some_of([upload.student for upload in uploads], 10)
        raise UserError(
            f"--student: `{id_}` is not one student in {submissions}. It holds: {ids}. If it is "
            f"their own zip or folder, name it `{id_}`, and give a folder that holds it."
        )
    [upload] = found
    student = None if upload.origin else _graded_as(upload.student, out)
    if student is None or any(other.student == student for other in uploads):
        return upload
    return dataclasses.replace(upload, student=student)


@dataclasses.dataclass
class _Finder:
    scratch: Path
    assignment: str | None
    sources: SourceNames
    graded: list[str]  # the ids that an earlier run gave out
    unpacked: UnpackedClass | None
    zone: ZoneInfo

    def find(self, folder: Path, zip_name: str) -> list[Upload]:
        download = self._download(folder, zip_name) or Download(folder)
        people: dict[tuple[str, str], dict[Attempt, dict[Path, Owner]]] = {}
        for path, owner in download.owners:
            attempts = people.setdefault((owner.id, owner.name), {})
            attempts.setdefault(owner.attempt, {})[path] = owner
        found = []
        for at, person in enumerate(sorted(people)):
            tried = {
                attempt: self._lms_upload(download, entries, self.scratch / f"{at}-{number}")
                for number, (attempt, entries) in enumerate(people[person].items())
            }
            found.append(last_attempt(tried, self.zone))
        owned = {*download.no_students, *(download.entry(path) for path, _ in download.owners)}
        for upload in self._plain_uploads(download.folder, owned):
            found.append(flagged(upload, NOBODY) if download.owners else upload)
        uploads: dict[str, Upload] = {}
        for upload in found:
            if (key := upload.student.casefold()) in uploads:
                flag = f"The id {upload.student} is repeated, under another name."
                uploads[key] = flagged(uploads[key], flag)
                student = distinct_id(upload.student, upload.name or "")
                upload = flagged(dataclasses.replace(upload, student=student), flag)
            uploads[upload.student.casefold()] = upload
        return list(uploads.values())

    def _download(self, folder: Path, zip_name: str) -> Download | None:
        if self.unpacked and self.unpacked.is_ilias:
            return ilias_class(folder)
        return recognise(folder, zip_name) or (None if self.unpacked else unzipped_ilias(folder))

    def _lms_upload(self, download: Download, entries: dict[Path, Owner], own: Path) -> Upload:
        """Join the entries of one attempt. Its loose files go into the new folder `own`."""
        paths, flags, details = [], list[str](), dict[str, str]()
        own.mkdir()
        for at, (path, owner) in enumerate(entries.items()):
            details |= owner.details
            flags += owner.flags
            if path.is_symlink():
                flags.append(f"`{path.name}` is a link, and was not followed. Copy it in.")
            elif path.is_dir():
                paths.append(path)
            elif path.is_file() and owner.file is not None:
                # A file gets back the student's own name for it, so that it can be imported.
                names = [owner.file] * bool(owner.file.strip("."))
                names += [path.name, f"{at}-{path.name}"]
                target = next((own / n for n in names if not (own / n).exists()), own / names[-1])
                target.parent.mkdir(exist_ok=True)
                place = shutil.move if self.unpacked and "team" not in details else shutil.copyfile
                place(path, target)
        upload = Upload(
            student=safe_id(owner.login or f"{owner.platform}-{owner.id or owner.name}"),
            paths=(*paths, own),
            name=owner.name or None,
            origin={"platform": owner.platform, "id": owner.id, "name": owner.name, **details},
            flags=tuple(dict.fromkeys(flags)),
        )
        return self._with_zip_trouble(upload, list(dict.fromkeys(map(download.entry, entries))))

    def _plain_uploads(self, folder: Path, owned: set[str]) -> Iterator[Upload]:
        """Yield the students of the entries that no LMS has named."""
        if (owned or self.unpacked) and all(
            entry.name in owned or is_litter(entry.name) for entry in folder.iterdir()
        ):
            return
        stamped = {stamp.parent.name for stamp in folder.glob(f"*/*/{TIMESTAMP}")}
        for upload in find_uploads(folder, self.graded):
            paths = tuple(path for path in upload.paths if path.name not in owned)
            if paths or not upload.paths:
                own = of_assignment(paths, self.assignment, stamped | self.sources.found_in(paths))
                if own is not None:
                    upload = with_time(dataclasses.replace(upload, paths=own), self.assignment)
                    yield self._with_zip_trouble(upload, [path.name for path in paths])

    def _with_zip_trouble(self, upload: Upload, entries: list[str]) -> Upload:
        if self.unpacked is None:
            return upload
        flags = [text for entry in entries for text in self.unpacked.flags[entry]]
        if damaged := [text for entry in entries for text in self.unpacked.damaged[entry]]:
            # A path that cannot be read withholds the grade, where a missing file would score 0.
            upload = dataclasses.replace(upload, paths=(self.scratch / "damaged in the download",))
            flags += [*damaged[:5], "Download the class again."]
        return flagged(upload, *flags)
