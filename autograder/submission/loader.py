"""Turns a hand-in into one program for each exercise. No student code runs here."""

from collections.abc import Sequence

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Exercise
from autograder.course.result import Listing
from autograder.submission import limits, written
from autograder.submission.answers import Answers, Found, State
from autograder.submission.archive import Refused
from autograder.submission.assembly import program_for
from autograder.submission.documents import Cell, Document, clean_text, read_document, script
from autograder.submission.effects import Effects
from autograder.submission.evidence import Task
from autograder.submission.handout import Experiments, experiments_of, starter_names
from autograder.submission.modules import Module, Project
from autograder.submission.near_miss import near_miss, under_main_guard
from autograder.submission.remarks import skipped_notes
from autograder.submission.slicing import Node, Slice
from autograder.submission.units import units_of
from autograder.submission.work import ExerciseWork, Files, Unusable, Work
from autograder.worker.program import Program

PACKAGE = "handin"  # every module of a student's is in it
_LISTING_LINES = 200
_PROBLEMS_SHOWN = 10


def load_work(files: Files, assignment: Assignment) -> Work:
    return _Loader(*_documents(files), assignment, live=False).work()


def _documents(files: Files) -> tuple[list[Document], list[str]]:
    documents, problems, cells = [], list(files.problems), 0
    for name in sorted(files.contents, key=lambda name: (name.count("/"), name)):
        try:
            if cells > limits.TOTAL_CELLS:
                raise Refused(f"was not read: all notebooks may hold {limits.TOTAL_CELLS:,} cells")
            documents.append(read_document(name, files.contents[name]))
            cells += len(documents[-1].cells)
        except Refused as reason:
            problems.append(f"`{name}` {reason}.")
    return documents, problems


def load_cells(
    cells: Sequence[str], assignment: Assignment, file: str, helpers: Files | None = None
) -> Work:
    """The cells that a live notebook has run, oldest first, and the files that they import."""
    history: list[Cell] = []
    seen: set[str] = set()
    size = 0
    for number, text in reversed(list(enumerate(cells, 1))):
        # A long session repeats its cells, and must not reach the limit on code through them.
        if size < limits.CODE_CHARACTERS // 2 or text not in seen:
            history.append(Cell("code", clean_text(text), number))
            seen.add(text)
            size += len(text)
    imported, problems = _documents(helpers) if helpers else ([], [])
    documents = [Document(file, tuple(history[::-1])), *imported]
    return _Loader(documents, problems, assignment, live=True).work()


def load_module(sources: dict[str, str], entries: dict[str, str], module: str) -> Program:
    """The course's own files. `entries` gives, for each part, its name in `module`."""
    documents = [script(f"{name}.py", source) for name, source in sources.items()]
    project = Project(documents, package="")
    for one in project.modules:
        for at, unit in enumerate(one.units):
            if unit.fault:
                raise UserError(f"{one.place(at, unit.fault.line)}: {unit.fault.message}.")
    if project.problems:
        raise UserError(project.problems[0])
    main = project.importable[(module,)]
    cut = Slice(Task("", (), (), Experiments()), {}, project.meter)
    for name in entries.values():
        if not cut.versions(main).final(name):
            raise UserError(f"{module}.py does not define `{name}`. Add it at the top level.")
    return program_for(cut, {part: (main, name) for part, name in entries.items()}, list(entries))


