"""Hashes what a mark is made from. A mark is used again only while all of that is the same."""

import functools
import hashlib
import importlib.metadata
import platform
import sys
from collections.abc import Iterable
from pathlib import Path

import autograder
from autograder.course.model import Exercise
from autograder.disk import files_under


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
    """List what a judge needs to mark an exercise: all but its prose."""
    root = exercise.course_root
    shared = [*root.glob("solutions/*.py"), *root.glob("exercises/conftest.py")]
    own = [*files_under(exercise.public_dir), *files_under(exercise.secret_dir)]
    return [path for path in (*shared, *own) if path.suffix != ".md"]


def suite_digest(exercise: Exercise) -> str:
    files = _files_digest(exercise.course_root, marking_files(exercise))
    return digest_of(files, exercise.limits.model_dump_json(exclude_none=True))[:16]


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
