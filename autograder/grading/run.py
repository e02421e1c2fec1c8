"""Grades a class into a folder. Run again, it does only what has changed or is left."""

import dataclasses
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import CannotConfine, GraderFault, UserError
from autograder.course.marks_files import SHEET_ENDINGS, marks_files
from autograder.course.model import Assignment, Course
from autograder.course.result import Confinement, ExerciseResult, Result
from autograder.disk import write_whole
from autograder.feedback.reports.class_report import render_class_report
from autograder.feedback.reports.summary import ClassSummary
from autograder.feedback.reports.tables import GradesTable, changes_csv
from autograder.grading.cluster import Cluster
from autograder.grading.engine import Engine, best_confinement, in_parallel
from autograder.grading.folder import RunFolder, RunInfo, differ
from autograder.grading.job import Conditions, Graded, Job, grade_job, withhold_job
from autograder.grading.later_work import kept_results
from autograder.grading.made_from import seed_digest
from autograder.grading.notebooks.handed_in import read_hand_in
from autograder.grading.snapshot import snapshot
from autograder.submission.work import Files, Upload
from autograder.temporary import remove

_ABSENT = "Not among this run's submissions: this is an earlier result."


@dataclass(frozen=True)
class RunOptions:
    seed: str | None = None  # default: the course's own
    unconfined: bool = False
    jobs: int | None = None
    scheduler: str | None = None  # a Dask cluster's address
    wait_for_folder: bool = False  # wait for another run on it, where the default is to stop
    submissions: Path | None = None  # where the uploads came from
    secrets: tuple[Path, ...] = ()  # further places that student code must not read
    whole_class: bool = True  # False where the uploads are a chosen few


@dataclass
class RunReport:
    summary: ClassSummary
    graded: int = 0  # students with an exercise that had no valid mark before this run
    reused: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)  # a cause, and whom it affects
    history: Path | None = None
    edited_table: Path | None = None  # where the last grades.csv is kept, if it may hold edits
    finished: bool = True  # False where an earlier run of the whole class is still cut short


def executed_folder(run: Path, student: str) -> Path:
    """Give the folder of a student's executed notebooks. They hold the hidden tests."""
    return run / "executed-notebooks" / student


def grade_class(
    course: Course,
    assignment: Assignment,
    uploads: Sequence[Upload],
    out: Path,
    options: RunOptions,
    on_student: Callable[[], object] = lambda: None,
) -> RunReport:
    folder, seed = RunFolder(out), options.seed or course.seed()
    confinement: Confinement = "unconfined" if options.unconfined else "landlock"
    if not (options.unconfined or options.scheduler):
        confinement = best_confinement()
    submissions = options.submissions.resolve() if options.submissions else None
    info = RunInfo(
        assignment=assignment.id,
        course=str(course.root),
        submissions=str(submissions or ""),
        own_seed=seed_digest(options.seed) if options.seed else "",
    )
    secrets = [course.root, out.resolve(), *options.secrets, *filter(None, [submissions])]
    if assignment.spec.notebooks:
        secrets.append((course.root / Path(assignment.spec.notebooks).expanduser()).resolve())
    folder.claim(assignment.id, private=confinement == "user")
    with folder.locked(options.wait_for_folder), snapshot(course, assignment) as copy:
        before = folder.info() if (out / "run.json").exists() else info
        cut_short = folder.class_is_cut_short()
        is_batch = info.submissions != before.submissions and 2 * len(uploads) < before.size
        is_class = options.whole_class and not (cut_short and is_batch)
        info.partial = not (is_class or cut_short)
        info.size = len(uploads) if is_class else before.size
        kept, graded, info.downloaded = {}, folder.students(), before.downloaded
        if options.whole_class:
            from_lms = sum(bool(upload.origin) for upload in uploads)
            if submissions and 2 * from_lms >= max(len(graded), 1):  # more than a small batch
                info.downloaded = _saved_at(submissions)
            kept = kept_results(uploads, before, info.submissions, folder, assignment)
        present = {upload.student for upload in uploads}
        info.note_download(before, present, {*graded}, options.whole_class)
        uploads = [upload for upload in uploads if upload.student not in kept]
        sources = {student: before.source_of(student) for student in graded}
        sources |= {upload.student: info.submissions for upload in uploads}
        info.note_sources(sources, before.submissions)
        for _ in kept:
            on_student()
        folder.save_info(info)
        assignment = copy.assignment(assignment.id)
        judges: Engine | Cluster
        if options.scheduler:
            judges = Cluster(options.scheduler, assignment, confinement)
        else:
            judges = Engine(copy.root, confinement, secrets, options.jobs)
        run = _Run(course, assignment, Conditions.of(assignment, seed, confinement), folder, judges)
        with in_parallel(run.grade, uploads, judges.capacity, run.stop) as students:
            for _ in students:
                on_student()
        if run.unstored:
            raise run.unstored[0]
        absent = dict.fromkeys(sources.keys() - {upload.student for upload in uploads}, _ABSENT)
        run.write_reports(absent | kept if options.whole_class else {})
        info.finished = run.report.finished = is_class or info.partial
        folder.save_info(info)
    return run.report


