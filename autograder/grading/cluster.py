"""Judges on a Dask cluster. Each call carries the suites, so workers need no shared disk."""

import contextlib
import io
import tempfile
import threading
import uuid
import zipfile
from collections.abc import Callable, Collection
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment
from autograder.course.result import Confinement
from autograder.grading.engine import Engine
from autograder.grading.made_from import versions
from autograder.grading.snapshot import files_of

T = TypeVar("T")

WORKER_WAIT_SECONDS = 600
# A run that was killed cannot say goodbye, and its suites must not stay on the workers.
IDLE_SECONDS = 600


class Cluster:
    """Takes an Engine's place, and hands each call to an Engine on one of the Dask workers."""

    def __init__(self, address: str, assignment: Assignment, confinement: Confinement) -> None:
        try:
            import distributed
        except ImportError:
            raise UserError("--scheduler needs Dask. Install the package's `dask` extra.") from None
        self._distributed: Any = distributed
        self._address = address
        self._run = _ClusterRun(assignment, confinement)
        try:
            self._client = self._distributed.Client(address, timeout=20, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise UserError(f"The Dask cluster at {address} has no workers. Start some.") from None
        # More than there are threads, to hide the network and to feed workers that join later.
        self.capacity = 16 + 2 * sum(self._client.nthreads().values())

    def run(self, libraries: Collection[str], function: Callable[..., T], *arguments: Any) -> T:
        call = _Opaque(libraries, function, *arguments)
        try:
            result: T = self._client.submit(_on_worker, self._run, call, pure=False).result()
            return result
        except self._distributed.KilledWorker:
            raise GraderFault("several Dask workers died while grading this student") from None
        except (GraderFault, UserError):
            raise
        except (Exception, CancelledError) as error:
            raise UserError(
                f"The Dask cluster at {self._address} failed: {error!r}. Check that it is up and "
                "that its workers have this package, then run the same command to go on."
            ) from None

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the cluster may be gone
            self._client.run(_release, self._run.id, on_error="ignore")
        self._client.close()


class _Opaque:
    """Hides values from Dask, which looks inside tuples and prints its tasks' arguments in logs."""

    def __init__(self, *values: Any) -> None:
        self.values = values


class _ClusterRun:
    """What a Dask worker needs in order to start an Engine for this run."""

    def __init__(self, assignment: Assignment, confinement: Confinement) -> None:
        self.id = uuid.uuid4().hex
        self.confinement = confinement
        self.versions = versions()
        packed, root = io.BytesIO(), assignment.exercises[0].course_root
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as course:
            for path in files_of(assignment):
                course.write(path, path.relative_to(root))
        self.course = packed.getvalue()


class _WorkerEngine:
    """One run's course and Engine on one Dask worker. It is released after a long idle time."""

    def __init__(self, run: _ClusterRun, worker: Any) -> None:
        self._run = run.id
        self._folder = tempfile.TemporaryDirectory(prefix="course-", dir=worker.local_directory)
        zipfile.ZipFile(io.BytesIO(run.course)).extractall(self._folder.name)
        root, secrets = Path(self._folder.name), [Path(worker.local_directory)]
        self.engine = Engine(root, run.confinement, secrets, worker.state.nthreads)
        self._busy = 0
        self._timer: threading.Timer | None = None

    def count(self, change: int) -> None:
        self._busy += change
        if self._timer:
            self._timer.cancel()
        if not self._busy:
            self._timer = threading.Timer(IDLE_SECONDS, _release, [self._run])
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.engine.close()
        self._folder.cleanup()


_engines: dict[str, _WorkerEngine] = {}
_lock = threading.Lock()


def _on_worker(run: _ClusterRun, call: _Opaque) -> Any:
    from distributed import get_worker

    worker = get_worker()
    for name, wanted in run.versions.items():
        if (found := versions().get(name)) != wanted:
            raise UserError(
                f"The Dask worker {worker.address} has {name} {found}, but this machine has "
                f"{wanted}. Install the same versions on both, and restart the workers."
            )
    with _lock:
        if run.id not in _engines:
            _engines[run.id] = _WorkerEngine(run, worker)
        own = _engines[run.id]
        own.count(+1)
    try:
        return own.engine.run(*call.values)
    finally:
        with _lock:
            own.count(-1)


def _release(run: str) -> None:
    with _lock:
        own = _engines.pop(run, None)
    if own:
        own.close()
