"""The messages between a judge and a worker. Each starts with one byte for its kind."""

import json
import struct
from typing import Any, NamedTuple

# A reply repeats its request's number, so stray bytes on the channel are seen at once.
FRAME = struct.Struct("<4sII")  # magic, number, length
MAGIC = b"\x89dl\n"

# Requests that carry JSON
PROGRAM = b"N"  # (module names, {part: (module, name)}): forget the last program
STATEMENT = b"S"  # (index, module, source, names defined)
LEND = b"L"  # {name: parameters}: these functions' calls go to the judge from now on
PRINTED = b"P"  # what has been printed since the check began

# Requests that carry wire data, as all replies do
CALL = b"C"  # a Call
FIRST_CALL = b"F"  # a Call that begins a check

# Replies
VALUE = b"V"  # (result, positions or keywords of the arguments that changed)
RAISED = b"E"  # (type's name, text, [(statement, line), ...])
REFUSED = b"R"  # one of the reasons below
BORROW = b"B"  # a Call of a lent name: the judge answers it, and the reply is still to come

TOO_LARGE = "too large"
NOT_DIFFERENTIABLE = "not differentiable"
TOOL_PREFIX = "tool:"


class Call(NamedTuple):
    target: Any  # a part's name, a tool's name, or a Handle
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    keep: bool = False  # leave the result in the worker, and return a handle
    wrt: tuple[int, ...] = ()  # return the gradients for these arguments instead
    upstream: Any = None
    training_state: Any = None  # restore it first, and return the new one with the result


def request(kind: bytes, content: Any) -> bytes:
    return kind + json.dumps(content).encode()