def _saved_at(download: Path) -> float:
    """Say when a zip was saved, or a student's file in a folder last written."""
    if download.is_file():
        return download.stat().st_mtime
    entries = (*download.glob("*"), *download.glob("*/*"))
    return max((entry.lstat().st_ctime for entry in entries), default=0)


class _Run:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        conditions: Conditions,
        folder: RunFolder,
        judges: Engine | Cluster,
    ) -> None:
        self.report = RunReport(ClassSummary(assignment))
        self.unstored: list[OSError] = []
        self._course = course
        self._assignment = assignment
        self._conditions = conditions
        self._folder = folder
        self._judges = judges
        self._graded_before = (folder.path / "grades.csv").exists()
        files = marks_files(course, assignment)
        self._sheets = [path for path in files if path.suffix.lower() in SHEET_ENDINGS]
        self._lock = threading.Lock()
        self._stopped = self._marks_copied = False
        self._done_with: dict[str, str] = {}  # a submission's content, and a student who has it

    def stop(self) -> None:
        self._stopped = True
        self._judges.close()

    def grade(self, upload: Upload) -> None:
        """Grade one student. Whatever goes wrong with their work or their result stops no other."""
        job = Job(self._conditions, upload, Files({}, receipt=""))
        earlier = self._folder.result(upload.student)
        try:
            job = self._job(upload, earlier)
            graded = None
            if not (job.known and self._is_current(earlier, job)):
                graded = self._judges.run(job.libraries(self._assignment), grade_job, job)
        except (CannotConfine, UserError):
            raise
        except Exception as error:
            if self._stopped:
                return
            fault = (
                str(error) if isinstance(error, GraderFault) else f"the grader failed: {error!r}"
            )
            graded = withhold_job(job, self._assignment, fault)
        try:
            if graded:
                self._store(graded, earlier)
        except OSError as error:
            self.unstored.append(error)
            return
        exercises = len(self._assignment.exercises)
        with self._lock:
            self._done_with[job.content] = upload.student
            if earlier and len(job.known) == len(job.reusable(earlier)) == exercises:
                self.report.reused += 1
            else:
                self.report.graded += 1

    def _job(self, upload: Upload, earlier: Result | None) -> Job:
        """Make a job, with the marks that this student or one with the same files already has."""
        job = Job(self._conditions, upload, read_hand_in(upload.paths, self._assignment))
        if earlier and earlier.work.is_same(job.files.hashes):
            job = dataclasses.replace(job, receipt=earlier.receipt)
        if self._assignment.is_imported:
            # All notebooks are run again or none, since one may read what another wrote.
            has_notebooks = executed_folder(self._folder.path, upload.student).is_dir()
            if earlier and has_notebooks and self._is_current(earlier, job):
                return dataclasses.replace(job, known=job.reusable(earlier))
            return job
        twin = self._done_with.get(job.content)
        known: dict[str, ExerciseResult] = {}
        for result in filter(None, [earlier, self._folder.result(twin) if twin else None]):
            known |= job.reusable(result)
        return dataclasses.replace(job, known=known)

    def _is_current(self, earlier: Result | None, job: Job) -> bool:
        return (
            earlier is not None
            and earlier.stamp == job.stamp(self._assignment)
            and all(exercise.cacheable for exercise in earlier.exercises)
            and (self._folder.student_dir(earlier.student) / "feedback.html").exists()
        )

    def _store(self, graded: Graded, earlier: Result | None) -> None:
        copy = self._assignment.exercises[0].course_root
        with self._lock:
            self._note_change(graded.result, earlier)
            for group, source in graded.samples.items():
                self._folder.store_sample(group, source)
            for fault in dict.fromkeys(graded.faults.values()):
                fault = fault.replace(str(copy), str(self._course.root))
                self.report.faults.setdefault(fault, []).append(graded.result.student)
        if self._assignment.is_imported:
            remove(executed := executed_folder(self._folder.path, graded.result.student))
            for name, notebook in graded.executed.items():
                write_whole(executed / name, notebook)
        self._folder.store(graded.result, graded.page, earlier)

    def _note_change(self, result: Result, earlier: Result | None) -> None:
        """Keep the hand marks as they are when work or a mark changes, or a graded class grows."""
        is_new = differ(earlier, result) if earlier else self._graded_before
        if is_new and self._sheets:
            if not self._marks_copied:
                self._folder.copy_marks(self._sheets)
                self._marks_copied = True
            if earlier is None:
                self._folder.note_newcomer(result.student)

    def write_reports(self, flags: dict[str, str]) -> None:
        """Report on all results in the folder, so that grading a late batch loses none."""
        summary, table = self.report.summary, GradesTable(self._assignment)
        for result in self._folder.results():
            if result.student in flags:
                result.flags.append(flags[result.student])
            summary.add(result, self._folder.replaced(result))
            table.add(result)
        self.report.edited_table = self._folder.store_table(table.csv())
        adoptable = {g.id for g in summary.groups if self._folder.sample_path(g.id).exists()}
        page = render_class_report(summary, self.report.faults, adoptable)
        write_whole(self._folder.path / "report.html", page)
        self.report.history = self._folder.close_history(changes_csv(summary.changes))
