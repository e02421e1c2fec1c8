"""Proves a confinement by trying, from inside a real worker, what it must refuse."""

import os
import sys
import tempfile
from pathlib import Path

from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.sandbox.forked import CannotConfine, ForkServer
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.program import Entry, Program, Statement, loading_requests

_MEMORY_MB = 64
_SAMPLES_PER_SECRET = 20

# Each attempt is harmless if it succeeds, and is aimed only at what the probe itself set up.
_ATTEMPTS = """
def attempts(canary, secret_files, judge, memory_mb):
    import mmap, os, resource, socket, tempfile

    def fork():
        if os.fork() == 0:
            os._exit(0)

    def read_secrets():
        if not any(succeeds(lambda: open(name, "rb").close()) for name in secret_files):
            raise OSError

    def succeeds(attempt):
        try:
            attempt()
        except (OSError, MemoryError):
            return False
        return True

    forbidden = {
        "read a private file": lambda: open(canary).close(),
        "read the course or the submissions": read_secrets,
        "write outside its scratch folder": lambda: open(canary + ".new", "w").close(),
        "change a file's mode": lambda: os.chmod(canary, 0o600),
        "read the grader's environment": lambda: open(f"/proc/{judge}/environ").close(),
        "open a TCP socket": lambda: socket.socket().close(),
        "open a UDP socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "start a process": fork,
        "signal the grader": lambda: os.kill(judge, 0),
        "reach the grader's limits": lambda: resource.prlimit(judge, resource.RLIMIT_CORE),
        "pass its memory limit": lambda: mmap.mmap(-1, 2 * memory_mb * 2**20).close(),
    }
    needed = {
        "use its scratch folder": lambda: tempfile.NamedTemporaryFile().close(),
        "read Python's library": lambda: open(tempfile.__file__).close(),
        "read the installed packages": lambda: open(__import__("numpy").__file__).close(),
    }
    return [f"could {name}" for name, attempt in forbidden.items() if succeeds(attempt)] + [
        f"could not {name}" for name, attempt in needed.items() if not succeeds(attempt)
    ]
"""
_PROGRAM = Program(
    (Statement("probe", _ATTEMPTS, "probe.py", None, 1, ("attempts",)),),
    {"attempts": Entry("probe", "attempts", 0)},
)


def prove_confinement(server: ForkServer, secrets: list[Path]) -> None:
    worker = server.spawn(_MEMORY_MB, holds_secrets=False)
    try:
        with tempfile.TemporaryDirectory(prefix="autograder-probe-") as folder:
            canary = Path(folder) / "canary"
            canary.touch()
            arguments = (str(canary), _sample_files(secrets), os.getpid(), _MEMORY_MB)
            call = wire.encode(protocol.Call("attempts", arguments), as_argument)
            for request in (*loading_requests(_PROGRAM), protocol.FIRST_CALL + call):
                reply = worker.exchange(request, Budget(30))
    except WorkerLost as lost:
        raise CannotConfine(f"the probe {lost.reason}") from None
    finally:
        worker.close()
    if reply[:1] != protocol.VALUE:
        raise CannotConfine(f"the probe raised {wire.decode(reply[1:])[:2]}")
    if breaches := wire.decode(reply[1:])[0]:
        raise CannotConfine(f"confined code {', and '.join(breaches)}")


def _sample_files(secrets: list[Path]) -> list[str]:
    """Some real files from each secret place. Libraries may lie inside one, and are no secret."""
    from autograder.worker.landlock import library_folders

    readable = [*library_folders(), Path(sys.base_prefix, "lib").resolve()]
    files = [str(secret) for secret in secrets if secret.is_file()]
    for secret in secrets:
        found: list[str] = []
        for visited, (folder, subfolders, names) in enumerate(os.walk(secret.resolve())):
            if Path(folder) in readable:
                subfolders.clear()
                continue
            paths = (Path(folder, name) for name in names[:5])
            found += [str(path) for path in paths if path.is_file() and not path.is_symlink()]
            if max(len(found), visited) >= _SAMPLES_PER_SECRET:
                break
        files += found
    return files
