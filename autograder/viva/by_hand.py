"""Finds a call that can be worked out by hand, and runs the student's code for its answer."""

import ast
import contextlib
import math
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.conversation import Garbled
from autograder.feedback.example import show
from autograder.feedback.failure import named_arguments
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.submission.syntax import parse
from autograder.viva.excerpts import excerpt
from autograder.viva.inputs import is_finite, leaves, plain_call, varied
from autograder.viva.paper import Paper, Question
from autograder.viva.passing import Passing, results
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.program import Program, under_header

_DRAWS = 60
_SECONDS = 1  # for all of a function's draws
_MAX_REQUEST = 100_000  # bytes, of a public call that is drawn from
_MAX_INPUTS, _MAX_RESULTS, _MAX_TEXT = 14, 6, 20
_MAX_LINES_RUN = 30
_LEAST_WORK, _MOST_WORK = 5, 30  # operations on single numbers, as `_work` estimates them
_NOT_BY_HAND = re.compile(
    r"\b(solve|p?inv|inverse|lstsq|eig\w*|svd\w*|cholesky|qr|fft|autograd|backward|rand\w*|normal"
    r"|bernoulli|dropout|as_strided)\s*[(.]"
)
_CALCULATOR = re.compile(
    r"\b(exp(m1|it)?|log(2|10|1p|addexp|sumexp|sigmoid|_softmax)?|softmax|softplus|sigmoid|tanh"
    r"|sin|cos|norm|\w*entropy\w*|kl_div|cosine_similarity)\s*\("
)
_OPERATIONS = (ast.BinOp, ast.Compare, ast.AugAssign, ast.Call)


class Drawbacks(NamedTuple):
    """What makes a call a worse question, with the worst first."""

    is_public: bool
    needs_calculator: bool
    has_the_bug: bool  # its function is the one of the first question
    is_slight: bool


def calls_by_hand(
    own: Passing, has_the_bug: bool, paper: Paper, runner: Runner, limit: Budget, rng: random.Random
) -> Iterator[tuple[Drawbacks, Question]]:
    """Yield calls that are small enough. The code of one that `has_the_bug` is not shown again."""
    exercise, code = own.exercise, excerpt(own.program, own.name)
    text = "\n".join(line.text for line in code)
    if has_the_bug:
        code = [line for line in code if line.place not in _printed_places(paper)]
    if _NOT_BY_HAND.search(text) or not paper.admits(Question(own.name, code)):
        return
    public = _public_calls(own)
    drawn = (varied(rng.choice(public), rng) for _ in range(_DRAWS if public else 0))
    known, budget = [*map(_request, public)], Budget(_SECONDS, within=limit)
    with contextlib.suppress(WorkerLost, Garbled, wire.Malformed):
        runner.load(exercise, Program(*own.program), limit)
        for request in dict.fromkeys([*map(_request, filter(None, drawn)), *known]):
            arguments = named_arguments(exercise, request)[1]
            if not (_is_small(arguments, _MAX_INPUTS) and _is_round(arguments)):
                continue
            answer, work = _run(own, request, runner, budget)
            if not (_is_small(answer, _MAX_RESULTS) and is_finite(answer)) or work > _MOST_WORK:
                continue
            drawbacks = Drawbacks(
                request in known,
                bool(_CALCULATOR.search(text)) or not _is_round(answer),
                has_the_bug,
                work < _LEAST_WORK or _is_guessable(answer, arguments),
            )
            question = replace(_question(own, arguments, answer, drawbacks), code=code)
            if paper.admits(question):
                yield drawbacks, question


def _printed_places(paper: Paper) -> set[str]:
    return {line.place for line in paper.questions["bug"].code}


def _public_calls(own: Passing) -> list[protocol.Call]:
    requests = (request for run in own.runs.values() for request, _ in run.steps)
    calls = (plain_call(request) for request in requests if len(request) <= _MAX_REQUEST)
    return [
        call._replace(wants=(protocol.CHANGES,))
        for call in calls
        if call and call.target == own.name and not (call.keep or call.wrt)
    ]


def _request(call: protocol.Call) -> bytes:
    return protocol.FIRST_CALL + wire.encode(call, as_argument)


def _run(
    own: Passing, request: bytes, runner: Runner, budget: Budget
) -> tuple[dict[str, Any], float]:
    """Give a call's results and its work. There are none if it raises, or differs a second time."""
    runner.send(protocol.TRACE, budget)
    reply = runner.send(request, budget)
    trace = wire.decode(runner.send(protocol.TRACE, budget), start=1)
    if reply[:1] == protocol.VALUE and reply == runner.send(protocol.CALL + request[1:], budget):
        match trace:
            case (list(lines), int(steps), _) if lines and steps <= _MAX_LINES_RUN:
                arguments = named_arguments(own.exercise, request)[1]
                answer = results(own.exercise, request, reply)
                return answer, _work(own.program, lines, steps, [*arguments.values(), answer])
    return {}, math.inf


def _work(program: Program, lines: list[Any], steps: int, values: list[Any]) -> float:
    """Estimate the arithmetic: each operation that ran, once for each entry or turn of a loop."""
    operations = 0
    for index, statement in enumerate(program.statements):
        tree = parse(under_header(statement.source))
        for node in ast.walk(tree) if isinstance(tree, ast.Module) else ():
            operations += isinstance(node, _OPERATIONS) and (index, node.lineno - 1) in lines
    entries = (value.size for value in values if isinstance(value, np.ndarray))
    return operations * max([steps / len(lines), *entries])


def _is_small(values: dict[str, Any], most: int) -> bool:
    """Say whether there are a few short values, and no objects."""
    found = [leaf for leaf, _ in zip(leaves(values), range(most + 1), strict=False)]
    return 0 < len(found) <= most and all(
        len(leaf) <= _MAX_TEXT if type(leaf) is str else type(leaf) in (bool, int, float)
        for leaf in found
    )


def _is_round(values: dict[str, Any]) -> bool:
    """Say whether each number has at most three digits and two decimals, even in float32."""
    return all(
        abs(leaf) < 1000 and math.isclose(leaf, round(float(f"{leaf:.3g}"), 2), rel_tol=3e-7)
        for leaf in leaves(values)
        if type(leaf) is not str
    )


def _is_guessable(answer: dict[str, Any], arguments: dict[str, Any]) -> bool:
    """Say whether most of an answer is 0 or 1, or all of it can be copied from the arguments."""
    found = list(leaves(answer))
    plain = sum(leaf in (0, 1) for leaf in found)
    return 2 * plain > len(found) or {*found} <= {0, *leaves(arguments)}


def _question(
    own: Passing, arguments: dict[str, Any], answer: dict[str, Any], drawbacks: Drawbacks
) -> Question:
    call = f"`{own.name}({', '.join(arguments)})`"
    prompt = f"This is your own code, unchanged. Work out what {call} returns for these values."
    if drawbacks.has_the_bug:
        prompt = f"With the bug of question 1 put right, work out what {call} returns."
    if any(label.endswith(" afterwards") for label in answer):
        prompt += " Also say what it leaves in its arguments."
    if drawbacks.needs_calculator:
        prompt += " You may use a calculator. Two digits are enough."
    return Question(
        own.name,
        [],
        prompt,
        {_labelled(name, value): show(value, 1) for name, value in arguments.items()},
        "This is a public check's own call, so its result may be known." * drawbacks.is_public,
        [(label, show(value, 1)) for label, value in answer.items()],
    )


def _labelled(name: str, value: Any) -> str:
    return f"{name}, shape {value.shape}" if isinstance(value, np.ndarray) else name
