"""Finds the attributes by which a student's methods pass values to each other.

A stand-in keeps what the reference keeps. Code that reads what the student's own method would
have kept can then fail through no fault of its own.
"""

import ast
import re

from autograder.course.source import owner
from autograder.feedback.attempt import Attempt
from autograder.feedback.listings import places_of
from autograder.submission.definitions import last_definitions

_ATTRIBUTE = re.compile(r"\.(\w+)")


def lacked_attribute(attempt: Attempt) -> bool:
    """Say whether code raised on an attribute that its helper sets, and the stand-in does not."""
    frames = [frame for f in attempt.failures if f.error for frame in f.error.frames[-1:]]
    places = places_of(attempt.exercise, attempt.reading.program, frames)
    lines = "\n".join(s.source.split("\n")[line - s.line] for s, line in places)
    own, right = last_definitions(attempt.reading.program), attempt.exercise.reference_definitions
    return any(
        (_set_by(own[name]) - _set_by(right[name])) & {*_ATTRIBUTE.findall(lines)}
        for name in attempt.replaced
        if name in own and name in right
    )


def shared_attributes(attempt: Attempt) -> list[str]:
    """List the attributes that the marked method reads, and that a wrong one would have set."""
    own, prefix = last_definitions(attempt.reading.program), f"{owner(attempt.function)}."
    if attempt.function not in own or attempt.with_repaired_helpers:
        return []
    siblings = (n for n in attempt.helped_by if n.startswith(prefix) and n != f"{prefix}__init__")
    kept = {attribute for name in siblings if name in own for attribute in _set_by(own[name])}
    return sorted(kept & on_self(own[attempt.function], ast.Load))


def _set_by(definition: ast.stmt) -> set[str]:
    return on_self(definition, ast.Store)


def on_self(definition: ast.stmt, use: type[ast.expr_context]) -> set[str]:
    """Name the attributes of `self` that a definition reads or sets."""
    nodes = (n for n in ast.walk(definition) if isinstance(n, ast.Attribute) and type(n.ctx) is use)
    return {node.attr for node in nodes if getattr(node.value, "id", "") == "self"}
