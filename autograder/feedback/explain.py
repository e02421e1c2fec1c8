"""Turns an attempt at a function into its part of the result."""

import hashlib
import math
import re
from collections.abc import Mapping
from importlib.util import find_spec

from autograder.course.model import Exercise
from autograder.course.result import Cause, Figure, PartResult, Place
from autograder.course.source import owner
from autograder.feedback import patterns
from autograder.feedback.attempt import Attempt
from autograder.feedback.example import Shown, lay_out
from autograder.feedback.failure import Failure, error_name, failure_text, named_arguments
from autograder.feedback.listings import MAX_LINE_LENGTH, helpers_of, listing, listings, places_of
from autograder.feedback.repair.slips import Repair
from autograder.feedback.reports.wording import code_names, some_of
from autograder.feedback.returns import lacks_return
from autograder.feedback.shared_state import shared_attributes
from autograder.sandbox.channel import WorkerLost
from autograder.worker.program import Program, Statement
from autograder.worker.protocol import Error

_ADVICE: dict[Cause, str] = {
    "refused": (
        "The grader's sandbox refused this. Code may compute, print and use temporary files; it "
        "may not read other files, use the network, start a process or send a signal."
    ),
    "file": (
        "Your code could not use a file. The grader has no files of yours but your code, and those "
        "that the exercise asks for."
    ),
    "memory": "It asked for more memory than the limit. Check your arrays' shapes.",
    "recursion": "A function keeps calling itself. Check that it reaches a base case.",
    "module_init": "Begin `__init__` with `super().__init__()`.",
    "input": "Nobody is there to answer `input()`. Use the function's arguments.",
    "exit": "Return the result; do not exit.",
    "unfinished": "It reaches code that is not written yet.",
    "no_gpu": "The grader has no GPU. Leave tensors on the device that they arrive on.",
    "no_torch": (
        "This is a numpy exercise, so torch cannot be imported: the aim is to write the "
        "mathematics yourself."
    ),
}
_MANY_CALLS = 1_000
_KEEPS_STATE = (
    "A check that failed after other calls passed when it was run first. Does your code keep "
    "something from one call to the next, as a global or a default such as `memo={}` does?"
)


