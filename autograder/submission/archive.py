"""Opens a zip that may be damaged or hostile. Nothing is ever unpacked to disk."""

import errno
import io
import stat
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from autograder.submission import limits


class Refused(Exception):
    """A file that cannot be used. The text completes a sentence that starts with its name."""


LINK_OUTSIDE = "is a link that points outside the submission, and was not followed"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError,
    NotImplementedError, OverflowError, IndexError, RuntimeError,
)  # fmt: skip


class _Bounded(io.BufferedIOBase):
    """zipfile loads a zip's whole index in one read, before anyone can count its entries."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.indexed = False

    def read(self, size: int | None = -1) -> bytes:
        if not self.indexed and (size or 0) > limits.ZIP_INDEX_BYTES:
            raise Refused("lists too many files. Zip the answers alone")
        return self._stream.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def seekable(self) -> bool:
        return True


@contextmanager
def _damage_refused() -> Iterator[None]:
    damaged = Refused("is damaged or incomplete: it could not be unzipped")
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except _DAMAGE:
        raise damaged from None
    except OSError as error:
        if error.errno == errno.EINVAL:  # the zip gave an impossible offset; the disk is fine
            raise damaged from None
        raise


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    bounded = _Bounded(stream)
    with _damage_refused():
        archive = zipfile.ZipFile(bounded)
    bounded.indexed = True
    return archive


def is_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


def read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, size: int) -> bytes:
    """At most `size` bytes of one entry."""
    if info.flag_bits & 1:
        raise Refused("is locked with a password")
    # zipfile bounds what it inflates for these two methods only.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is packed by an unusual method. Zip it with the standard one, Deflate")
    with _damage_refused(), archive.open(info) as member:
        return member.read(size)
