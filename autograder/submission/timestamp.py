"""Reads the time of submission that nbgrader's exchange writes into a student's folder."""

import dataclasses
import os
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.typed import read_moment
from autograder.submission.folder import flagged
from autograder.submission.work import Upload

TIMESTAMP = "timestamp.txt"
_MAX_BYTES = 1000


def exchange_file(path: Path) -> bytes | None:
    """Read one of the exchange's small files. A link or a pipe counts as no file."""
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as stream:
        return stream.read(_MAX_BYTES)


def timestamp_text(folder: Path) -> str | None:
    data = exchange_file(folder / TIMESTAMP)
    return None if data is None else data.decode("utf-8-sig", "replace").strip()


def submission_time(folder: Path) -> datetime | None:
    """Return the time in a folder's timestamp.txt, if it has one. Raises ValueError."""
    if (text := timestamp_text(folder)) is None:
        return None
    moment = read_moment(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def with_timestamp(upload: Upload, folder: Path) -> Upload:
    """Give an upload the time in `folder`, or a flag if that cannot be read."""
    try:
        return dataclasses.replace(upload, submitted_at=submission_time(folder))
    except ValueError as error:
        return flagged(upload, f"{TIMESTAMP} gives no time: {error}.")