def part_result(
    attempt: Attempt,
    graded: bool,
    shown: Shown | None,
    lost: Mapping[Statement, WorkerLost],
    repair: Repair | None,
) -> PartResult:
    """Word an attempt's result.

    `shown` is the example, and `lost` holds the top-level statements that ended a worker.
    """
    exercise, main, program = attempt.exercise, attempt.main_failure, attempt.reading.program
    part = PartResult(
        function=attempt.function,
        score=attempt.score,
        max_score=exercise.points[attempt.function],
        status=main.status if main else "passed" if attempt.passed else "wrong",
        checks=len(attempt.outcomes),
        helped_by=list(attempt.helped_by),
        figures=_figures(attempt),
    )
    if attempt.suspects and not attempt.is_sound:
        who = "It calls" if set(attempt.suspects) <= set(attempt.reading.uses) else "Its checks run"
        which = "those" if attempt.suspects[1:] else "that"
        part.notes.append(f"{who} your {code_names(attempt.suspects)}. Put {which} right first.")
    elif attempt.helped_by and not attempt.is_sound and (shared := shared_attributes(attempt)):
        part.notes.append(
            f"Marked with the course's version in place of your {code_names(attempt.helped_by)}, "
            "so that one slip counts once. It may store other values than yours in "
            f"{some_of([f'`self.{name}`' for name in shared], 4)}."
        )
    elif attempt.helped_by:
        names = code_names(attempt.helped_by)
        part.notes.append(f"Marked as if your {names} were right, so that one slip counts once.")
    elif attempt.passes_beside:
        part.notes.append(
            f"It passes beside the course's {code_names(attempt.passes_beside)}, "
            "but not beside yours. Look at what they store or return for each other."
        )
    if attempt.helped_by and part.status == "timeout" and attempt.helped_calls > _MANY_CALLS:
        part.notes.append(
            f"The reference answered over {_MANY_CALLS:,} calls in place of your code. That is "
            "slow, so the time may have gone there: "
            f"put {code_names(attempt.helped_by)} right first."
        )
    part.notes += attempt.reading.notes
    if not (attempt.outcomes or graded) and part.max_score:
        part.message = "It has no public check, so it is first run when you hand in."
    if attempt.is_sound:
        part.cause = None if attempt.passed else "low_score"
        return part

    failed = (outcome for outcome in attempt.outcomes.values() if outcome.failure)
    titles = (f"When {item.situation}." if item.situation else item.title for item in failed)
    part.failed_checks = list(dict.fromkeys(titles))
    part.example = lay_out(exercise, shown) if shown else None
    helpers = helpers_of(exercise, program, part.function)
    part.code = listings(program, part.function, helpers, errors=False)
    part.condition = ", or when ".join(attempt.situations) or None
    part.cause = main.cause if main else "changed_argument"
    if main and main.breaks_rule:
        return _explain_rule(part, exercise, program, main)
    if main and main.cause == "lookup":
        part.message = main.text
        if shown and shown.failure.text == main.text and (error := shown.failure.error):
            part.detail = f"Python says {_error_text(error, program)}."
    elif main:
        part.message = failure_text(exercise, main, graded)
        if _returned_nothing(attempt, main):
            part.message += " Is a `return` missing?"
        if main.error:
            _explain_error(
                part, exercise, program, main.error, shown.failure.error if shown else None, lost
            )
    if attempt.changed:
        names = code_names(attempt.changed)
        change = f"Your function changes {names} in place. Its arguments must stay as they were."
        if main:
            part.notes.append(change)
        else:
            part.message = change

    if repair:
        _add_slips(part, attempt, repair, graded and exercise.show_edits)
    explanation = None
    if mistake := attempt.diagnosis or (repair and part.slips and repair.mistake):
        lead = "" if attempt.diagnosis else "Once that slip is put right, a known mistake is left. "
        part.diagnosis, explanation = mistake.id, lead + mistake.message
    elif attempt.pass_alone:
        explanation = _KEEPS_STATE
    elif part.status == "wrong":
        explanation = patterns.describe(exercise, attempt.failures, attempt.share > 0)
    if explanation:
        part.message, part.detail = explanation, part.message
    if not attempt.diagnosis and (behaviour := _behaviour(attempt, part)):
        identity = f"{exercise.id} {attempt.function} {behaviour}"
        part.group = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return part


def _add_slips(part: PartResult, attempt: Attempt, repair: Repair, with_edits: bool) -> None:
    part.slips = repair.shown(with_edits)
    part.places = [Place(file=slip.file, cell=slip.cell, line=slip.line) for slip in part.slips]
    places = [
        (statement, slip.line)
        for slip in part.slips
        for statement in repair.program.statements
        if (statement.file, statement.cell) == (slip.file, slip.cell)
        and 0 <= slip.line - statement.line <= statement.source.count("\n")
    ]
    if places:
        part.code = listings(repair.program, attempt.function, places, errors=False)


def _behaviour(attempt: Attempt, part: PartResult) -> str:
    """Describe what wrong answers of one group share: their results, or an error and its repair."""
    if attempt.is_comparable:
        return attempt.behaviour.fingerprint()
    errors = {
        n: error_name(f.error) for n, o in attempt.outcomes.items() if (f := o.failure) and f.error
    }
    kinds = sorted({slip.kind for slip in part.slips})
    return repr((errors, part.cause, kinds)) if errors and not attempt.suspects else ""


def _figures(attempt: Attempt) -> list[Figure]:
    scored = ((item.title, item.score) for item in attempt.outcomes.values() if not item.failure)
    return [
        Figure(
            check=title,
            text=score.text,
            share=score.share,
            value=score.value if math.isfinite(score.value) else None,
            lower_is_better=score.lower_is_better,
        )
        for title, score in scored
        if score
    ]


def _explain_rule(
    part: PartResult, exercise: Exercise, program: Program, failure: Failure
) -> PartResult:
    """Name the rule, and show the line that breaks it. The checks' titles would only mislead."""
    part.failed_checks, part.message, where = [], failure.text, ""
    if broken := failure.broken:
        if places := places_of(exercise, program, [(broken.statement, broken.line)]):
            where = f" in {_quoted(*places[0])}"
            part.code = listings(program, part.function, places)
        what = f"uses `{broken.name}`" if broken.name else "has a loop"
        if broken.rule == "loop":
            what += (", which is a loop" + "," * bool(where)) * bool(broken.name)
        rule = "must be written without loops" if broken.rule == "loop" else "may not use that"
        part.message = f"Your code {what}{where}. `{part.function}` {rule}."
    return part