class _Loader:
    def __init__(
        self, documents: list[Document], problems: list[str], assignment: Assignment, live: bool
    ) -> None:
        self.project = Project(documents, PACKAGE)
        self.problems = problems
        self.assignment = assignment
        self.live = live
        self.effects: dict[Module, Effects] = {}
        self.run: set[Node] = set()
        self.flags: list[str] = []
        self.parts = {part for exercise in assignment.exercises for part in exercise.points}
        names = [*self.parts, *(exercise.written_name for exercise in assignment.exercises)]
        self.modules = self.project.mentioning(names)
        for module in self.modules:
            _ = module.units  # now, so that every message can name a limit that was passed
        self.problems += self.project.problems
        self.project.problems = []
        self.attempted = False

    def work(self) -> Work:
        exercises = {exercise.id: self.exercise(exercise) for exercise in self.assignment.exercises}
        problems = (self.problems + self.project.problems)[:_PROBLEMS_SHOWN]
        whole = len(exercises) == len(self.assignment.spec.exercises)
        if whole and not self.attempted and not problems:
            self.flags.append("No answer was found: the files are untouched, empty, or other work.")
        notes = []
        if self.modules:
            experiments = experiments_of(self.assignment.exercises[0].course_root)
            notes = skipped_notes(self.modules, self.run, self.parts, experiments)
        return Work(exercises, (*problems, *notes), (*problems, *self.flags))

    def exercise(self, exercise: Exercise) -> ExerciseWork:
        self.project.meter.steps = 0
        try:
            return self.sliced(exercise)
        except limits.TooTangled:
            message = (
                f"The code for `{exercise.id}` was not run: it takes over {limits.STEPS:,} steps "
                "to find what the answers need. Remove code that they do not use."
            )
            self.flags.append(message)
            self.attempted = True
            unusable = dict.fromkeys(exercise.points, Unusable("raised", message))
            return ExerciseWork(Program((), {}), unusable)

    def sliced(self, exercise: Exercise) -> ExerciseWork:
        starter = script(f"exercises/{exercise.id}/starter.py", exercise.starter)
        given = units_of(starter.cells[0].text)
        task = Task(
            exercise.id,
            tuple(exercise.spec.functions),
            tuple(exercise.spec.quiz),
            experiments_of(exercise.course_root),
            frozenset(unit.source for unit in given if unit.kind in ("def", "class")),
            numpy_only=exercise.spec.library == "numpy",
            live=self.live,
        )
        cut = Slice(task, self.effects, self.project.meter)
        answers = Answers(cut, self.modules, self.assignment.id)
        wanted, unusable, notes = {}, {}, {}
        for part, candidates in answers.candidates.items():
            best = candidates[0] if candidates else None
            self.attempted |= best is not None and best.state != State.UNWRITTEN
            if best is None or best.state == State.UNWRITTEN:
                unusable[part] = self.missing(exercise, part, best)
            elif best.state == State.BROKEN:
                unusable[part] = _syntax_error(best)
            else:
                wanted[part] = (best.module, part)
                notes[part] = answers.notes(part)
        self.report_rivals(answers, notes)

        # A name that the student's file lacks is taken from the starter, as if it were still there.
        lender = Module(Project((), PACKAGE), f"{PACKAGE}_starter", (), starter)
        lent = {name for unit in given for name in unit.names.binds} - self.parts
        cut.lenders = dict.fromkeys(lent, lender) | {p: wanted[p][0] for p in wanted}
        program = program_for(cut, wanted, task.functions)
        self.run.update(cut.nodes)
        for part, (module, name) in wanted.items():
            notes[part] += _dependency_notes(cut, module, name, lender)
        told = {part: tuple(lines) for part, lines in notes.items() if lines}
        return ExerciseWork(program, unusable, told, self.written(exercise, answers))

    def report_rivals(self, answers: Answers, notes: dict[str, list[str]]) -> None:
        disputes: dict[tuple[str, str], list[str]] = {}
        for part, candidates in answers.candidates.items():
            if candidates and (rivals := answers.rivals(part)):
                files = candidates[0].module.file, rivals[0].module.file
                disputes.setdefault(files, []).append(f"`{part}`")
                notes.setdefault(part, []).append(
                    f"`{part}` is answered differently in `{files[1]}`. "
                    f"The answer in `{files[0]}` counts."
                )
        self.flags += [
            f"`{used}` and `{other}` have different answers for {', '.join(parts)}. "
            f"Those in `{used}` were graded."
            for (used, other), parts in disputes.items()
        ]

    def missing(self, exercise: Exercise, part: str, starter: Found | None) -> Unusable:
        is_quiz = part in exercise.spec.quiz
        if starter is None and self.problems:
            return Unusable("missing", f"`{part}` was not found. {self.problems[0]}")
        if starter is None:
            message = f"`{part}` was not found."
        else:
            state = "not answered" if is_quiz else "not written"
            message = f"`{part}` is {state} yet ({starter.place})."
        parameters = None if is_quiz else exercise.signatures.get(part, ())
        written_names = {item.written_name for item in self.assignment.exercises}
        taken = starter_names(exercise.course_root) | self.parts | written_names
        hint = near_miss(part, parameters, self.project.modules, taken)
        self.attempted |= hint is not None
        return Unusable("missing", " ".join([message, *([hint] if hint else self.problems[:1])]))

    def written(self, exercise: Exercise, answers: Answers) -> str:
        if exercise.spec.written is None:
            return ""
        found: dict[str, Module] = {}
        for module in sorted(self.project.modules, key=answers.rank):
            texts = [written.answer_in_cells(module.cells, exercise)]
            if module in self.modules:
                binders = module.binders.get(exercise.written_name, [])
                texts += [written.tidy(module.units[at].text or "") for at in reversed(binders)]
            if text := next(filter(None, texts), ""):
                found.setdefault(text, module)
        if len(found) > 1:
            shown, other, *_ = (module.file for module in found.values())
            self.flags.append(
                f"`{shown}` and `{other}` have different written answers for `{exercise.id}`. "
                f"That in `{shown}` is shown."
            )
        self.attempted |= bool(found)
        return next(iter(found), "")


def _syntax_error(found: Found) -> Unusable:
    module, at, _ = found
    unit = found.unit
    assert unit.fault is not None
    lines = unit.source.split("\n")
    skip = max(0, unit.fault.line - unit.line - _LISTING_LINES // 2)
    listing = Listing(
        file=module.file,
        cell=module.cell_numbers[at],
        first_line=unit.line + skip,
        source="\n".join(line[:500] for line in lines[skip : skip + _LISTING_LINES]),
        error_line=unit.fault.line,
    )
    return Unusable(
        "raised", f"{unit.fault.message} ({module.place(at, unit.fault.line)}).", listing
    )


def _dependency_notes(cut: Slice, module: Module, name: str, starter: Module) -> list[str]:
    reached = cut.names_reached(module, name)
    lent = sorted({n for n, lender in cut.borrowed.values() if lender is starter and n in reached})
    notes = [f"Your file does not define or import `{n}`, so the starter's was used." for n in lent]
    for absent in sorted(n for n in reached if not module.binders_of(n) and n not in lent):
        if place := under_main_guard(absent, module):
            notes.append(
                f'`{absent}` is set under `if __name__ == "__main__"` ({place}), which is not '
                "run. Move it above that line."
            )
    return notes
