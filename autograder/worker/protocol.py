"""The messages between a judge and a worker. Each starts with one byte for its kind."""

import json
import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from autograder.worker.program import Program

# A reply repeats its request's number, so stray bytes on the channel are seen at once.
FRAME = struct.Struct("<4sII")  # magic, number, length
MAGIC = b"\x89dl\n"

# Requests
LOAD = b"L"  # JSON: a Setup, or null to go on with the last one; then statements to run
CALL = b"C"  # a Call
FIRST_CALL = b"F"  # a Call that begins a check
PRINTED = b"P"  # asks what has been printed since the check began

# Replies
VALUE = b"V"  # the result, and the positions or keywords of the arguments that changed
RAISED = b"E"  # an Error
REFUSED = b"R"  # one of the two reasons below
STAND_IN = b"S"  # a Call for the reference: the judge answers it, and the reply is still to come

TOO_LARGE = "too_large"
NOT_DIFFERENTIABLE = "not_differentiable"
TOOL_PREFIX = "tool:"


class Setup(NamedTuple):
    """What a worker needs to know before it runs a program's statements."""

    modules: list[str]
    imports: tuple[tuple[str, str, str], ...]
    answers: dict[str, tuple[str, str]]  # each part's module and name
    stand_ins: Mapping[str, tuple[str, ...] | None]  # the functions to replace: see StandIn
    packages: list[str] | None  # all that may be imported, where that is less than is installed


class Call(NamedTuple):
    target: Any  # a part's name, a tool's name, or a Handle
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    keep: bool = False  # leave the result in the worker, and return a handle
    wrt: tuple[int, ...] = ()  # return the gradients for these arguments instead
    upstream: Any = None
    training_state: Any = None  # restore it first, and return the new one with the result


class Error(NamedTuple):
    """An exception in the code under test. Every field is that code's own word."""

    type_name: str
    text: str
    frames: list[tuple[int, int]]  # a statement's index and a line in it, outermost first
    cause: str  # one of result.ErrorCause
    name: str  # of the variable or the module that is missing


def setup_for(
    program: Program,
    stand_ins: Mapping[str, tuple[str, ...] | None] | None = None,
    packages: Iterable[str] | None = None,
) -> Setup:
    modules = {statement.module for statement in program.statements}
    modules.update(imported for _, _, imported in program.imports)
    answers = {part: (answer.module, answer.name) for part, answer in program.answers.items()}
    allowed = None if packages is None else sorted(packages)
    return Setup(sorted(modules), program.imports, answers, stand_ins or {}, allowed)


def load_request(program: Program, setup: Setup | None, indices: Iterable[int]) -> bytes:
    """Ask a worker to run the statements at `indices`."""
    return LOAD + json.dumps((setup, [(at, program.statements[at]) for at in indices])).encode()


def load_all(program: Program) -> bytes:
    """Ask a worker to run a whole program. This is for code that cannot hang."""
    return load_request(program, setup_for(program), range(len(program.statements)))
