"""The pytest plugin that gives a suite its fixtures.

The judge loads it. So can an author, to debug a suite against the reference:
`pytest -p autograder.checks.plugin solutions/<id>/test_hidden.py`.
"""

import hashlib
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

from autograder.checks.local import reference_program, run_here
from autograder.checks.proxy import Conversation, Proxy
from autograder.course.model import Course


@dataclass(frozen=True)
class Sides:
    """What one run of a check talks to."""

    student: Conversation
    reference: Callable[[bytes], bytes] | None  # None for a public check
    seed: str


SIDES = pytest.StashKey[Sides]()


def check_name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def _entropy(item: pytest.Item) -> int:
    """Each check has inputs of its own, so adding one changes no other's."""
    sides = item.stash[SIDES]
    text = f"{sides.seed}\0{sides.student.exercise.id}\0{check_name(item)}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "void(reason): this check counts for nobody")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if SIDES not in item.stash:
        course = Course.find(item.path.parent.parent.parent)
        exercise = course.exercise(item.path.parent.name)
        program = reference_program(exercise)
        student = Conversation(exercise, run_here(program))
        item.stash[SIDES] = Sides(student, run_here(program), course.seed())
    # Layers draw their first weights from torch's global generator.
    entropy = _entropy(item)
    random.seed(entropy)
    np.random.seed(entropy % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(entropy % 2**63)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Proxy:
    return Proxy(request.node.stash[SIDES].student)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Proxy:
    sides: Sides = request.node.stash[SIDES]
    if sides.reference is None:
        raise LookupError("a public check has no `reference`: write out the expected values")
    return Proxy(Conversation(sides.student.exercise, sides.reference))


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    return np.random.default_rng(_entropy(request.node))
