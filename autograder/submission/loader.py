"""Turns a submission's files into readings of each answer. No student code runs here."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.course.model import Assignment, Exercise, WrittenQuestion
from autograder.course.result import Listing, WrittenAnswer
from autograder.course.source import owner
from autograder.submission import limits
from autograder.submission.answers import Answers
from autograder.submission.documents import Cell, Document, clean_text, read_documents
from autograder.submission.files import is_python
from autograder.submission.handed_out import (
    definitions,
    has_given_method,
    is_given,
    is_wrapper,
    may_stay,
    meanings,
    without_provided,
)
from autograder.submission.history import Found, History, State, Wanted
from autograder.submission.layout import Layout, lay_out
from autograder.submission.methods import by_part
from autograder.submission.modules import Module, Project
from autograder.submission.near_miss import left_out, near_miss
from autograder.submission.own_paths import with_paths_moved
from autograder.submission.readings import Reader
from autograder.submission.saved import saved_classes
from autograder.submission.skipped import skipped_notes
from autograder.submission.work import ExerciseWork, Files, Readings, Unusable, Work
from autograder.submission.wrappers import has_begun_wrapper, without_untouched
from autograder.submission.writefile import overwritten, scripts
from autograder.submission.written import with_code_answers, written_answer

PACKAGE = "handin"
_LISTING_LINES = 200
_PROBLEMS_SHOWN = 10


def load_work(files: Files, assignment: Assignment) -> Work:
    files = without_provided(files, assignment)
    documents, problems = _documents(files)
    layout = lay_out(documents, assignment)
    work = _Loader(layout, problems, files.collected, assignment).work()
    # Nothing shows whether a script or the cell that writes it was edited last.
    if changed := overwritten(layout.own):
        rerun = layout._replace(own=[item for item in layout.own if item not in changed], notes=[])
        other = _Loader(rerun, problems, files.collected, assignment).work()
        for name, own in work.exercises.items():
            own.add_readings(other.exercises[name])
    both = [
        f"`{old.file}` differs from what `{new.file}` writes under that name. Each function gets "
        "the better of the two marks."
        for old, new in changed.items()
    ]
    said = copies_notes(files)
    return replace(work, notes=(*work.notes, *both, *said), flags=(*work.flags, *said))


def copies_notes(files: Files) -> list[str]:
    """Say which copy of a collected file counts, where there are several."""
    several = (paths for paths in files.copies.values() if paths[1:])
    return [f"`{used}` is used, and not `{other}`." for used, other, *_ in several]


def load_cells(
    cells: Sequence[str], assignment: Assignment, file: str, helpers: Files | None = None
) -> Work:
    """Load the cells that a live notebook has run, oldest first, and the files that they import."""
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
    layout, collected = lay_out(documents, assignment), helpers.collected if helpers else {}
    return _Loader(layout, problems, collected, assignment, live=True).work()


def _documents(files: Files) -> tuple[list[Document], list[str]]:
    documents, problems = read_documents(files.contents)
    return documents, [*files.problems, *problems.values()]


@functools.lru_cache(maxsize=64)
def _starter(file: str, text: str, provided: tuple[tuple[str, str], ...]) -> Module:
    return Project(scripts({file: text}), f"{PACKAGE}_starter", scripts(dict(provided))).modules[-1]


class _Loader:
    def __init__(
        self,
        layout: Layout,
        problems: list[str],
        collected: dict[str, bytes],
        assignment: Assignment,
        live: bool = False,
    ) -> None:
        own, provided, lacking, self.notes = layout
        own = [with_code_answers(document, assignment) for document in own]
        self.project = Project(own, PACKAGE, provided, lacking)
        self.own_modules = [m for m in self.project.modules if m not in self.project.given]
        self.collected = collected
        self.assignment = assignment
        self.live = live
        self.statements_run: set[tuple[Module, int]] = set()
        self.flags: list[str] = []
        self.attempted = False
        self.parts = {owner(part) for exercise in assignment.exercises for part in exercise.points}
        self.written_names = set(assignment.written)
        self.experiments = tuple(exercise.experiment or "" for exercise in assignment.exercises)
        self.modules = self.project.mentioning([*self.parts, *self.written_names])
        for module in self.modules:
            _ = module.statements  # now, so that every message can name a limit that was passed
        self.problems = problems + self.project.problems
        self.project.problems = []

    def work(self) -> Work:
        exercises = {exercise.id: self.exercise(exercise) for exercise in self.assignment.exercises}
        notes = skipped_notes(self.modules, self.statements_run, self.parts)
        # A file that only a later reading needs may be refused too, and that must be said now.
        for work in exercises.values() if self.project.is_past_a_limit else ():
            for own in work.readings.values():
                _ = own.later
        problems = (self.problems + self.project.problems)[:_PROBLEMS_SHOWN]
        whole = len(exercises) == len(self.assignment.spec.exercises)
        if whole and not self.attempted and not problems:
            self.flags.append("No answer was found: the files are untouched, empty, or other work.")
        return Work(exercises, (*problems, *self.notes, *notes), (*problems, *self.flags))

    def exercise(self, exercise: Exercise) -> ExerciseWork:
        self.project.meter.left = limits.STEPS
        try:
            return self.read(exercise)
        except limits.TooTangled:
            message = (
                f"The code for `{exercise.id}` was not run: it takes over {limits.STEPS:,} steps "
                "to find what the answers need. Remove code that they do not use."
            )
            self.flags.append(message)
            self.attempted = True
            unusable = dict.fromkeys(exercise.points, Unusable("raised", "unreadable", message))
            return ExerciseWork({}, unusable, {}, self.written(exercise, lambda module: ()))

    def read(self, exercise: Exercise) -> ExerciseWork:
        functions, quiz = exercise.owners, (*exercise.spec.variables, *exercise.spec.quiz)
        handed_out = meanings(exercise, self.experiments)
        numpy_only = exercise.spec.library == "numpy"
        parts = tuple(exercise.spec.functions)
        wanted = Wanted(functions, quiz, handed_out, numpy_only, parts, exercise.is_package)
        history = functools.cache(lambda module: History(module, wanted))
        own_names = exercise.id, self.assignment.id
        answers = Answers(history, wanted, self.modules, own_names, exercise.homes, self.live)
        # A name that the student's file lacks is taken from the starter, as if it were still there.
        text, provided = "" if exercise.is_package else exercise.starter, exercise.provided_code
        starter = _starter(f"exercises/{exercise.id}/starter.py", text, tuple(provided.items()))
        starter.project.meter.left = limits.STEPS
        given = [part for part in functions if is_given(exercise, part)]
        found = (f for part, own in answers.candidates.items() if part not in given for f in own)
        has_begun = any(each.state > State.UNWRITTEN for each in found)
        self.attempted |= has_begun
        chosen, unusable, notes, classes = {}, {}, {}, {}
        for part, candidates in answers.candidates.items():
            best = candidates[0] if candidates else None
            stays = may_stay(exercise, part)
            if best is None and stays and not is_wrapper(exercise, part):
                best = history(self.starter_file(exercise.homes.get(part)) or starter).answer(part)
            if best is None or (best.state == State.UNWRITTEN and not stays):
                unusable[part] = self.missing(exercise, part, best, has_begun)
                if best and has_begun and has_given_method(exercise, part):
                    classes[part] = best
            elif best.state == State.BROKEN:
                unusable[part] = _syntax_error(best)
            else:
                chosen[part], notes[part] = best, answers.notes(part) if candidates else []
        self.report_rivals(answers, notes)

        suppliers = dict.fromkeys(sorted(starter.binders.keys() - self.parts), starter)
        suppliers |= {part: answer.module for part, answer in chosen.items()}
        files = [data for name, data in self.collected.items() if name in exercise.spec.collects]
        saved = [*saved_classes(self.project, files)]
        reader = Reader(history, suppliers, self.statements_run, own_names, self.live, saved)
        readings = {
            part: reader.readings(part, answer, answers.counterpart(part))
            for part, answer in chosen.items()
        }
        not_begun = {part: reader.first(part, answer) for part, answer in classes.items()}
        told = {part: tuple(lines) for part, lines in notes.items() if lines}
        if exercise.spec.collects:
            readings = self.with_collected(exercise, readings)
        written = self.written(exercise, answers.rank)
        work = by_part(exercise, ExerciseWork(readings, unusable, told, written, not_begun))
        self.attempted |= has_begun_wrapper(exercise, work)
        return with_paths_moved(exercise, without_untouched(exercise, work))

    def starter_file(self, path: str | None) -> Module | None:
        """Find the starter's copy of a package's file, if the student has not handed one in."""
        return next((module for module in self.project.given if module.file == path), None)

    def with_collected(
        self, exercise: Exercise, readings: dict[str, Readings]
    ) -> dict[str, Readings]:
        """Add the student's other files, such as weights, to each program."""
        names = exercise.spec.collects
        for name in (name for name in names if name not in self.collected):
            self.notes.append(f"`{name}` was not found among your files.")
            self.flags.append(f"`{name}` was not handed in.")
        files = tuple((name, self.collected[name]) for name in names if name in self.collected)
        return {
            part: own.map(lambda r: replace(r, program=r.program._replace(collected=files)))
            for part, own in readings.items()
        }

    def report_rivals(self, answers: Answers, notes: dict[str, list[str]]) -> None:
        disputes: dict[tuple[str, str], list[str]] = {}
        for part, candidates in answers.candidates.items():
            if candidates and (rivals := answers.rivals(part)):
                files = _told_apart(candidates[0].module, rivals[0].module)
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

    def missing(
        self, exercise: Exercise, part: str, starter: Found | None, has_begun: bool
    ) -> Unusable:
        is_quiz = part not in exercise.owners
        message = f"`{part}` was not found."
        if starter is None and self.problems:
            return Unusable("missing", "unreadable", f"{message} {self.problems[0]}")
        if starter:
            state = "not answered" if is_quiz else "not written"
            message = f"`{part}` is {state} yet ({starter.module.place(starter.at)})."
        parameters = None if is_quiz else exercise.signatures.get(part, ())
        texts = (*self.experiments, *(item.starter for item in self.assignment.exercises))
        taken = self.parts.union(self.written_names, exercise.definitions, *map(definitions, texts))
        modules = self.own_modules
        if starter and part in exercise.homes:  # the package's other files have other purposes
            modules = [m for m in modules if m is starter.module or not is_python(m.file)]
        hint = near_miss(part, parameters, modules, taken, part in exercise.classes)
        if hint := hint or (None if starter or has_begun else left_out(self.own_modules)):
            self.attempted = True
            return Unusable("missing", "misplaced", f"{message} {hint}")
        if self.problems:
            return Unusable("missing", "unreadable", f"{message} {self.problems[0]}")
        return Unusable("missing", "not_begun", message)

    def written(
        self, exercise: Exercise, rank: Callable[[Module], tuple[object, ...]]
    ) -> dict[str, WrittenAnswer]:
        modules = sorted(self.own_modules, key=rank) if exercise.written else []
        return {item: self.answer(asked, modules) for item, asked in exercise.written.items()}

    def answer(self, question: WrittenQuestion, modules: list[Module]) -> WrittenAnswer:
        """Take a written answer from the first of these files that has one."""
        found: dict[str, tuple[Module, WrittenAnswer]] = {}
        for module in modules:
            if (answer := written_answer(module, question, self.assignment, {})).text:
                found.setdefault(answer.text, (module, answer))
        if len(found) > 1:
            shown, other = _told_apart(*[module for module, _ in found.values()][:2])
            self.flags.append(
                f"`{shown}` and `{other}` have different written answers for `{question.name}`. "
                f"That in `{shown}` is shown."
            )
        first, known = next(iter(found.values()), (None, None))
        answer = (
            known
            if known and not self.collected
            else written_answer(first, question, self.assignment, self.collected)
        )
        self.attempted |= bool(answer.text)
        return answer


def _told_apart(one: Module, other: Module) -> tuple[str, str]:
    """Name two modules by their files or, within one notebook, by the paths that it writes."""
    if one.file != other.file:
        return one.file, other.file
    return one.written_to or one.file, other.written_to or other.file


def _syntax_error(found: Found) -> Unusable:
    module, at, _ = found
    broken = module.statements[at]
    assert broken.fault is not None
    lines = broken.source.split("\n")
    skip = max(0, broken.fault.line - broken.line - _LISTING_LINES // 2)
    listing = Listing(
        file=module.file,
        cell=module.cell_numbers[at],
        first_line=broken.line + skip,
        source="\n".join(line[:500] for line in lines[skip : skip + _LISTING_LINES]),
        error_line=broken.fault.line,
    )
    message = f"{broken.fault.message} ({module.place(at, broken.fault.line)})."
    return Unusable("raised", "syntax_error", message, listing)
