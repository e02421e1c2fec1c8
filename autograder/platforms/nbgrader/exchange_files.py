"""The two files that nbgrader's exchange adds to a submission."""

import contextlib
import stat
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.course.typed import read_moment

_TIMESTAMP = "timestamp.txt"
_MAX_BYTES = 1000


def exchange_files(folder: Path) -> dict[str, bytes]:
    """All that `release_feedback` needs. It would also release any .html file of a student's."""
    found = {}
    for path in (folder / _TIMESTAMP, folder / "submission_secret.txt"):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(path.lstat().st_mode):
                with path.open("rb") as stream:
                    found[path.name] = stream.read(_MAX_BYTES)
    return found


def _timestamp(folder: Path) -> str:
    return exchange_files(folder).get(_TIMESTAMP, b"").decode("utf-8-sig", "replace").strip()


def submission_time(folder: Path) -> datetime | None:
    """As `autograder grade` reads it. Raises ValueError."""
    moment = read_moment(text) if (text := _timestamp(folder)) else None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


def time_for_gradebook(folder: Path) -> datetime | None:
    """As nbgrader reads it, which takes `+03` for three seconds. No penalty rests on this.

    With any other time in the gradebook, the formgrader calls the submission ungraded.
    """
    try:
        return parse_utc(_timestamp(folder))  # type: ignore[no-any-return]
    except (ValueError, OverflowError):
        return None
