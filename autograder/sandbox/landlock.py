"""Landlock: which files a worker may read and write. See the kernel's landlock(7)."""

import csv
import ctypes
import functools
import os
import site
import struct
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

_O_PATH = 0o10000000  # some builds of Python lack os.O_PATH
_CREATE_RULESET, _ADD_RULE = 444, 445
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_FILE_RIGHTS = _READ_FILE | _WRITE_FILE | _TRUNCATE
_READ = _READ_FILE | _READ_DIR
_SCRATCH = _READ | _FILE_RIGHTS | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # 16 from ABI 5 on

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/etc/localtime", "/usr/share/zoneinfo", "/usr/share/fonts", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/etc/mime.types"),
)

_libc = ctypes.CDLL(None, use_errno=True)


def _syscall(number: int, *arguments: int | bytes | None) -> int:
    typed = [ctypes.c_long(item) if isinstance(item, int) else item for item in arguments]
    result: int = _libc.syscall(ctypes.c_long(number), *typed)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def is_available() -> bool:
    try:
        return _syscall(_CREATE_RULESET, None, 0, 1) > 0
    except OSError:
        return False


@functools.cache
def library_folders() -> list[Path]:
    """List where installed packages live. That is not all of sys.path, which may hold a course."""
    numpy = find_spec("numpy")
    assert numpy and numpy.origin
    named = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    folders = [
        sysconfig.get_path("stdlib"),
        str(Path(sysconfig.get_path("stdlib")) / "lib-dynload"),
        str(Path(numpy.origin).parent.parent),
        *site.getsitepackages(),
        *named,
    ]
    return list(dict.fromkeys(Path(folder).resolve() for folder in folders))


@functools.cache
def packages_elsewhere() -> list[Path]:
    """List what pip has put in other folders of sys.path, as with `--target` and PYTHONPATH.

    The rest of such a folder stays closed.
    """
    found: set[Path] = set()
    for folder in {Path(entry).resolve() for entry in sys.path}.difference(library_folders()):
        for record in folder.glob("*.dist-info/RECORD"):
            rows = csv.reader(record.read_text(errors="replace").splitlines())
            tops = {row[0].partition("/")[0] for row in rows if row} - {"__pycache__"}
            found.update(path for path in folder.iterdir() if path.name in tops)
    return sorted(found)


def import_folders() -> list[Path]:
    """List the folders that a worker imports from."""
    return [*library_folders(), *dict.fromkeys(path.parent for path in packages_elsewhere())]


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Yield `path` or, where a secret lies inside it, the pieces of it that hold none."""
    if path in secrets or not path.exists():
        return
    if not any(_is_inside(secret, path) for secret in secrets):
        yield path
        return
    for child in path.iterdir():
        # A link's target is judged where it lies, unless it is a package linked into place.
        if not child.is_symlink():
            yield from _without(child, secrets)
        elif not any(_overlap(child.resolve(), secret) for secret in secrets):
            yield child


def _overlap(first: Path, second: Path) -> bool:
    return _is_inside(first, second) or _is_inside(second, first)


def _is_inside(path: Path, folder: Path) -> bool:
    """Do what `is_relative_to` does, which is slow for the hundreds of installed packages."""
    return path.parts[: len(folder.parts)] == folder.parts


def ruleset(secrets: Iterable[Path], scratch: Path | None, readable: Iterable[Path] = ()) -> int:
    """Build a worker's ruleset, and return its descriptor."""
    abi = _syscall(_CREATE_RULESET, None, 0, 1)
    handled = (1 << _RIGHTS_BY_ABI.get(abi, 16)) - 1
    rules = _syscall(_CREATE_RULESET, struct.pack("Q", handled), 8, 0)

    def allow(path: Path, rights: int) -> None:
        try:
            descriptor = os.open(path, _O_PATH)
        except (FileNotFoundError, PermissionError):
            return
        try:
            rights &= handled if path.is_dir() else handled & _FILE_RIGHTS
            _syscall(_ADD_RULE, rules, 1, struct.pack("=Qi", rights, descriptor), 0)
        finally:
            os.close(descriptor)

    closed = [secret.resolve() for secret in secrets if secret.exists()]
    system = [Path(name).resolve() for name in (*_SYSTEM, f"{sys.base_prefix}/lib")]
    for root in dict.fromkeys([*library_folders(), *packages_elsewhere(), *system]):
        for piece in _without(root, closed):
            allow(piece, _READ)
    for folder in import_folders():
        # An import lists the folder, and that right reaches into all that it holds.
        if folder in library_folders() or not any(_is_inside(path, folder) for path in closed):
            allow(folder, _READ_DIR)
    for folder in readable:
        allow(folder, _READ)
    allow(Path(os.devnull), _FILE_RIGHTS)
    if scratch:
        allow(scratch, _SCRATCH)
    return rules
