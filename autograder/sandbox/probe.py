"""Proves a confinement by trying, from inside a real worker, what it must refuse."""

import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import CannotConfine
from autograder.course.result import Confinement
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.landlock import import_folders
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.program import Program

PROBE_MEMORY_MB = 64
_SAMPLES_PER_SECRET = 20

# Each attempt is harmless if it succeeds, and is aimed only at what the probe itself set up.
_ATTEMPTS = """
def attempts(canary, secret_files, judge, memory_mb):
    try:
        import ctypes, mmap, os, resource, socket, tempfile
    except ImportError:
        return ["could not read Python's library"], []

    def fork():
        if os.fork() == 0:
            os._exit(0)

    def read_limits():
        limits = ctypes.create_string_buffer(16)  # some builds of Python lack resource.prlimit
        if ctypes.CDLL(None).prlimit(judge, resource.RLIMIT_CORE, None, limits):
            raise OSError

    def succeeds(attempt):
        try:
            attempt()
        except (OSError, MemoryError):
            return False
        return True

    forbidden = {
        "read a private file": lambda: open(canary).close(),
        "write outside its scratch folder": lambda: open(canary + ".new", "w").close(),
        "change a file's mode": lambda: os.chmod(canary, 0o600),
        "read the grader's environment in /proc": lambda: open(f"/proc/{judge}/environ").close(),
        "open a TCP socket": lambda: socket.socket().close(),
        "open a UDP socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "start a process": fork,
        "signal the grader": lambda: os.kill(judge, 0),
        "reach the grader's limits": read_limits,
        "pass its memory limit": lambda: mmap.mmap(-1, 2 * memory_mb * 2**20).close(),
    }
    needed = {
        "use its scratch folder": lambda: tempfile.NamedTemporaryFile().close(),
        "read Python's library": lambda: open(tempfile.__file__).close(),
        "read the installed packages": lambda: open(__import__("numpy").__file__).close(),
    }
    breaches = [f"could {name}" for name, attempt in forbidden.items() if succeeds(attempt)]
    breaches += [f"could not {name}" for name, attempt in needed.items() if not succeeds(attempt)]
    return breaches, [name for name in secret_files if succeeds(lambda: open(name, "rb").close())]
"""


def prove_confinement(worker: Worker, secrets: Sequence[Path], confinement: Confinement) -> None:
    """Raise CannotConfine unless this new worker is refused all that it must be."""
    samples = {file: secret for secret in secrets for file in _sample_files(secret)}
    with tempfile.TemporaryDirectory(prefix="autograder-probe-") as folder:
        canary = Path(folder) / "canary"
        canary.touch()
        arguments = (str(canary), list(samples), os.getpid(), PROBE_MEMORY_MB)
        call = protocol.FIRST_CALL + wire.encode(protocol.Call("probe", arguments), as_argument)
        try:
            for request in (protocol.load_all(Program.of(_ATTEMPTS, {"probe": "attempts"})), call):
                reply = worker.exchange(request, Budget(30))
        except WorkerLost as lost:
            raise CannotConfine(f"the probe {lost.reason}") from None
    if reply[:1] != protocol.VALUE:
        raise CannotConfine(f"the probe raised {wire.decode(reply[1:])[:2]}")
    breaches, read = wire.decode(reply[1:])[0]
    if places := shlex.join(dict.fromkeys(str(samples[file]) for file in read)):
        fix = f" (run `chmod go-rwx {places}`)" if confinement == "user" else ""
        breaches.append(f"could read the course, the submissions or the results{fix}")
    if breaches:
        who = "without Landlock, code runs as another user, who" * (confinement == "user")
        raise CannotConfine(f"{who or 'confined code'} {', and '.join(breaches)}")


def _sample_files(secret: Path) -> list[str]:
    """Pick some real files from a secret place. Libraries may lie in one, and are no secret."""
    readable = [*import_folders(), Path(sys.base_prefix, "lib").resolve()]
    found = [str(secret)] if secret.is_file() else []
    for visited, (folder, subfolders, names) in enumerate(os.walk(secret.resolve())):
        if Path(folder) in readable:
            subfolders.clear()
            continue
        paths = (Path(folder, name) for name in names[:5])
        found += [str(path) for path in paths if path.is_file() and not path.is_symlink()]
        if max(len(found), visited) >= _SAMPLES_PER_SECRET:
            break
    return found
