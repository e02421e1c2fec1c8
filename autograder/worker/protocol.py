"""The messages between a judge and a worker. Each starts with one byte for its kind."""

import json
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from autograder.worker import wire
from autograder.worker.program import Program

# A reply repeats its request's number, so stray bytes on the channel are seen at once.
FRAME = struct.Struct("<4sII")  # magic, number, length
MAGIC = b"\x89dl\n"

# Requests
LOAD = b"L"  # JSON: a Setup, or null to go on with the last one; then statements to run
CALL = b"C"  # a Call
FIRST_CALL = b"F"  # a Call that begins a check
AVOID = b"A"  # JSON: what the reference must not run for the next Question: see bypass.py
PRINTED = b"P"  # asks what has been printed since the check began
TRACE = b"T"  # starts to note which lines run; a second one stops, and asks for them

# Replies
VALUE = b"V"  # the result, and the positions or keywords of the arguments that changed;
# then, if there is more to tell, a dict: see Executor._call
RAISED = b"E"  # an Error's fields and then, under rules, the same dict
REFUSED = b"R"  # one of the reasons below

# With CALL, a stand-in's Question. The judge passes it on to the reference's worker as a request,
# and brings back that worker's reply. The student's own reply is then still to come.
STAND_IN = b"S"
# Before it replies, the reference may ask a Question of the method that is being marked. The
# student's worker then sends STAND_IN, CALL_BACK and its reply. Such questions may nest.
CALL_BACK = b"B"
DRAWS = b"D"  # a byte for each global generator that must cross with that Question

_QUESTION_BYTES = 32_000_000

TOO_LARGE = "too_large"
NOT_DIFFERENTIABLE = "not_differentiable"
OTHER_WEIGHTS = "other_weights"
CAME_BACK = "came_back"  # see bypass.py
TOOL_PREFIX = "tool:"

# What a Call may want
READ = "read"  # the target's own value: it is a variable, and is not called
CHANGES = "changes"  # the arguments as the call left them: see in_place.py
HOLD = "hold"  # a number for the result, so that pieces of it can be handed back as they are

# Each of these runs a Python function once for every item, so `loops: false` forbids it.
HIDDEN_LOOPS = (
    *("map", "filter", "functools.reduce", "itertools.starmap", "itertools.accumulate"),
    *("numpy.vectorize", "numpy.frompyfunc", "numpy.apply_along_axis", "torch.Tensor.apply_"),
)


class Refusal(Exception):
    """A call that the engine cannot answer. Its text is the reason."""


class Rules(NamedTuple):
    """What the exercise forbids and demands of the part that is being marked."""

    forbid: Sequence[str]
    must_call: Sequence[str]
    loops: bool
    provided: Sequence[str]  # these modules are the course's, and are not watched


class Broken(NamedTuple):
    rule: str  # "forbidden" or "loop"
    name: str  # as the rules list it; empty for a loop that is written out
    statement: int
    line: int


class Setup(NamedTuple):
    """What a worker needs to know before it runs a program's statements."""

    modules: list[str]
    imports: tuple[tuple[str, str, str], ...]
    answers: dict[str, tuple[str, str]]  # each top-level answer's module and name
    stand_ins: Mapping[str, tuple[str, ...] | None] = {}  # what to replace: see StandIn
    packages: list[str] | None = None  # all that may be imported, if less than is installed
    part: str = ""  # the one that is being marked
    rules: Rules | None = None
    result_bytes: int = wire.RESULT_BYTES
    versions: Mapping[str, int] = {}  # see Program.versions
    arrays: Mapping[str, Sequence[str]] = {}  # the parameters for which a stand-in needs an array

    @property
    def question_bytes(self) -> int:
        return question_bytes(self.result_bytes)


class Call(NamedTuple):
    target: Any  # a part's name, a tool's name, or a Handle
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    keep: bool = False  # leave the result in the worker, and return a handle
    wrt: tuple[int, ...] = ()  # return the gradients for these arguments instead
    upstream: Any = None
    wants: tuple[str, ...] = ()
    once: str = ""  # a hash of the arguments: a call with the same one gets the same result
    remote: tuple[int | str, ...] = ()  # with CHANGES, the arguments that the check has no copy of

    @property
    def is_tool(self) -> bool:
        return isinstance(self.target, str) and self.target.startswith(TOOL_PREFIX)

    @property
    def arguments(self) -> dict[int | str, Any]:
        """Each argument, by its position or its keyword."""
        return dict(enumerate(self.args)) | (self.kwargs or {})


class Error(NamedTuple):
    """An exception in the code under test. Every field is that code's own word."""

    type_name: str
    text: str
    frames: list[tuple[int, int]]  # a statement's index and a line in it, outermost first
    cause: str  # one of result.ErrorCause
    name: str  # of the variable, the attribute or the module that is missing


def question_bytes(result_bytes: int) -> int:
    """Give the limit on a stand-in's call and on its reply, which may hold a model and a batch."""
    return max(result_bytes, _QUESTION_BYTES)


def changes_bytes(result_bytes: int, request_bytes: int) -> int:
    """Give the limit on a reply with CHANGES. It holds arguments twice, and their gradients."""
    return 4 * result_bytes + 3 * request_bytes  # an argument may be an earlier result


def setup_for(program: Program, **settings: Any) -> Setup:
    modules = sorted(program.modules)
    answers = {part: (answer.module, answer.name) for part, answer in program.answers.items()}
    return Setup(modules, program.imports, answers, versions=program.versions(), **settings)


def load_request(program: Program, setup: Setup | None, indices: Iterable[int]) -> bytes:
    """Ask a worker to run the statements at `indices`."""
    return LOAD + json.dumps((setup, [(at, program.statements[at]) for at in indices])).encode()


def begins_program(load: bytearray) -> bool:
    """Say whether a request to load has a Setup."""
    return not load.startswith(LOAD + b"[null")


def load_all(program: Program) -> bytes:
    """Ask a worker to run a whole program. This is for code that cannot hang."""
    setup = setup_for(program, result_bytes=wire.MAX_BYTES)
    return load_request(program, setup, range(len(program.statements)))
