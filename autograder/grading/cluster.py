"""Judges on a Dask cluster. Each task carries the suites, so workers need no shared disk."""

import contextlib
import io
import tempfile
import threading
import uuid
import zipfile
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.grading.digest import marking_files, versions
from autograder.grading.pool import LocalJudges
from autograder.grading.process import JudgeSettings
from autograder.grading.task import Graded, Task

WORKER_WAIT_SECONDS = 600
# A run that was killed cannot say goodbye, and its suites must not stay on the workers.
IDLE_SECONDS = 600


class ClusterJudges:
    def __init__(self, address: str, course: Course, assignment: Assignment) -> None:
        try:
            import distributed
        except ImportError:
            raise UserError("--scheduler needs Dask. Install the package's `dask` extra.") from None
        self._distributed: Any = distributed
        self._address = address
        self._run = uuid.uuid4().hex
        self._bundle = _pack(course, assignment)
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

    def grade(self, task: Task) -> Graded:
        try:
            future = self._client.submit(
                _grade_on_worker, _Job(self._run, self._bundle, versions(), task), pure=False
            )
            return future.result()  # type: ignore[no-any-return]
        except self._distributed.KilledWorker:
            raise GraderFault("several Dask workers died while grading this student") from None
        except (GraderFault, UserError):
            raise
        except (Exception, CancelledError) as error:
            raise UserError(
                f"The Dask cluster at {self._address} failed: {error!r}. Check that it is up and "
                "that its workers have this package, then run the same command to go on."
            ) from None

    def close(self, finished: bool) -> None:
        with contextlib.suppress(Exception):  # the cluster may be gone
            self._client.run(_release, self._run, on_error="ignore")
        self._client.close()


def _pack(course: Course, assignment: Assignment) -> bytes:
    files = {path for exercise in assignment.exercises for path in marking_files(exercise)}
    # Intake tells the handout's own cells from a student's by these.
    for name in ("starter.py", "experiment.py"):
        files.update(course.root.glob(f"exercises/*/{name}"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for path in (course.root / "course.yaml", *sorted(files)):
            bundle.write(path, path.relative_to(course.root))
    return packed.getvalue()


class _Job:
    """Opaque to Dask, which looks inside dataclasses and prints its tasks' arguments in logs."""

    def __init__(self, run: str, bundle: bytes, wanted: dict[str, str], task: Task) -> None:
        self.run = run
        self.bundle = bundle
        self.versions = wanted
        self.task = task


class _Station:
    """One run's course and warm judges, on one Dask worker."""

    def __init__(self, job: _Job, worker: Any) -> None:
        self._run = job.run
        self._folder = tempfile.TemporaryDirectory(prefix="course-", dir=worker.local_directory)
        zipfile.ZipFile(io.BytesIO(job.bundle)).extractall(self._folder.name)
        secrets = (Path(worker.local_directory),)
        settings = JudgeSettings(Path(self._folder.name), job.task.terms.confinement, secrets)
        self.judges = LocalJudges(settings, worker.state.nthreads)
        self.busy = 0
        self._timer: threading.Timer | None = None

    def count(self, change: int) -> None:
        self.busy += change
        if self._timer:
            self._timer.cancel()
        if not self.busy:
            self._timer = threading.Timer(IDLE_SECONDS, _release, [self._run])
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.judges.close(finished=not self.busy)
        self._folder.cleanup()


_stations: dict[str, _Station] = {}
_lock = threading.Lock()


def _grade_on_worker(job: _Job) -> Graded:
    from distributed import get_worker

    worker = get_worker()
    for name, wanted in job.versions.items():
        if (found := versions().get(name)) != wanted:
            raise UserError(
                f"The Dask worker {worker.address} has {name} {found}, but this machine has "
                f"{wanted}. Install the same versions on both, and restart the workers."
            )
    with _lock:
        if job.run not in _stations:
            _stations[job.run] = _Station(job, worker)
        station = _stations[job.run]
        station.count(+1)
    try:
        return station.judges.grade(job.task)
    finally:
        with _lock:
            station.count(-1)


def _release(run: str) -> None:
    with _lock:
        station = _stations.pop(run, None)
    if station:
        station.close()
