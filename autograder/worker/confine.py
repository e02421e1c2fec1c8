"""Takes a freshly forked worker's rights away, before it is given any code."""

import ctypes
import os
import resource
import signal
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.worker import seccomp

MAX_FILE_BYTES = 16_000_000
MAX_OPEN_FILES = 64

_SET_PDEATHSIG, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_LANDLOCK_RESTRICT_SELF = 446

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def _checked(result: int, name: str) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int, first: int, second: int = 0, name: str = "prctl") -> None:
    _checked(_libc.prctl(option, first, second, 0, 0), name)


class Jail:
    """Closes files off by a Landlock ruleset or, without one, by becoming another user.

    The judge builds the ruleset and passes its descriptor, so no secret path is ever in this
    process's memory.
    """

    def __init__(self) -> None:
        program = seccomp.compile_filter()
        self._filter = ctypes.create_string_buffer(program)
        self._filter_header = ctypes.create_string_buffer(
            struct.pack("HP", len(program) // 8, ctypes.addressof(self._filter))
        )

    def enter(
        self, channel: int, ruleset: int | None, user: int, folder: str, memory_mb: int
    ) -> None:
        server = os.getppid()
        pages = int(Path("/proc/self/statm").read_bytes().split()[0])
        os.chdir(folder)
        if ruleset is None:
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
        _checked(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)), "capset")
        _prctl(_SET_DUMPABLE, 0)
        _prctl(_SET_NO_NEW_PRIVS, 1)
        _prctl(_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != server:
            raise OSError("the fork server has ended")
        if ruleset is not None:
            arguments = map(ctypes.c_long, (_LANDLOCK_RESTRICT_SELF, ruleset, 0))
            _checked(_libc.syscall(*arguments), "Landlock")
        os.closerange(3, channel)
        os.closerange(channel + 1, 65_536)
        for limit, value in (
            (resource.RLIMIT_AS, pages * resource.getpagesize() + memory_mb * 2**20),
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            inherited = resource.getrlimit(limit)[1]
            allowed = value if inherited == resource.RLIM_INFINITY else min(value, inherited)
            resource.setrlimit(limit, (allowed, allowed))
        header = ctypes.addressof(self._filter_header)
        _prctl(_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, "seccomp")


def ignore_modes_and_times(scratch: str) -> None:
    """Make `chmod` and `utime` do nothing in the scratch folder, so that `shutil.copy` works.

    The system calls stay forbidden, because Landlock cannot limit them to one folder.
    """

    def ignored_in_scratch(real: Callable[..., None]) -> Callable[..., None]:
        def change(path: Any, *args: Any, **kwargs: Any) -> None:
            # `Path.touch` makes a file only if it is told that there is none.
            if not Path(os.fsdecode(path)).resolve(strict=True).is_relative_to(scratch):
                real(path, *args, **kwargs)

        return change

    os.chmod, os.utime = ignored_in_scratch(os.chmod), ignored_in_scratch(os.utime)


def hide_links(scratch: str) -> None:
    """Make `Path.resolve` stay in the scratch folder, whose only links are to provided files.

    Code may then write beside such a file, as it could on its student's machine.
    """
    follow = os.path.realpath

    def realpath(path: Any, **options: Any) -> Any:
        real, own = follow(path, **options), os.path.abspath(path)  # noqa: PTH100
        return own if os.fsdecode(own).startswith(f"{scratch}/") else real

    os.path.realpath = realpath  # type: ignore[assignment]
