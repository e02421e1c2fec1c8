"""Turns an attempt at a function into its part of the result record."""

import hashlib
from collections.abc import Iterable

from autograder.course.result import Listing, PartResult
from autograder.grading import patterns
from autograder.grading.attempt import Attempt
from autograder.grading.example import Witness, lay_out
from autograder.grading.outcome import Error, failure_text
from autograder.sandbox.channel import WorkerLost
from autograder.worker.program import Program, Statement

_MAX_LISTED_LINES = 80
_MAX_LINE_LENGTH = 300

REFUSED = (
    "The grader's sandbox refused this. Code may compute, print and use temporary files; it may "
    "not read other files, use the network, start a process or send a signal."
)
# An exception's type, words in its text, and what to tell the student.
_ADVICE = (
    (
        "ModuleNotFoundError",
        "torch is not available",
        "This is a numpy exercise, so torch cannot be imported: the aim is to write the "
        "mathematics yourself.",
    ),
    ("ModuleNotFoundError", "", "The grader does not have that package, and it is not needed."),
    ("PermissionError", "", REFUSED),
    ("MemoryError", "", "It asked for more memory than the limit. Check your arrays' shapes."),
    ("RuntimeError", "allocate memory", "It asked for more memory than the limit."),
    ("RecursionError", "", "A function keeps calling itself. Check that it reaches a base case."),
    ("AttributeError", "before Module.__init__", "Begin `__init__` with `super().__init__()`."),
    ("EOFError", "", "Nobody is there to answer `input()`. Use the function's arguments."),
    ("SystemExit", "", "Return the result; do not exit."),
    ("NotImplementedError", "", "This part of the function is not written yet."),
    ("", "CUDA", "The grader has no GPU. Leave tensors on the device that they arrive on."),
    ("", "NVIDIA", "The grader has no GPU. Leave tensors on the device that they arrive on."),
)


def part_result(
    attempt: Attempt, program: Program, witness: Witness | None, lost: dict[Statement, WorkerLost]
) -> PartResult:
    exercise, main = attempt.rubric.exercise, attempt.main_failure
    part = PartResult(
        function=attempt.function,
        score=attempt.score,
        max_score=exercise.points[attempt.function],
        status=main.status if main else "passed" if attempt.passed else "wrong",
        checks=len(attempt.outcomes),
    )
    if attempt.tainted and not attempt.passed:
        part.notes.append(f"It calls your {_names(attempt.tainted)}. Put that right first.")
    elif attempt.lending and not attempt.tainted:
        names = _names(attempt.lending)
        part.notes.append(f"Marked as if your {names} were right, so that one slip counts once.")
    if attempt.passed:
        return part

    checks = attempt.rubric.suite.checks[attempt.function]
    titles = (
        c.check.title or c.check.name for c in checks if attempt.outcomes[c.check.name].failure
    )
    part.failed_checks = list(dict.fromkeys(titles))
    part.example = lay_out(exercise, witness) if witness else None
    part.code = [_listing(program.statements[program.entries[attempt.function].statement])]
    part.message = failure_text(exercise, main, attempt.rubric.graded) if main else ""
    if main and main.error:
        shown = witness.failure.error if witness else None
        alike = shown if shown and shown.type_name == main.error.type_name else None
        _explain_error(part, program, main.error, alike, lost)
    if attempt.changed:
        names = _names(attempt.changed)
        change = f"Your function changes {names} in place. Its arguments must stay as they were."
        if main:
            part.notes.append(change)
        else:
            part.message = change

    explanation = None
    if attempt.diagnosis:
        part.diagnosis, explanation = attempt.diagnosis.id, attempt.diagnosis.message
    elif part.status == "wrong":
        explanation = patterns.describe(exercise, attempt.failures)
    if explanation:
        part.message, part.detail = explanation, part.message
    if attempt.behaviour.recognisable and not (
        attempt.diagnosis or attempt.stopped or attempt.tainted
    ):
        identity = f"{exercise.id} {attempt.function} {attempt.behaviour.fingerprint()}"
        part.group = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return part


def _explain_error(
    part: PartResult,
    program: Program,
    graded: Error,
    shown: Error | None,
    lost: dict[Statement, WorkerLost],
) -> None:
    """Only an exception on the example's inputs is quoted: its text could carry graded ones."""
    for statement, cause in lost.items():
        needed = any(f"'{name}'" in graded.text for name in statement.defines)
        if graded.type_name == "NameError" and needed and statement in program.statements:
            part.status = cause.status
            part.message = f"It needs the statement in {statement.place()}, which {cause.reason}."
            part.code.append(_listing(statement, statement.line))
            return

    error = shown or graded
    raised = _as_code(f"{error.type_name}: {error.text}".rstrip(": ")) if shown else error.safe_name
    part.message, part.detail = f"Your code raised {raised}.", part.message
    if places := _places(program, error):
        statement, line = places[-1]
        text = statement.source.split("\n")[line - statement.line][:_MAX_LINE_LENGTH]
        part.message = f"Your code raised {raised} in {statement.place(line)}: {_as_code(text)}"
        own = program.statements[program.entries[part.function].statement]
        marked = dict(places)
        part.code = [_listing(item, marked.get(item)) for item in dict.fromkeys([own, statement])]
    elif graded.type_name == "TypeError" and "argument" in graded.text:
        part.notes.append("Keep the starter's parameters, in the starter's order.")
    for type_name, words, advice in _ADVICE:
        if type_name in ("", graded.type_name) and words in graded.text:
            part.message, part.detail = advice, part.message
            return


def _names(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _as_code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _places(program: Program, error: Error) -> list[tuple[Statement, int]]:
    """The worker's frames that point into the program, with the file's own line numbers."""
    return [
        (program.statements[index], program.statements[index].line + line - 1)
        for index, line in error.frames
        if 0 <= index < len(program.statements)
        and 1 <= line <= program.statements[index].source.count("\n") + 1
    ]


def _listing(statement: Statement, error_line: int | None = None) -> Listing:
    lines = statement.source.rstrip().split("\n")
    start = max(0, (error_line or 0) - statement.line - _MAX_LISTED_LINES + 10)
    shown = [line[:_MAX_LINE_LENGTH] for line in lines[start : start + _MAX_LISTED_LINES]]
    return Listing(
        file=statement.file,
        cell=statement.cell,
        first_line=statement.line + start,
        source="\n".join(shown),
        error_line=error_line,
    )
