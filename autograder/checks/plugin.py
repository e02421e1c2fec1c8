"""The pytest plugin that gives a suite its fixtures.

The judge loads it. So can an author, to debug a suite against the reference:
`pytest -p autograder.checks.plugin solutions/<id>/test_hidden.py`.
"""

import hashlib
import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pytest

from autograder.checks.conversation import Conversation, Score, Send
from autograder.checks.local import run_here
from autograder.checks.proxy import Proxy
from autograder.course.model import Course
from autograder.submission.course_code import reference_program
from autograder.worker.settings import seed_generators


@dataclass(frozen=True)
class Sides:
    """What one run of a check talks to."""

    student: Conversation
    reference: Send | None  # None where neither the reference nor its results are at hand
    seed: str


SIDES = pytest.StashKey[Sides]()
FIXTURES = pytest.StashKey[dict[str, Any]]()


def check_name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def begin(sides: Sides, name: str) -> dict[str, Any]:
    """Seed the global generators for a check, and make its fixtures.

    Each check has inputs of its own, so adding one changes no other's.
    """
    text = f"{sides.seed}\0{sides.student.exercise.id}\0{name}"
    entropy = int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])
    seed_generators(entropy)
    fixtures = {"student": Proxy(sides.student), "rng": np.random.default_rng(entropy)}
    fixtures["score"] = partial(_give_score, sides.student)
    if sides.reference:
        own = Conversation(sides.student.exercise, sides.reference, holds=sides.student.holds)
        fixtures["reference"] = Proxy(own)
    return fixtures


def _give_score(
    run: Conversation,
    share: float,
    text: str = "",
    *,
    value: float | None = None,
    lower_is_better: bool = False,
) -> None:
    """Let a check earn `share` of its points, and show `text` to the student.

    `value` is the figure for the class report and the leaderboard. The default is the number in
    `text` if it holds just one, and otherwise the share in per cent.
    """
    share = 0.0 if math.isnan(share) else min(max(float(share), 0.0), 1.0)
    if value is None:
        numbers = re.findall(r"(?<![\w-])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", text)
        value = float(numbers[0]) if len(numbers) == 1 else round(100 * share, 2)
    run.score = Score(share, text, float(value), lower_is_better)


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "void(reason): this check counts for nobody",
        "marks(part): the part that this check marks. It may then call others too",
        "situation(text): the one way in which this check differs from an ordinary one",
        "weight(number): this check's share of its part's points. The default is 1",
    ):
        config.addinivalue_line("markers", marker)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if SIDES not in item.stash:
        course = Course.find(item.path.parent.parent.parent)
        exercise = course.exercise(item.path.parent.name)
        program = reference_program(exercise)
        holds = item.get_closest_marker("marks") is not None
        student = Conversation(exercise, run_here(program, exercise), holds=holds)
        item.stash[SIDES] = Sides(student, run_here(program, exercise), course.seed())
    item.stash[FIXTURES] = begin(item.stash[SIDES], check_name(item))


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    return request.node.stash[FIXTURES]["student"]


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    if "reference" not in request.node.stash[FIXTURES]:
        raise LookupError("the reference's results are not in this handout. Get it again")
    return request.node.stash[FIXTURES]["reference"]


@pytest.fixture
def score(request: pytest.FixtureRequest) -> Any:
    return request.node.stash[FIXTURES]["score"]


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    return request.node.stash[FIXTURES]["rng"]
