"""Lists and reads a zip that may be damaged or hostile, for one student or a whole class."""

import errno
import io
import stat
import struct
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, NamedTuple

from autograder.submission import limits


class Refused(Exception):
    """A file that cannot be used. The text completes a sentence that starts with its name."""


class Member(NamedTuple):
    """A file or folder in a zip. Its path is as the zip gives it, so it may lead outside."""

    name: str  # the whole path, with forward slashes
    parts: tuple[str, ...]
    size: int
    is_folder: bool
    is_link: bool
    read: Callable[[int], bytes]  # at most so many bytes; raises Refused


_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError,
    NotImplementedError, OverflowError, IndexError, RuntimeError,
)  # fmt: skip


class _Bounded(io.BufferedIOBase):
    """A stream that refuses a long index, which zipfile would load before anyone can count it."""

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


def zip_members(stream: IO[bytes], assume_utf8: bool = False) -> list[Member]:
    """List a zip. Its members can be read for as long as `stream` is open.

    Canvas and macOS write UTF-8 names without saying so. That is not assumed of a student's own
    zip, because its names are part of a receipt, which must not change between releases.
    """
    bounded = _Bounded(stream)
    with _damage_refused():
        archive = zipfile.ZipFile(bounded)
    bounded.indexed = True
    return [_member(archive, info, assume_utf8) for info in archive.infolist()]


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, assume_utf8: bool) -> Member:
    name = info.filename
    if assume_utf8 and not info.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    is_link, read = stat.S_ISLNK(info.external_attr >> 16), partial(_read, archive, info)
    return Member(name, parts, info.file_size, name.endswith("/"), is_link, read)


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, size: int) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise Refused("is locked with a password")
    # zipfile bounds what it inflates for these two methods only.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is packed by an unusual method. Zip it with the standard one, Deflate")
    with _damage_refused(), archive.open(info) as member:
        return member.read(size)