def _returned_nothing(attempt: Attempt, failure: Failure) -> bool:
    """Say whether a call gave None, and the code that it ran can end without a `return`."""
    if not failure.mismatch or failure.mismatch.got is not None or failure.mismatch.label:
        return False
    target = named_arguments(attempt.exercise, failure.request)[2].target
    method = None if isinstance(target, str) else str((target.path or ["forward"])[-1])
    return lacks_return(attempt.reading.program.definition(attempt.function).source, method)


def _explain_error(
    part: PartResult,
    exercise: Exercise,
    program: Program,
    graded: Error,
    shown: Error | None,
    lost: Mapping[Statement, WorkerLost],
) -> None:
    """Explain an exception. Only one from the example is quoted: text could carry graded inputs."""
    for statement in filter(lost.__contains__, program.statements):
        if graded.type_name == "NameError" and graded.name in statement.defines:
            part.status = part.cause = lost[statement].status
            reason = lost[statement].reason
            part.message = f"It needs the statement in {statement.place()}, which {reason}."
            part.code.append(listing(statement, statement.line))
            return

    shown = shown if shown and shown.type_name == graded.type_name else None
    raised = _error_text(shown, program) if shown else _error_without_text(graded, program)
    part.message, part.detail = f"Your code raised {raised}.", part.message
    if places := places_of(exercise, program, (shown or graded).frames):
        part.message = f"Your code raised {raised} in {_quoted(*places[-1])}"
        own = [place for place in places if place[0] == program.definition(part.function)]
        part.code = listings(program, part.function, [*own, places[-1]])
    elif graded.type_name == "NameError" and graded.name == owner(part.function):
        part.message = f"`{graded.name}` is not defined once your code has run."
    elif part.cause == "exception" and not graded.frames:
        part.message = f"The check raised {raised} while it used what your code had made."
    if part.cause == "parameters":
        part.notes.append("Keep the starter's names, and its parameters in their order.")
    is_of_torch = graded.name.partition(".")[0] == "torch" and exercise.spec.library != "torch"
    if part.cause in ("missing_module", "missing_name") and is_of_torch:
        part.cause = "no_torch"
    if part.cause == "missing_name":
        missing = _missing_module(program, graded.name)
        part.notes.append(f"The name may be from an `import *` that failed. {missing}")
    elif part.cause == "missing_module":
        part.message, part.detail = _missing_module(program, graded.name), part.message
    elif part.cause in _ADVICE:
        part.message, part.detail = _ADVICE[part.cause], part.message


def _missing_module(program: Program, name: str) -> str:
    """Name the module only if the student's code imports it, since the error is the code's word."""
    imports = re.compile(rf"\b(import|from)\b.*\b{re.escape(name)}\b")
    if not (name and any(imports.search(statement.source) for statement in program.statements)):
        return "It imports a module that was not handed in, and that the grader does not have."
    package, _, inner = name.partition(".")
    if inner and package.isidentifier() and find_spec(package):
        return f"The grader's version of `{package}` has no module `{name}`."
    return (
        f"`{name}` was not handed in, and the grader has no package of that name. If it is a "
        "file of yours, hand it in too. Otherwise, do without it."
    )


def _as_code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _error_text(error: Error, program: Program) -> str:
    """Quote an error, and name each module in it as the student's own imports do."""
    text = error.text
    for module in sorted(program.modules, reverse=True):  # a package comes after what it holds
        text = text.replace(module, module.partition("/")[2].replace("/", ".") or module)
    return _as_code(f"{error.type_name}: {text}".rstrip(": "))


def _error_without_text(error: Error, program: Program) -> str:
    """Name a graded call's error, and the missing name if the student's own code spells that."""
    word = re.compile(rf"\b{re.escape(error.name)}\b")
    is_own = error.name.isidentifier() and any(word.search(s.source) for s in program.statements)
    return error_name(error) + f" for `{error.name}`" * is_own


def _quoted(statement: Statement, line: int) -> str:
    text = statement.text.split("\n")[line - statement.line][:MAX_LINE_LENGTH]
    return f"{statement.place(line)}: {_as_code(text)}"
