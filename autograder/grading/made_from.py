"""Hashes what a mark is made from. A mark is used again only while all of that is the same."""

import filecmp
import functools
import hashlib
import importlib.metadata
import platform
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import autograder
from autograder.course.model import Assignment, Exercise
from autograder.disk import files_under

_NAME_IN_TEXT = re.compile(rb"""(?<=["'/])[\w-][\w.-]{0,90}(?=["'/])""")
_OWN_PLACE = re.compile(rb"__file__|\.(path|fspath|rootpath|rootdir)\b")
_LISTING = re.compile(rb"\b(r?glob|iterdir|listdir|scandir|walk|ImageFolder)\(")
_COMPUTED_NAME = re.compile(rb"""(["'}]|%[sd])\.\w+["']|/\{""")  # as in f"{split}.txt"
_IMPORTED = re.compile(rb"(?:from|import) +(\w+)")
_MAX_DEPTH = 10


def digest_of(*pieces: str | bytes) -> str:
    whole = hashlib.sha256()
    for piece in pieces:
        data = piece if isinstance(piece, bytes) else piece.encode(errors="backslashreplace")
        whole.update(len(data).to_bytes(8) + data)
    return whole.hexdigest()


def _files_digest(root: Path, files: Iterable[Path]) -> str:
    named = sorted((path.relative_to(root).as_posix(), path) for path in files)
    return digest_of(*(piece for name, path in named for piece in (name, path.read_bytes())))


def marking_files(exercise: Exercise) -> list[Path]:
    """List what a judge needs to mark an exercise: all but its prose.

    That is its own folders, what lies beside them and belongs to no other exercise, and any file
    elsewhere in the course whose path one of those spells, whole or in pieces, or that it imports.
    """
    root = exercise.course_root
    others = {path.parent.name for path in root.glob("exercises/*/exercise.yaml")} - {exercise.id}
    tops = [top for folder in ("exercises", "solutions") for top in root.glob(f"{folder}/[!.]*")]
    files = {
        path
        for top in tops
        if top.name not in (*others, "seed.txt", "__pycache__")
        for path in (_with_linked(top) if top.is_dir() else [top])
        if path.suffix != ".md"
    } | {*exercise.provided.values()}
    while more := _named_by(_code_in(files), root) - files:
        files |= more
    return sorted(files)


def _with_linked(folder: Path) -> list[Path]:
    """List the files in a folder, and in the folders that it links to."""
    links = (path for path in folder.rglob("[!.]*") if path.is_symlink() and path.is_dir())
    return [path for each in (folder, *links) for path in files_under(each)]


def _named_by(code: bytes, root: Path) -> set[Path]:
    """Find the files that code may open or import, and all of a folder that it picks from."""
    files: set[Path] = set()
    names = {name.decode() for name in _NAME_IN_TEXT.findall(code)}
    modules = {name.decode() for name in _IMPORTED.findall(code) if b"sys.path" in code}
    names |= {*modules, *(f"{name}.py" for name in modules)}
    picks = _OWN_PLACE.search(code) and (_LISTING.search(code) or _COMPUTED_NAME.search(code))
    handouts = {path.parent for path in root.glob("*/.*.released")}
    folders = [
        (root, 0),
        *((p, 1) for p in root.glob("[!.]*/") if p.is_dir() and p not in handouts),
    ]
    for folder, depth in folders:
        if depth and folder.name in (names if picks else modules) and _is_data(folder, root):
            files.update(files_under(folder))
        for path in (path for path in folder.glob("*") if path.name in names):
            if path.is_dir() and 0 < depth < _MAX_DEPTH:
                folders.append((path, depth + 1))
            elif path.suffix and path.is_file():
                files.add(path)
    return files


def _is_data(folder: Path, root: Path) -> bool:
    """Say whether a folder that a suite names holds no other exercise, and nothing of students'."""
    is_ours = folder.relative_to(root).parts[0] in ("exercises", "solutions", "marks")
    return not (is_ours or any(folder.rglob("run.json")))


def has_hidden_data(exercise: Exercise) -> bool:
    """Say whether a suite may read a file that students lack, and that is no code or prose."""
    public, provided = exercise.course_root / "exercises", exercise.provided.values()
    secret = [path for path in marking_files(exercise) if not path.is_relative_to(public)]
    data = {
        path.name
        for path in secret
        if path.suffix not in (".py", ".yaml", ".md")
        if not any(given.name == path.name and filecmp.cmp(given, path) for given in provided)
    }
    data, code = data - {*exercise.spec.collects}, _code_in(secret)
    return any(name.encode() in code or _OWN_PLACE.search(code) for name in data)


def _code_in(files: Iterable[Path]) -> bytes:
    return b"\n".join(path.read_bytes() for path in files if path.suffix == ".py")


def suite_digest(exercise: Exercise) -> str:
    if own := exercise.own_digest:
        return own
    files = _files_digest(exercise.course_root, marking_files(exercise))
    limits = exercise.limits.model_dump_json(exclude_none=True)
    return digest_of(files, limits, repr((exercise.slip_cost, exercise.show_edits)))[:16]


def suite_digests(assignment: Assignment) -> dict[str, str]:
    """Hash each exercise's suite, with the others' code that an answer to it may import."""
    digests = {}
    for exercise in assignment.exercises:
        others = (other for other in assignment.exercises if other is not exercise)
        given = [repr(code) for other in others if (code := other.importable_code)]
        own = suite_digest(exercise)
        digests[exercise.id] = digest_of(own, *given)[:16] if given else own
    return digests


def seed_digest(seed: str) -> str:
    """Hash a seed, to show whether two runs had the same. A guessable one could be found so."""
    return digest_of("fingerprint", seed)[:12]


def environment_digest(confinement: str) -> str:
    return digest_of(repr(versions()), confinement, *_installed())[:16]


@functools.cache
def versions() -> dict[str, str]:
    """Give the versions that decide most. The engine's holds a hash of its source."""
    engine = Path(autograder.__file__).parent
    found = {
        "autograder": f"{autograder.__version__}+{_files_digest(engine, files_under(engine))[:12]}",
        "python": ".".join(platform.python_version_tuple()[:2]),
    }
    for library in ("numpy", "torch", "pytest", "scipy"):
        for distribution in importlib.metadata.distributions(name=library):
            found.setdefault(library, distribution.version)
    return found


@functools.cache
def _installed() -> list[str]:
    """List what lies in the package folders. The names of the .dist-info folders hold versions."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return sorted({path.name for folder in folders for path in folder.glob("[!_]*")})
