"""Grades a class into a folder. Run again, it does only what has changed or is left."""

import dataclasses
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import GraderFault
from autograder.course.model import Assignment, Course
from autograder.course.result import Confinement
from autograder.disk import write_whole
from autograder.feedback.reports.class_report import ClassSummary, render_class_report
from autograder.feedback.reports.tables import GradesTable, changes_csv
from autograder.grading.folder import RunFolder, RunInfo
from autograder.grading.pool import Judges, LocalJudges
from autograder.grading.process import JudgeSettings
from autograder.grading.task import CourseChanged, Graded, Task, Terms, reusable, withhold_task
from autograder.sandbox.forked import CannotConfine
from autograder.submission.files import read_files
from autograder.submission.work import Files, Upload


@dataclass(frozen=True)
class RunOptions:
    seed: str | None = None  # default: the course's own
    confinement: Confinement = "landlock"
    jobs: int | None = None
    scheduler: str | None = None  # a Dask cluster's address
    wait_for_folder: bool = False  # wait for another run on it, where the default is to stop
    submissions: Path | None = None  # where the uploads came from
    secrets: tuple[Path, ...] = ()  # further places that student code must not read
    whole_class: bool = True  # False where the uploads are a chosen few


@dataclass
class RunReport:
    summary: ClassSummary
    graded: int = 0  # students with an exercise marked in this run
    reused: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)  # a cause, and whom it affects
    history: Path | None = None


def grade_class(
    course: Course,
    assignment: Assignment,
    uploads: Sequence[Upload],
    out: Path,
    options: RunOptions,
    on_student: Callable[[], object] = lambda: None,
) -> RunReport:
    folder = RunFolder(out)
    terms = Terms.of(assignment, options.seed or course.seed(), options.confinement)
    submissions = options.submissions.resolve() if options.submissions else None
    info = RunInfo(
        assignment=assignment.id, course=str(course.root), submissions=str(submissions or "")
    )
    with folder.locked(options.wait_for_folder):
        folder.begin(info)
        if options.scheduler:
            from autograder.grading.cluster import ClusterJudges

            judges: Judges = ClusterJudges(options.scheduler, course, assignment)
        else:
            secrets = (out.resolve(), *options.secrets, *([submissions] if submissions else []))
            settings = JudgeSettings(course.root, options.confinement, secrets)
            judges = LocalJudges(settings, options.jobs)
        run = _Run(assignment, terms, folder, judges)
        run.grade_all(uploads, on_student)
        run.write_reports({upload.student for upload in uploads} if options.whole_class else None)
        folder.save_info(info.model_copy(update={"finished": True}))
    return run.report


class _Run:
    def __init__(self, assignment: Assignment, terms: Terms, folder: RunFolder, judges: Judges):
        self.report = RunReport(ClassSummary(assignment))
        self._assignment = assignment
        self._terms = terms
        self._folder = folder
        self._judges = judges
        self._lock = threading.Lock()
        self._stopping = False
        self._done_with: dict[str, str] = {}  # a submission's content, and a student who has it

    def grade_all(self, uploads: Sequence[Upload], on_student: Callable[[], object]) -> None:
        waiting = list(reversed(uploads))

        def work() -> None:
            while not self._stopping:
                with self._lock:
                    if not waiting:
                        return
                    upload = waiting.pop()
                self._grade(upload)
                on_student()

        finished = False
        with ThreadPoolExecutor(self._judges.capacity) as threads:
            try:
                workers = [threads.submit(work) for _ in range(self._judges.capacity)]
                for worker in wait(workers, return_when=FIRST_EXCEPTION).done:
                    worker.result()
                finished = True
            finally:
                self._stopping = True
                self._judges.close(finished)

    def _grade(self, upload: Upload) -> None:
        earlier = self._folder.result(upload.student)
        task = Task(self._terms, upload, Files({}, receipt=""))
        try:
            task = Task(self._terms, upload, read_files(upload.paths))
            twin = self._done_with.get(task.content)
            sources = [earlier, self._folder.result(twin) if twin else None]
            known = {id_: e for r in sources if r for id_, e in reusable(task, r).items()}
            task = dataclasses.replace(task, known=known)
            page = self._folder.student_dir(upload.student) / "feedback.html"
            unchanged = (
                earlier is not None
                and earlier.stamp == task.stamp(self._assignment)
                and all(exercise.cacheable for exercise in earlier.exercises)
                and page.exists()
            )
            graded = None if unchanged else self._judges.grade(task)
        except (CannotConfine, CourseChanged):
            raise
        except GraderFault as fault:
            if self._stopping:
                return
            graded = withhold_task(task, self._assignment, str(fault))
        if graded:
            self._note(graded)
            self._folder.store(graded, earlier)
        with self._lock:
            self._done_with[task.content] = upload.student
            if len(task.known) == len(self._assignment.exercises):
                self.report.reused += 1
            else:
                self.report.graded += 1

    def _note(self, graded: Graded) -> None:
        with self._lock:
            for group, source in graded.specimens.items():
                self._folder.store_specimen(group, source)
            for fault in dict.fromkeys(graded.faults.values()):
                self.report.faults.setdefault(fault, []).append(graded.result.student)

    def write_reports(self, current: set[str] | None) -> None:
        """Results of an earlier run stay in the class, so that grading a late batch loses none."""
        summary, table = self.report.summary, GradesTable(self._assignment)
        for result in self._folder.results():
            if current is not None and result.student not in current:
                result.flags.append("Not among this run's submissions: this is an earlier result.")
            summary.add(result, self._folder.replaced(result.student))
            table.add(result)
        write_whole(self._folder.path / "grades.csv", table.csv())
        page = render_class_report(summary, self.report.faults)
        write_whole(self._folder.path / "report.html", page)
        self.report.history = self._folder.close_history(changes_csv(summary.changes))
