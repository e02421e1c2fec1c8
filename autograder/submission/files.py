"""Reads the files of one hand-in that may hold answers. Nothing is parsed here."""

import errno
import hashlib
import io
import os
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from autograder.course.errors import GraderFault
from autograder.course.result import WorkHashes
from autograder.submission import limits
from autograder.submission.archive import Refused, zip_members
from autograder.submission.work import Files

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "$recycle.bin", "icon\r"}
_LIBRARIES = {"site-packages", "dist-packages", "node_modules"}
_PYTHON = re.compile(r"\.py(\.txt)?$", re.IGNORECASE)
_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_MAYBE_NOTEBOOK = re.compile(r"(\.json|\.txt|\.[ix]pynb[^/]*|(^|/)[^./]+)$", re.IGNORECASE)
NOTEBOOK_START = re.compile(rb'[^{\w]*\{.*"(cells|nbformat|worksheets)"\s*:', re.DOTALL)
_COPY_NUMBER = re.compile(r"( ?\(\d{1,9}\)|-\d{1,9})(?=\.\w+$)")  # as a browser or Canvas adds it
_SET_ASIDE = re.compile(
    r"(?<![a-z])(old|backup|bak|copy|draft|scratch|tests?|te?mp|starter|checkpoint|untitled)(?![a-z])"
)
_MAX_PROBLEMS = 10

Parts = tuple[str, ...]
Contents = dict[Parts, bytes]
_Tree = dict[str, "_Tree"]


class File(NamedTuple):
    """A file on disk or in a zip, not yet read."""

    parts: Parts
    size: int
    read: Callable[[int], bytes]  # at most so many bytes
    path: Path | None = None  # None inside a zip


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def is_python(name: str) -> bool:
    """Whether a file that `read_files` kept is Python source. All others are notebooks."""
    return _PYTHON.search(name) is not None


def is_set_aside(path: str) -> bool:
    """Say whether a path has a word such as `old` or `backup`."""
    return _SET_ASIDE.search(path.lower()) is not None


def is_copy(path: str) -> bool:
    """Say whether a path is that of a backup, or of a numbered copy."""
    return is_set_aside(path) or copy_number(path) > 0


def read_files(
    paths: Sequence[Path],
    open_zips: bool = True,
    packages: Container[Path] = (),
    collects: Iterable[str] = (),
) -> Files:
    """Read the code in these files, folders and zips, and the files whose names `collects` has.

    Without `open_zips`, a zip inside a folder is passed over. In a student's own folder, such a
    zip is what an earlier `submit` packed. The folders among `packages` keep their names.
    """
    return Reader(open_zips, collects).files(paths, packages)


