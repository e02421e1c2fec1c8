"""Content hashes. A mark is used again only while everything that decided it is the same."""

import functools
import hashlib
import importlib.metadata
import platform
from collections.abc import Iterable
from pathlib import Path

import autograder
from autograder.course.model import Exercise
from autograder.course.result import Confinement


def digest_of(*pieces: str | bytes) -> str:
    whole = hashlib.sha256()
    for piece in pieces:
        data = piece if isinstance(piece, bytes) else piece.encode(errors="backslashreplace")
        whole.update(len(data).to_bytes(8) + data)
    return whole.hexdigest()


def _files_digest(root: Path, files: Iterable[Path]) -> str:
    named = sorted((path.relative_to(root).as_posix(), path) for path in files)
    return digest_of(*(piece for name, path in named for piece in (name, path.read_bytes())))


def _files_under(folder: Path) -> list[Path]:
    """Without what editors and Python leave about."""
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    ]


@functools.cache
def versions() -> dict[str, str]:
    """The engine's version holds a hash of its source, which can change between releases."""
    engine = Path(autograder.__file__).parent
    source = _files_digest(engine, _files_under(engine))
    found = {
        "autograder": f"{autograder.__version__}+{source[:12]}",
        "python": ".".join(platform.python_version_tuple()[:2]),
    }
    for library in ("numpy", "torch", "pytest", "scipy"):
        for distribution in importlib.metadata.distributions(name=library):
            found.setdefault(library, distribution.version)
    return found


def marking_files(exercise: Exercise) -> list[Path]:
    """What a judge needs to mark an exercise: all but its prose."""
    shared = (exercise.course_root / "solutions").glob("*.py")
    own = [*_files_under(exercise.public_dir), *_files_under(exercise.secret_dir)]
    return [path for path in (*shared, *own) if path.suffix != ".md"]


def exercise_digest(exercise: Exercise, seed: str, confinement: Confinement) -> str:
    files = _files_digest(exercise.course_root, marking_files(exercise))
    limits = exercise.limits.model_dump_json()
    return digest_of(files, seed, limits, confinement, repr(versions()))[:32]


def seed_fingerprint(seed: str) -> str:
    """Shows whether two runs had one seed. A guessable seed could be found from it."""
    return digest_of("fingerprint", seed)[:12]
