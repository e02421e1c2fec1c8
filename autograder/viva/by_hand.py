"""Finds a call that can be worked out by hand, and runs the student's code for its answer."""

import contextlib
import math
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.conversation import Garbled
from autograder.feedback.example import show
from autograder.feedback.failure import named_arguments
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.viva.effort import is_round, is_small, tool_for, work_of
from autograder.viva.excerpts import excerpt
from autograder.viva.inputs import is_finite, leaves, plain_call, varied
from autograder.viva.paper import Line, Paper, Question
from autograder.viva.passing import Passing, results
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.program import Program

_DRAWS = 60
_SECONDS = 1  # for all of a function's draws
_MAX_REQUEST = 100_000  # bytes, of a public call that is drawn from
_MAX_INPUTS, _MAX_RESULTS = 14, 6
_MAX_LINES_RUN = 30
_LEAST_WORK, _MOST_WORK = 5, 30  # operations on single numbers, as `work_of` estimates them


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
    tool = tool_for(own.program, code)
    if has_the_bug:
        code = [line for line in code if line.place not in _printed_places(paper)]
    if tool == "computer" or not paper.admits(Question(own.name, code)):
        return
    public, never_negative = _public_calls(own), _never_negative(own)
    drawn = (varied(rng.choice(public), rng) for _ in range(_DRAWS if public else 0))
    known, budget = [*map(_request, public)], Budget(_SECONDS, within=limit)
    with contextlib.suppress(WorkerLost, Garbled, wire.Malformed):
        runner.load(exercise, Program(*own.program), limit)
        for request in dict.fromkeys([*map(_request, filter(None, drawn)), *known]):
            arguments = named_arguments(exercise, request)[1]
            if not (is_small(arguments, _MAX_INPUTS) and is_round(arguments)):
                continue
            answer, work = _run(own, request, runner, budget)
            if not (is_small(answer, _MAX_RESULTS) and is_finite(answer)) or work > _MOST_WORK:
                continue
            if any(_has_negative(answer.get(label)) for label in never_negative):
                continue  # such as a size below 0: these inputs make no sense
            drawbacks = Drawbacks(
                request in known,
                tool == "calculator" or not is_round(answer),
                has_the_bug,
                work < _LEAST_WORK or _is_guessable(answer, arguments),
            )
            question = _question(own, code, arguments, answer, drawbacks)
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


def _never_negative(own: Passing) -> set[str]:
    """Name the results that no public check has seen below 0."""
    seen = [
        item
        for run in own.runs.values()
        for request, reply in run.steps
        if reply[:1] == protocol.VALUE
        for item in results(own.exercise, request, reply).items()
    ]
    return {label for label, _ in seen} - {label for label, value in seen if _has_negative(value)}


def _has_negative(value: Any) -> bool:
    return any(type(leaf) in (int, float) and leaf < 0 for leaf in leaves(value))


def _request(call: protocol.Call) -> bytes:
    return protocol.FIRST_CALL + wire.encode(call, as_argument, typed=True)


def _run(
    own: Passing, request: bytes, runner: Runner, budget: Budget
) -> tuple[dict[str, Any], float]:
    """Give a call's results and its work. There are none if it raises, or differs a second time."""
    runner.send(protocol.TRACE, budget)
    reply = runner.send(request, budget)
    trace = wire.decode(runner.send(protocol.TRACE, budget), start=1)
    if reply[:1] == protocol.VALUE and reply == runner.send(protocol.CALL + request[1:], budget):
        match trace:
            case (list(lines), int(steps), *_) if lines and steps <= _MAX_LINES_RUN:
                arguments = named_arguments(own.exercise, request)[1]
                answer = results(own.exercise, request, reply)
                return answer, work_of(own.program, lines, steps, [*arguments.values(), answer])
    return {}, math.inf


def _is_guessable(answer: dict[str, Any], arguments: dict[str, Any]) -> bool:
    """Say whether most of an answer is 0 or ±1, or it repeats one value or the arguments'."""
    found = list(leaves(answer))
    plain = sum(leaf in (-1, 0, 1) for leaf in found)
    is_flat = len({*found}) == 1 < len(found)
    return 2 * plain > len(found) or is_flat or {*found} <= {0, *leaves(arguments)}


def _question(
    own: Passing,
    code: list[Line],
    arguments: dict[str, Any],
    answer: dict[str, Any],
    drawbacks: Drawbacks,
) -> Question:
    call = f"`{own.name}({', '.join(arguments)})`"
    prompt = f"This is your own code, unchanged. Work out what {call} returns for these values."
    if drawbacks.has_the_bug:
        prompt = f"With the bug of question 1 put right, work out what {call} returns."
        prompt += " It also uses this code of yours." * bool(code)
    if any(label.endswith(" afterwards") for label in answer):
        prompt += " Also say what it leaves in its arguments."
    if drawbacks.needs_calculator:
        prompt += " You may use a calculator. Two digits are enough."
    return Question(
        own.name,
        code,
        prompt,
        {_labelled(name, value): show(value, 1) for name, value in arguments.items()},
        "This is a public check's own call, so its result may be known." * drawbacks.is_public,
        [(label, show(value, 1)) for label, value in answer.items()],
    )


def _labelled(name: str, value: Any) -> str:
    return f"{name}, shape {value.shape}" if isinstance(value, np.ndarray) else name