def enclosing_folders(paths: Iterable[Parts]) -> int:
    """Count the folders that all these files lie in."""
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def _receipt(contents: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in contents.items():
        digest.update(f"{name}\0{len(data)}\0".encode())
        digest.update(data)
    return digest.hexdigest()


def _nothing_usable(others: list[str]) -> str:
    if not others:
        return "The submission is empty: it holds no notebook and no .py file."
    names = ", ".join(f"`{name}`" for name in others[:3]) + (" and more" if others[3:] else "")
    return (
        f"The submission holds only {names}, which cannot be run. Hand in the notebook (.ipynb) "
        "or the .py files themselves, loose or in a .zip, not an export such as PDF or HTML."
    )


def _clean(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not name.isprintable():
        name = "".join(c if c.isprintable() else "_" for c in name)
    return re.sub(r"[\\:]", "_", name)


def copy_number(name: str) -> int:
    return int(number[1].strip(" ()-")) if (number := _COPY_NUMBER.search(name)) else 0


def without_copy_number(name: str) -> str:
    return _COPY_NUMBER.sub("", name)


def _age(parts: Parts) -> tuple[bool, int, int]:
    """Rank a file by its path, so that a backup or an earlier copy sorts after the others."""
    return is_set_aside("/".join(parts)), len(parts), -copy_number(parts[-1])


def _merge(found: Contents, more: Contents, folder: Parts, source: str) -> None:
    """Add `more` in `folder`; where it would replace other work, in a subfolder of its own."""
    at, copy = folder, 1
    while any(found.get(at + parts, data) != data for parts, data in more.items()):
        at = (*folder, (source.lstrip(".") or "other") + (f"-{copy}" if copy > 1 else ""))
        copy += 1
    found.update((at + parts, data) for parts, data in more.items())


def _holds_no_answers(name: str, inside: Container[str], beside: Container[str]) -> bool:
    """Whether a folder is a virtual environment, a copy of the engine or the handout's course."""
    return (
        name in _LIBRARIES
        or "pyvenv.cfg" in inside
        or "conda-meta" in inside
        or (name in ("exercises", "autograder") and "course.yaml" in beside)
        or (name == "autograder" and "__init__.py" in inside)
    )


def _read_path(path: Path, size: int) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)


class Reader:
    """Reads within the limits. Shallow files go first, so a limit costs the least likely ones."""

    def __init__(self, open_zips: bool, collects: Iterable[str]) -> None:
        self._collects = {name.casefold(): name for name in collects}
        self.collected: dict[str, bytes] = {}
        self._open_zips = open_zips
        self.problems: list[str] = []
        self.others: list[str] = []
        self._copies: dict[str, list[tuple[tuple[int, ...], str]]] = {}  # each one's rank and path
        self._listing: list[str] = []
        self._bytes = self._files = self._entries = self._peeks = 0

    def files(self, paths: Sequence[Path], packages: Container[Path] = ()) -> Files:
        found: Contents = {}
        try:
            for path in paths:
                name = _clean(path.name)
                _merge(
                    found, self._read(path), (name,) * (path in packages and path.is_dir()), name
                )
        except OSError as error:
            where = error.filename or ", ".join(map(str, paths))
            raise GraderFault(f"{where} could not be read: {error.strerror}.") from error
        # Without the enclosing folders, the same work has the same names however it was packed.
        shared = 0 if packages else enclosing_folders(found)
        contents = {"/".join(parts[shared:]): found[parts] for parts in sorted(found)}
        if not (contents or self.collected or self.problems):
            self.problems.append(_nothing_usable(self.others))
        collected = dict(sorted(self.collected.items()))
        hashes = WorkHashes(
            code=_receipt(contents),
            collected={n: _receipt({n: collected.get(n, b"")}) for n in self._collects.values()},
            listing=_receipt({"": repr(sorted(self._listing)).encode()}),
        )
        receipt = _receipt(contents | collected) if collected else hashes.code
        copies = {
            name: [*dict.fromkeys(path for _, path in sorted(own))]
            for name, own in self._copies.items()
        }
        return Files(contents, receipt, tuple(self.problems), collected, hashes, copies)

    def _read(self, path: Path) -> Contents:
        if path.is_dir():
            return self._collect(self._walk(path), 0)
        if not path.is_symlink():
            path.stat()  # a path that has gone is our fault, not an empty submission
        return self._collect(self._file(path, (_clean(path.name),), path.parent), 0)

    def _refuse(self, parts: Parts, reason: object) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(f"`{'/'.join(parts)[-200:]}` {reason}.")

    def _too_many(self, count: int, parts: Parts) -> bool:
        self._entries += count
        if self._entries > limits.ENTRIES:
            self._refuse(parts or (".",), f"is past the limit of {limits.ENTRIES:,} entries")
        return self._entries > limits.ENTRIES

    def _file(self, path: Path, parts: Parts, root: Path) -> Iterator[File]:
        if path.is_symlink():
            path = Path(os.path.realpath(path))
            if not path.is_relative_to(os.path.realpath(root)):
                reason = "is a link that points outside the submission, and was not followed"
                self._refuse(parts, reason)
                return
        if path.is_file():  # never a pipe or a device, which could block
            yield File(parts, path.stat().st_size, partial(_read_path, path), path)

    def _walk(self, root: Path) -> Iterator[File]:
        folders: deque[tuple[Path, Parts, set[str]]] = deque([(root, (), set())])
        while folders:
            folder, parts, beside = folders.popleft()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
                names = set(entries)
                if parts and _holds_no_answers(parts[-1], names, beside):
                    continue
                if len(parts) > limits.FOLDER_DEPTH:
                    self._refuse(parts, f"is nested over {limits.FOLDER_DEPTH} folders deep")
                    continue
                if self._too_many(len(names), parts):
                    return
                for name in sorted(name for name in names if not is_litter(name)):
                    inner = (*parts, _clean(name))
                    if entries[name].is_dir(follow_symlinks=False):
                        folders.append((folder / name, inner, names))
                    elif self._open_zips or not name.lower().endswith(".zip"):
                        yield from self._file(folder / name, inner, root)
            except OSError as error:
                if error.errno != errno.ENAMETOOLONG:
                    raise
                self._refuse(parts, "holds a path that is too long")

    def _members(self, stream: IO[bytes], name: Parts) -> Iterator[File]:
        """Yield the files of a zip, as `_walk` does for a folder."""
        listed = zip_members(stream)
        if self._too_many(len(listed), name):
            return
        members = {}
        tree: _Tree = {}
        for member in listed:
            parts = tuple(map(_clean, member.parts))
            if ".." in parts or re.match(r"/.|[A-Za-z]:", member.name):
                self._refuse((_clean(member.name),), "points outside its zip, and was not read")
            elif len(parts) > limits.FOLDER_DEPTH + 1:
                self._refuse(parts, f"is nested over {limits.FOLDER_DEPTH} folders deep")
            elif parts and not member.is_folder:
                members[parts] = member
                level = tree
                for part in parts:
                    level = level.setdefault(part, {})
        for parts in sorted(members, key=lambda parts: (len(parts), parts)):
            member, level = members[parts], tree
            for part in parts:
                if is_litter(part) or _holds_no_answers(part, level[part], level):
                    break
                level = level[part]
            else:
                if member.is_link:
                    self._refuse(parts, "is a link in a zip, and was not followed")
                else:
                    yield File(parts, member.size, member.read)

    def _collect(self, items: Iterator[File], depth: int) -> Contents:
        found: Contents = {}
        zips = []
        for item in items:
            try:
                if item.parts[-1].lower().endswith(".zip"):
                    zips.append(item)
                    continue
                self._listing.append(item.parts[-1])
                if name := self._collected_as(item.parts[-1].casefold()):
                    self._offer(name, item, depth)
                elif self._is_code(item):
                    found[item.parts] = self._load(item)
                elif len(self.others) < 4:
                    self.others.append("/".join(item.parts)[-200:])
            except Refused as reason:
                self._refuse(item.parts, reason)
        # Of two zips with the same files, the first keeps the shorter paths, and so counts.
        for item in sorted(zips, key=lambda item: _age(item.parts)):
            try:
                _merge(found, self._unzip(item, depth + 1), item.parts[:-1], item.parts[-1])
            except Refused as reason:
                self._refuse(item.parts, reason)
        return found

    def _offer(self, name: str, item: File, depth: int) -> None:
        """Collect a file, unless a likelier copy has been met. One in a zip is the older."""
        path, copies = "/".join(item.parts), self._copies.setdefault(name, [])
        is_aside = is_set_aside("/".join(item.parts[:-1]))
        latest = -copy_number(item.parts[-1])
        copy = (is_aside, depth, item.parts[-1] != name, len(item.parts), latest), path
        if copies and copies[0] <= copy:
            copies.append(copy)
        else:
            self.collected[name] = self._load(item)
            copies.insert(0, copy)

    def _collected_as(self, name: str) -> str | None:
        if not self._collects:
            return None
        return self._collects.get(name) or self._collects.get(without_copy_number(name))

    def _is_code(self, item: File) -> bool:
        name = item.parts[-1]
        if is_python(name) or _NOTEBOOK.search(name):
            return True
        if not _MAYBE_NOTEBOOK.search(name) or self._peeks >= limits.FILES:
            return False
        self._peeks += 1
        return NOTEBOOK_START.match(item.read(1024)) is not None

    def _count_file(self) -> None:
        self._files += 1
        if self._files > limits.FILES:
            raise Refused(f"was not read: a submission may hold {limits.FILES:,} files of code")

    def _load(self, item: File) -> bytes:
        self._count_file()
        if item.size > limits.FILE_BYTES:
            raise Refused(
                f"is larger than {limits.FILE_BYTES // limits.MB} MB. "
                "Clear any saved output and leave out data"
            )
        if self._bytes + item.size > limits.TOTAL_BYTES:
            raise Refused(f"was not read: all files may hold {limits.TOTAL_BYTES // limits.MB} MB")
        self._bytes += item.size
        return item.read(item.size + 1)

    def _unzip(self, item: File, depth: int) -> Contents:
        if depth > limits.ZIP_DEPTH:
            raise Refused(f"was not opened: zips may be nested {limits.ZIP_DEPTH} deep")
        if item.path is None:
            return self._collect(self._members(io.BytesIO(self._load(item)), item.parts), depth)
        self._count_file()
        with item.path.open("rb") as stream:
            return self._collect(self._members(stream, item.parts), depth)
