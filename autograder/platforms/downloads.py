"""Tells which LMS a folder was downloaded from, and whose each of its entries is."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import UserError
from autograder.feedback.reports.wording import some_of
from autograder.platforms import blackboard, brightspace, ilias
from autograder.platforms.canvas import names as canvas
from autograder.platforms.moodle import names as moodle
from autograder.platforms.owner import Owner
from autograder.submission.files import is_litter


@dataclass(frozen=True)
class Download:
    folder: Path  # the one that holds the students' entries
    owners: list[tuple[Path, Owner]] = field(default_factory=list)
    no_students: tuple[str, ...] = ()  # entries that the LMS added, or left empty

    def entry(self, path: Path) -> str:
        """Name the entry at the top of the folder that a path is in."""
        return path.relative_to(self.folder).parts[0]


def recognise(folder: Path, zip_name: str) -> Download | None:
    """Find an LMS's entries, also inside the folders that unzipping put around them."""
    if not folder.is_dir():
        return None
    entries = _entries(folder)
    # The strictest layouts go first, so that no student's own file name can decide for the class.
    if owners := brightspace.owners(entries):
        return _of_one_assignment(Download(folder, owners, (brightspace.INDEX,)))
    if owners := blackboard.owners(entries):
        return _of_one_assignment(Download(folder, owners))
    named = moodle.owners([e.name for e in sorted(folder.iterdir()) if not e.name.startswith("._")])
    files = [entry.name for entry in entries if not entry.is_dir()]
    if not named and 2 * len(files) >= len(entries):
        named = canvas.owners(files, zip_name or folder.name)
    if named:
        return Download(folder, [(folder / name, owner) for name, owner in named.items()])
    if len(entries) == 1 and not entries[0].is_symlink():
        return recognise(entries[0], zip_name)
    return None


def unzipped_ilias(folder: Path) -> Download | None:
    """Find ILIAS's class below a folder. It has at most the folder of peer feedback beside it."""
    if not folder.is_dir() or sum(entry.is_dir() for entry in _entries(folder)) > 2:
        return None
    files = (path.relative_to(folder).parts for path in folder.rglob("*") if not path.is_dir())
    below = ilias.class_folder(parts for parts in files if not any(map(is_litter, parts)))
    return ilias_class(folder.joinpath(*below)) if below else None


def ilias_class(folder: Path) -> Download:
    entries = _entries(folder)
    empty = (e.name for e in entries if e.is_dir() and all(p.is_dir() for p in e.rglob("*")))
    return Download(folder, ilias.owners(entries), tuple(empty))


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_litter(entry.name))


def _of_one_assignment(download: Download) -> Download:
    """Refuse a mix of assignments, where work for one would pass for an attempt at another."""
    found = sorted({f"`{owner.details['assignment']}`" for _, owner in download.owners})
    if len(found) > 1:
        raise UserError(
            f"The download holds work for several assignments: {some_of(found, 5)}. Give each "
            "download a folder of its own."
        )
    return download
