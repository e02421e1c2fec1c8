"""Takes a freshly forked worker's rights away, before it is given any code."""

import ctypes
import os
import resource
import signal
import struct
from pathlib import Path

from autograder.worker import landlock, seccomp

NOBODY = 65534
MAX_FILE_BYTES = 16_000_000
MAX_OPEN_FILES = 64

_SET_PDEATHSIG, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def _checked(result: int, name: str) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int, first: int, second: int = 0) -> None:
    _checked(_libc.prctl(option, first, second, 0, 0), "prctl")


class Jail:
    """Files are closed off by Landlock or, in mode "user", by being nobody and by file modes."""

    def __init__(self, mode: str, secrets: list[Path], scratch: Path) -> None:
        self._mode = mode
        self._scratch = scratch
        self._rulesets: dict[bool, landlock.Ruleset] = {}
        if mode == "landlock":
            self._rulesets = {
                False: landlock.Ruleset(secrets, scratch),
                True: landlock.Ruleset(secrets, None),
            }
        else:
            os.chown(scratch, NOBODY, NOBODY)
        program = seccomp.compile_filter()
        self._filter = ctypes.create_string_buffer(program)
        self._filter_header = ctypes.create_string_buffer(
            struct.pack("HP", len(program) // 8, ctypes.addressof(self._filter))
        )

    def enter(self, channel: int, memory_mb: int, holds_secrets: bool) -> None:
        """A worker that will hold a reference gets no scratch folder to share with a student's."""
        server = os.getppid()
        pages = int(Path("/proc/self/statm").read_bytes().split()[0])
        os.chdir("/" if holds_secrets else self._scratch)
        if self._mode == "user":
            identity = NOBODY - holds_secrets
            os.setgroups([])
            os.setgid(identity)
            os.setuid(identity)
        _checked(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)), "capset")
        _prctl(_SET_DUMPABLE, 0)
        _prctl(_SET_NO_NEW_PRIVS, 1)
        _prctl(_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != server:
            raise OSError("the fork server has ended")
        if self._rulesets:
            self._rulesets[holds_secrets].apply()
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
        _prctl(_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._filter_header))
