"""Collects what is compared: each author's code by exercise, and written answers by question."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder.course.errors import GraderFault
from autograder.course.model import Assignment, Exercise
from autograder.course.notebooks.exercise import as_notebooks, source_of
from autograder.grading.notebooks.handed_in import find_notebooks, read_hand_in
from autograder.grading.notebooks.repair import repair
from autograder.grading.right_answers import right_answers
from autograder.submission.loader import load_work
from autograder.submission.work import ExerciseWork, Files, Upload


class Topic(NamedTuple):
    """An exercise's code, or the answer to one written question."""

    exercise: str
    question: str = ""  # its item
    is_prose: bool = False

    @property
    def name(self) -> str:
        return self.question or self.exercise


# A piece is a function, a class, a cell or a written answer.
Pieces = dict[Topic, list[str]]


class Author(NamedTuple):
    """A student, or one of the course's own solutions."""

    label: str
    pieces: Pieces


def student(upload: Upload, assignment: Assignment, prefix: str = "") -> Author:
    label = prefix + (f"{upload.name} ({upload.student})" if upload.name else upload.student)
    try:
        files = read_hand_in(upload.paths, assignment)
        pieces = (_from_notebooks if assignment.is_imported else _from_files)(files, assignment)
    except GraderFault:
        pieces = {}
    return Author(label, {topic: own for topic, own in pieces.items() if any(own)})


def solutions(assignment: Assignment) -> Iterator[Author]:
    """Give the course's right answers and marking guides."""
    for imported in as_notebooks(assignment.exercises):
        cells = [c for c in imported.notebook.cells if c.role in ("answer", "written")]
        pieces = {Topic(imported.id): [c.source for c in cells if c.kind == "code"]}
        yield Author(f"The course's {imported.id}.ipynb", pieces | _guides(imported))
    for exercise in assignment.exercises:
        if assignment.is_imported or not exercise.has_secrets:
            continue
        for name, files in right_answers(exercise).items():
            work = load_work(files, Assignment.of_one(exercise))
            pieces = {Topic(exercise.id): _code(exercise, work.exercises[exercise.id])}
            yield Author(f"The course's {exercise.id}/{name}", pieces)
        yield Author(f"The course's {exercise.id}/marking.md", _guides(exercise))


def handed_out(assignment: Assignment, topic: Topic) -> list[str]:
    """List the texts that every student was given, and that may turn up in this topic."""
    if assignment.is_imported:
        cells = [c for each in source_of(assignment.exercises).notebooks for c in each.cells]
        prose = [cell.released for cell in cells if cell.kind != "code"]
        code = [cell.released for cell in cells if cell.kind == "code"]
    else:
        prose = [e.statement for e in assignment.exercises if e.id == topic.exercise]
        prose += [question.prompt for question in assignment.written.values()]
        code = [
            text
            for e in assignment.exercises
            for text in (e.starter, e.experiment or "", *e.provided_code.values())
        ]
    if topic.is_prose:
        return prose
    return code + [quoted for text in prose for quoted in text.split("```")[1::2]]


def _topic(exercise: Exercise, item: str) -> Topic:
    return Topic(exercise.id, item, exercise.written[item].answer != "code")


def _guides(exercise: Exercise) -> Pieces:
    topics = (_topic(exercise, item) for item in exercise.written)
    return {topic: [exercise.marking_guide(topic.question)] for topic in topics if topic.is_prose}


def _from_files(files: Files, assignment: Assignment) -> Pieces:
    found, pieces = load_work(files, assignment).exercises, {}
    for exercise in assignment.exercises:
        pieces[Topic(exercise.id)] = _code(exercise, found[exercise.id])
        for item, answer in found[exercise.id].written.items():
            pieces[_topic(exercise, item)] = [answer.text]
    return pieces


def _code(exercise: Exercise, work: ExerciseWork) -> list[str]:
    """List the answers and their helpers. All that is no function or class makes one piece."""
    # The loader has already left out the experiments, the checks and scratch work.
    programs = [
        own.first.program for part, own in work.readings.items() if part not in exercise.spec.quiz
    ]
    sources = [statement.source for program in programs for statement in program.statements]
    sources += [broken.code.source for broken in work.unusable.values() if broken.code]
    defined, loose = [], []
    for source in dict.fromkeys(source.strip("\n") for source in sources):
        if source.lstrip().startswith(("def ", "class ", "@")):
            defined.append(source)
        elif not source.startswith(("import ", "from ")):
            loose.append(source)
    return ["\n".join(loose), *defined]


def _from_notebooks(files: Files, assignment: Assignment) -> Pieces:
    pieces: Pieces = defaultdict(list)
    found = find_notebooks(files, source_of(assignment.exercises))
    for exercise in as_notebooks(assignment.exercises):
        document, item = found.notebooks.get(exercise.notebook.name), None
        for cell in repair(document.cells, exercise.notebook.cells).cells if document else ():
            # A cell that the student added belongs to the question above it.
            if cell.source:
                item = exercise.items.get(cell.source.grade_id)
            if cell.is_changed and cell.kind == "code":
                pieces[Topic(exercise.id)].append(cell.text)
            elif cell.is_changed and item in exercise.written:
                pieces[Topic(exercise.id, item, is_prose=True)].append(cell.text)
    return pieces
