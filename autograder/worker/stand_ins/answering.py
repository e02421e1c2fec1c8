"""Answers a Question: a stand-in's in the reference's worker, or a call back in the student's."""

import contextlib
import functools
import sys
from operator import attrgetter

from autograder.worker import protocol, wire
from autograder.worker.arguments import TENSORS, with_torch
from autograder.worker.settings import own_generators, seed_generators
from autograder.worker.stand_ins.heap import Heap
from autograder.worker.stand_ins.objects import NotCrossed
from autograder.worker.stand_ins.question import Host, Question, generators, next_draws


class _Raised(Exception):
    """The function that was asked for has raised this exception's cause. It holds the heap."""


def answer(request: bytes | bytearray, host: Host) -> bytes:
    """Make the call. The global generators must be seeded with 0."""
    untouched = _first_draws()
    question = Question(*wire.decode(request, TENSORS, start=1))
    shared = (generators()[at] for at in question.draws)
    heap = Heap(host.own_class, host.setup.question_bytes, shared)
    args, kwargs, modes = heap.read(question.call)
    graph = None
    if graphs := with_torch("stand_ins.graph"):
        graph, torch = graphs.Graph(heap.objects, question.computed), sys.modules["torch"]
        torch.set_grad_enabled(modes[0])
        torch.set_default_dtype(modes[1])
    is_read = question.name.startswith(".")
    function = attrgetter(question.name[1:]) if is_read else host.part(question.name)
    try:
        result = function(*args, **kwargs)
    except (NotCrossed, protocol.Refusal):
        raise
    except (Exception, SystemExit) as error:
        raise _Raised(heap) from error
    # Where the reference gives a view, the student's caller may count on a copy that it can change.
    packet = heap.reply(result, with_views=request[:1] == protocol.CALL_BACK)
    # Few functions draw, so a generator crosses only once a call has shown that it is needed.
    drawn = {at for at, number in enumerate(next_draws()) if number != untouched[at]}
    if drawn.difference(question.draws):
        return protocol.DRAWS + bytes(drawn)
    reply = packet, *(graph.ends() if graph else ([], []))
    if graph and question.upstream is not None:
        reply = graph.gradients(question.upstream)
    return protocol.VALUE + wire.encode(reply, wire.reject, host.setup.question_bytes)


def answer_meanwhile(request: bytes, host: Host) -> tuple[bytes, BaseException | None]:
    """Answer while this side waits for an answer itself, and leave its global state as it is.

    If the function raises, the exception is given beside the answer.
    """
    with contextlib.ExitStack() as restore:
        restore.enter_context(own_generators(0))
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_grad_enabled, torch.is_grad_enabled())
            restore.callback(torch.set_default_dtype, torch.get_default_dtype())
            torch.set_grad_enabled(True)
        try:
            return answer(request, host), None
        except _Raised as raised:
            return protocol.RAISED + _described(raised, host), raised.__cause__
        except Exception:
            return protocol.REFUSED, None


def _described(raised: _Raised, host: Host) -> bytes:
    """Name the exception's classes, and tell what the call had changed, if that can cross."""
    kinds = [(kind.__module__, kind.__name__) for kind in type(raised.__cause__).__mro__]
    try:
        packet = raised.args[0].reply(None, with_views=True)
        return wire.encode((kinds, packet), wire.reject, host.setup.question_bytes)
    except Exception:
        return wire.encode((kinds, None), wire.reject)


@functools.cache
def _first_draws() -> list[float]:
    numbers = next_draws()
    seed_generators(0)
    return numbers
