"""Keeps what the known mistakes return on the hidden checks, for other judges and later runs.

The files lie in the user's own cache folder, which no worker can read, each under a hash of all
that decided it. Without that folder, the mistakes are simply run again.
"""

import contextlib
import time
from collections.abc import Callable

from autograder.course.model import Exercise
from autograder.disk import cache_folder, write_whole
from autograder.feedback import diagnoses_file
from autograder.feedback.diagnose import KnownMistake
from autograder.grading.made_from import digest_of, environment_digest, suite_digest

_KEPT_SECONDS = 180 * 24 * 3600


def scheme_digest(exercise: Exercise, seed: str) -> str:
    """Hash all that decides what an exercise's known mistakes return."""
    return digest_of(suite_digest(exercise), seed, environment_digest(""), exercise.id)


def cached_mistakes(
    scheme: str, function: str, run: Callable[[], list[KnownMistake]]
) -> list[KnownMistake]:
    """Give a function's known mistakes, and `run` them only if they are new to this `scheme`."""
    path = cache_folder() / f"{digest_of(scheme, function)[:32]}.json"
    with contextlib.suppress(OSError, *diagnoses_file.DAMAGE):
        return diagnoses_file.decode(path.read_text(encoding="utf-8")).get(function, [])
    text = diagnoses_file.encode({function: run()}, digits=17)
    with contextlib.suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, text, 0o600)
        for other in path.parent.glob("*.json"):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
    # It is read back, so that a first run and a later one diagnose alike.
    return diagnoses_file.decode(text).get(function, [])
