"""Answers a stand-in's question, in the reference's worker."""

import contextlib
import functools
import sys
from typing import Any

from autograder.worker import protocol, wire
from autograder.worker.arguments import REVIVERS, with_torch
from autograder.worker.settings import seed_generators
from autograder.worker.stand_ins.heap import Heap
from autograder.worker.stand_ins.question import Host, Question, generators, next_draws


def answer(
    request: bytes | bytearray, host: Host, guard: contextlib.AbstractContextManager[Any]
) -> bytes:
    """Make the call within `guard`. The global generators must be seeded with 0."""
    untouched = _first_draws()
    question = Question(*wire.decode(request, REVIVERS, start=1))
    shared = (generators()[at] for at in question.draws)
    heap = Heap(host.own_class, host.setup.result_bytes, shared)
    args, kwargs, modes = heap.read(question.call)
    graph = None
    if graphs := with_torch("stand_ins.graph"):
        graph, torch = graphs.Graph(heap.objects, question.computed), sys.modules["torch"]
        torch.set_grad_enabled(modes[0])
        torch.set_default_dtype(modes[1])
    with guard:
        result = host.part(question.name)(*args, **kwargs)
    packet = heap.reply(result)
    # Few functions draw, so a generator crosses only once a call has shown that it is needed.
    drawn = {at for at, number in enumerate(next_draws()) if number != untouched[at]}
    if drawn.difference(question.draws):
        return protocol.DRAWS + bytes(drawn)
    reply = packet, *(graph.ends() if graph else ([], []))
    if graph and question.upstream is not None:
        reply = graph.gradients(question.upstream)
    return protocol.VALUE + wire.encode(reply, wire.reject, host.setup.result_bytes)


@functools.cache
def _first_draws() -> list[float]:
    numbers = next_draws()
    seed_generators(0)
    return numbers
