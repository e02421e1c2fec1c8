"""Finds the students in what an instructor points `grade` at."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from autograder.intake.folder import find_uploads
from autograder.intake.work import Upload


@contextlib.contextmanager
def open_uploads(submissions: Path, out: Path) -> Iterator[list[Upload]]:
    """`out` is the run's folder, which is no student even if it lies among them."""
    yield [upload for upload in find_uploads(submissions) if upload.paths != (out,)]
