"""Writes zips that a command can know as its own, so that it never replaces a user's file."""

import io
import zipfile
from collections.abc import Container, Mapping
from pathlib import Path


def stamped_zip(files: Mapping[str, bytes], stamp: bytes, scripts: Container[str] = ()) -> bytes:
    """Pack files with `stamp` as the zip's comment. The same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = stamp
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or else unzip ignores the modes
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def has_stamp(path: Path, stamp: bytes) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == stamp
    except (zipfile.BadZipFile, IsADirectoryError):
        return False
