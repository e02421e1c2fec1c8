"""Marks choice and numeric questions. The key stays in the judge."""

import math
import re
from typing import Any

from autograder.checks.compare import numeric
from autograder.checks.conversation import Garbled, Raised, read_reply
from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.course.result import Cause, PartResult, Status
from autograder.course.schema import QuizKey, QuizSpec
from autograder.course.yaml_file import read_yaml
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.program import Program

_UNQUOTED = r"[\[({]? *[A-Za-z](?: *, *[A-Za-z])* *[\])}]?"  # as in `d` or `[a, d]`
_PERCENT = re.compile(r"per ?cent(age)?s?\b|(?<![\d\\])(?<!\d )\\?%(?! ?\d)", re.IGNORECASE)


def read_key(exercise: Exercise) -> dict[str, QuizKey]:
    path = exercise.secret_dir / "key.yaml"
    key = read_yaml(path, dict[str, QuizKey]) if exercise.spec.quiz or path.exists() else {}
    for name in sorted(key.keys() ^ exercise.spec.quiz.keys()):
        raise UserError(f"{path}: `{name}`: list it both here and under `quiz` in exercise.yaml.")
    for name, entry in key.items():
        question = exercise.spec.quiz[name]
        wanted = f"one of {', '.join(question.choices)}" if question.choices else "a number"
        for answer in (entry.answer, *entry.wrong):
            if understood(question, answer) is None:
                raise UserError(f"{path}: `{name}`: found {answer!r}. Write {wanted}.")
    return key


def wanted_answer(question: QuizSpec, tick: str = "") -> str:
    """Say what form an answer has. `tick` marks code."""
    letters = ", ".join(f'{tick}"{letter}"{tick}' for letter in question.choices)
    if question.select_all:
        return f"a list of all that apply among {letters}"
    return f"one of {letters}" if letters else "a number"


def understood(question: QuizSpec, answer: Any) -> str | float | None:
    """Read a choice's letter or a number, in any of the ways in which people write one."""
    if question.select_all:
        return _selection(question, answer)
    if question.choices:
        if type(answer) in (list, tuple) and len(answer) == 1:
            answer = answer[0]
        return _letter(question, answer) if isinstance(answer, str) else None
    if isinstance(answer, str):
        top, _, bottom = answer[:100].replace("−", "-").replace("%", "/100").partition("/")
        try:
            return float(top) / float(bottom or 1)
        except (ValueError, ZeroDivisionError):
            return None
    numbers = numeric(answer)
    single = numbers is not None and numbers.size == 1 and numbers.dtype.kind != "b"
    return float(numbers.item()) if numbers is not None and single else None


def _letter(question: QuizSpec, answer: str) -> str | None:
    """Read one choice, by its letter, its words or both."""
    for letter, choice in question.choices.items():
        words = re.escape(choice.strip().casefold().replace("`", "").rstrip("."))
        text = answer.strip().casefold().replace("`", "")
        if re.fullmatch(rf"\(?{letter}[).:]?(\s+{words}\.?)?", text):
            return letter
        if re.fullmatch(rf"{words}\.?", text) and text not in question.choices:
            return letter
    return None


def _selection(question: QuizSpec, answer: Any) -> str | None:
    """Read several letters, as in "a, c", "ac" or ["a", "c"]. "none" and [] choose none."""
    if type(answer) in (list, tuple) and all(isinstance(item, str) for item in answer):
        answer = " ".join(_letter(question, item) or item for item in answer) or "none"
    if not isinstance(answer, str):
        return None
    text = answer[:200].strip().casefold()
    letters = set(re.sub(r"\band\b|[\s,;.()&+/\[\]{}\"']", "", text))
    if text == "none":
        return text
    return ", ".join(sorted(letters)) if letters and letters <= question.choices.keys() else None


def mark_question(
    exercise: Exercise,
    name: str,
    key: QuizKey | None,
    runner: Runner,
    program: Program,
    limit: Budget,
) -> PartResult:
    """Mark a question. Without a key, as on a student's machine, any readable answer passes."""
    question, statement = exercise.spec.quiz[name], program.definition(name)

    def result(status: Status, cause: Cause | None, message: str) -> PartResult:
        return PartResult(
            function=name,
            score=question.points if status == "passed" else 0,
            max_score=question.points,
            status=status,
            cause=cause,
            message=message,
        )

    unquoted = re.fullmatch(rf"{name}\s*=\s*({_UNQUOTED})\s*(#.*)?", statement.source.strip())
    try:
        given = (
            unquoted[1].strip("[](){} ")
            if unquoted and question.choices
            else _value(exercise, name, runner, program, limit)
        )
    except WorkerLost as lost:
        return result(
            lost.status, lost.status, f"Your answer in {statement.place()} {lost.reason}."
        )
    except (Raised, Garbled, AssertionError):
        runner.close()
        return result(
            "raised", "exception", f"Your answer in {statement.place()} could not be worked out."
        )
    answer = understood(question, given)
    if answer is None:
        return result("wrong", "type", f"Set `{name}` to {wanted_answer(question, '`')}.")
    if key is None:
        return result("passed", None, "Answered. Whether it is right is marked when you hand in.")

    # Where a question speaks of per cent, 75 and "75%" may mean the same.
    in_percent = bool(_PERCENT.search(question.prompt))
    has_sign = isinstance(given, str) and "%" in given

    def is_answer(text: str) -> bool:
        scale = 100.0 ** (has_sign - ("%" in text)) if in_percent else 1
        listed = understood(question, text)
        if isinstance(answer, float) and isinstance(listed, float):
            allowed = key.tolerance + 1e-9 * abs(listed) if math.isfinite(listed) else 0
            return any(n == listed or abs(n - listed) <= allowed for n in (answer, answer * scale))
        return answer == listed

    if is_answer(key.answer):
        return result("passed", None, "")
    if question.select_all:
        right = str(understood(question, key.answer)).split(", ")
        if extra := [x for x in str(answer).split(", ") if x not in right and x != "none"]:
            said = (f"({x}) is not right. {key.wrong.get(x, '')}".strip() for x in extra)
            return result("wrong", "value", " ".join(said))
        return result("wrong", "value", f"A right choice is missing. {key.otherwise or ''}".strip())
    explanation = next((why for text, why in key.wrong.items() if is_answer(text)), key.otherwise)
    chosen = f"({answer})" if question.choices else "That"
    return result("wrong", "value", f"{chosen} is not right. {explanation or ''}".strip())


def _value(exercise: Exercise, name: str, runner: Runner, program: Program, limit: Budget) -> Any:
    runner.load(exercise, program, limit)
    call = wire.encode(protocol.Call(name, wants=(protocol.READ,)), as_argument)
    reply = runner.send(protocol.FIRST_CALL + call, limit.share(exercise.limits.cpu_seconds))
    return read_reply(reply)[0]
