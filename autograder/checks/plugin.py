"""The pytest plugin that gives a suite its fixtures.

The judge loads it. So can an author, to debug a suite against the reference:
`pytest -p autograder.checks.plugin solutions/<id>/test_hidden.py`.
"""

import hashlib
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
FIXTURES = pytest.StashKey[dict[str, Any]]()


def check_name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def begin(sides: Sides, name: str) -> dict[str, Any]:
    """Seed the global generators for a check, and make its three fixtures.

    Each check has inputs of its own, so adding one changes no other's.
    """
    text = f"{sides.seed}\0{sides.student.exercise.id}\0{name}"
    entropy = int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])
    random.seed(entropy)
    np.random.seed(entropy % 2**32)
    if torch := sys.modules.get("torch"):  # layers draw their first weights from this generator
        torch.default_generator.manual_seed(entropy % 2**63)
    fixtures = {"student": Proxy(sides.student), "rng": np.random.default_rng(entropy)}
    if sides.reference:
        fixtures["reference"] = Proxy(Conversation(sides.student.exercise, sides.reference))
    return fixtures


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
    item.stash[FIXTURES] = begin(item.stash[SIDES], check_name(item))


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    return request.node.stash[FIXTURES]["student"]


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    if "reference" not in request.node.stash[FIXTURES]:
        raise LookupError("a public check has no `reference`: write out the expected values")
    return request.node.stash[FIXTURES]["reference"]


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    return request.node.stash[FIXTURES]["rng"]
