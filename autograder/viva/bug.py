"""Plants a small bug in a passing function, and proves that it changes the result."""

import ast
import math
import random
from collections import Counter
from collections.abc import Iterator

from autograder.checks.compare import Tolerance, difference
from autograder.feedback.example import Shown, lay_out, show
from autograder.feedback.failure import Outcome
from autograder.feedback.repair.code import Code, Edit, Kind, edited
from autograder.feedback.repair.swaps import swaps
from autograder.grading.trials import Trials
from autograder.submission.syntax import parse
from autograder.viva.excerpts import excerpt, span_of
from autograder.viva.inputs import is_finite
from autograder.viva.paper import Line, Paper, Question, squeezed
from autograder.viva.passing import Passing, results
from autograder.worker import protocol
from autograder.worker.program import Program, under_header

# These leave no mark of their own on a line, as `pass` or a new pair of brackets would.
_KINDS: tuple[Kind, ...] = (
    "operator", "sign", "comparison", "assignment", "constant", "name", "function", "axis",
    "transpose", "surplus",
)  # fmt: skip
_MAX_TRIALS = 40
_MAX_REMOVED = 16  # characters
_ROWS_FOR_A_CALL = 6
_CLEARLY = Tolerance(rtol=0.01, atol=0.001)


def plant_bug(own: Passing, paper: Paper, trials: Trials, rng: random.Random) -> Question | None:
    exercise, name = own.exercise, own.name
    before = excerpt(own.program, name, exercise.owners)
    if Question(name, before).rows > paper.room - _ROWS_FOR_A_CALL:
        return None
    for edit in _edits(own, trials, rng)[:_MAX_TRIALS]:
        program = edited(own.program, [edit])
        after = excerpt(program, name, exercise.owners)
        at = _changed_line(before, after)
        if at is None or _oddities(program, name) > _oddities(own.program, name):
            continue
        right, wrong = before[at].text.strip(), after[at].text.strip()
        if paper.admits(Question(name, after, secrets=[right])) and (
            proof := _proof(own, program, trials)
        ):
            return Question(
                name,
                after,
                f"This is your `{name}`, from “{exercise.spec.title}”, but we have put a small bug "
                "into one line. Find it, say what it does to the result, and put it right.",
                remark=f"The bug is in line {at + 1} ({before[at].place}).",
                answer=[("printed", wrong), ("handed in", right), *proof],
                secrets=[right],
            )
    return None


def _edits(own: Passing, trials: Trials, rng: random.Random) -> list[Edit]:
    """List the small edits of lines that run, such that each kind is as likely to come first."""
    index = own.program.statements.index(own.program.definition(own.name))
    trace, span = own.trace(trials), span_of(own.program, own.name)
    ran = {line for at, line in trace.lines if at == index and line in span}
    code = Code(own.program, index, ran, trace.kinds)
    edits = [
        edit
        for node in code.sites()
        if not _is_in_table(code, node)
        for edit in swaps(code, node)
        if edit.kind in _KINDS and edit.end - edit.start - len(edit.text) <= _MAX_REMOVED
        if edit.text != "**" and not isinstance(node, ast.Assign)  # nobody slips into `**` or `*=`
    ]
    counts = Counter(edit.kind for edit in edits)
    return sorted(edits, key=lambda edit: rng.expovariate(1 / counts[edit.kind]))


def _is_in_table(code: Code, node: ast.AST) -> bool:
    """Say whether a node is a number in a written-out list. Nobody knows those by heart."""
    while isinstance(node, ast.Constant | ast.UnaryOp):
        if isinstance(node := code.parent[node], ast.List):
            return True
    return False


def _changed_line(before: list[Line], after: list[Line]) -> int | None:
    """Find the one line that differs. There is none if its old text is still to be seen."""
    changed = [at for at, pair in enumerate(zip(before, after, strict=False)) if len({*pair}) > 1]
    if len(before) != len(after) or len(changed) != 1:
        return None
    old = squeezed(before[changed[0]].text)
    return None if any(old in squeezed(line.text) for line in after) else changed[0]


def _oddities(program: Program, part: str) -> float:
    """Count what nobody would write, such as `x - x`, `x * 1` or `(x)`. Anyone can spot those."""
    source = under_header(program.definition(part).source)
    if not isinstance(tree := parse(source), ast.Module):
        return math.inf
    count = source.count("(") - ast.unparse(tree).count("(")
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                count += len({ast.unparse(left), ast.unparse(right), "0"}) < 3
            case ast.BinOp(left, _, right):
                count += len({ast.unparse(left), ast.unparse(right), "0", "1"}) < 4
            case ast.Compare(left, _, [right]) | ast.Assign([left], right):
                count += ast.unparse(left) == ast.unparse(right)
    return count


def _proof(own: Passing, program: Program, trials: Trials) -> list[tuple[str, str]]:
    """Show a call whose result the edit changes, or nothing if it is no fair bug.

    A fair one raises in no check, and gives wrong values in half of them or more. It is tried
    quickly first, since it may never end, and is then proved in a program that is loaded anew.
    """
    for check in own.runs:
        if not _runs_through(trials.outcome(check, own.suite, program)):
            return []
    outcomes = list((trials.outcomes(own.suite, program) or {}).values())
    failed = [outcome for outcome in outcomes if outcome.failure]
    if not all(map(_runs_through, outcomes)) or 2 * len(failed) < len(own.runs):
        return []
    pairs = zip(own.runs.values(), outcomes, strict=True)
    proofs = (proof for old, new in pairs for proof in _differences(own, old, new))
    return min(proofs, key=lambda proof: len(str(proof)), default=[])


def _runs_through(outcome: Outcome | None) -> bool:
    return outcome is not None and (
        outcome.failure is None or outcome.failure.cause in ("value", "assertion")
    )


def _differences(own: Passing, old: Outcome, new: Outcome) -> Iterator[list[tuple[str, str]]]:
    """Yield each finite value that a failed check got, and that is clearly not what it was."""
    if not new.failure:
        return
    for (request, one), (same, other) in zip(old.steps, new.steps, strict=False):
        if request != same or not one[:1] == other[:1] == protocol.VALUE:
            continue
        right, wrong = (results(own.exercise, request, reply) for reply in (one, other))
        for label, value in right.items():
            if label in wrong and is_finite(wrong[label]):
                found = difference(wrong[label], value, _CLEARLY)
                if found and found.kind == "value":
                    yield [
                        ("seen in", _call_text(own, new, request)),
                        (f"{label}, printed", show(wrong[label], 1)),
                        (f"{label}, handed in", show(value, 1)),
                    ]


def _call_text(own: Passing, outcome: Outcome, request: bytes) -> str:
    """Write out the call that failed. A difference that shows elsewhere gets the check's title."""
    if not outcome.failure or outcome.failure.request != request:
        return f"the public check “{outcome.title.rstrip('.')}”"
    example = lay_out(own.exercise, Shown(outcome.failure, ""))
    values = (f"{key} = {' '.join(text.split())}" for key, text in example.arguments.items())
    return ", ".join([example.call, *values])
