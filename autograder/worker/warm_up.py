"""Work done once in the fork server, so that no worker has to do it again.

A worker lives for some milliseconds, and most of them go on first uses and on page faults.
"""

import contextlib
import ctypes
import gc
from pathlib import Path
from typing import Any

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.executor import Executor
from autograder.worker.program import Program

_HUGE_PAGE = 2 * 2**20
_MADV_COLLAPSE = 25

# Each is a tour of the operations that answers commonly use, and answers nothing.
_TOURS = {
    "numpy": """
def tour(x):
    import numpy as np
    np.linalg.eigh(x.T @ x), np.linalg.solve(x.T @ x + np.eye(3), x[0]), np.linalg.pinv(x)
    for y in (x, x.astype(np.float32)):
        np.where(y > 0, np.exp(-abs(y)), np.sign(y)) / np.sqrt(np.maximum(y, 1) ** 2) - 2 * y
        np.outer(y.mean(axis=0), y.var(axis=0)), np.sum(y.clip(0, 1)), np.einsum("ij->j", y)
    return x.std(axis=0), x.tolist()
""",
    "torch": """
def tour(model, x):
    import torch
    from torch.nn import functional
    x = x.detach().clone().requires_grad_()
    logits = model(x)
    loss = functional.cross_entropy(logits, torch.tensor([0, 1]))
    loss = loss + functional.softplus(-logits).mean() - functional.logsigmoid(logits).sum()
    loss = loss + functional.binary_cross_entropy_with_logits(logits, torch.ones_like(logits))
    (gradient,) = torch.autograd.grad(loss / 2, x, retain_graph=True)
    logits.backward(torch.ones_like(logits))
    torch.optim.SGD(model.parameters(), lr=0.1).step()
    return (x + 0.1 * gradient.sign()).clamp(0, 1), loss
""",
}


def warm_up(library: str) -> None:
    arguments: tuple[Any, ...] = (np.arange(12.0).reshape(4, 3),)
    if library == "torch":
        import torch
        from torch import nn

        torch.set_num_threads(1)
        # mkldnn compiles a kernel for each new shape, which costs more than it saves here.
        torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        layers = nn.Conv2d(1, 2, 3), nn.ReLU(), nn.Flatten(), nn.BatchNorm1d(8), nn.Tanh()
        arguments = nn.Sequential(*layers, nn.Linear(8, 3)).eval(), torch.ones(2, 1, 4, 4)
    load = protocol.load_all(Program.of(_TOURS[library], {"tour": "tour"}))
    call = protocol.FIRST_CALL + wire.encode(protocol.Call("tour", arguments), as_argument)
    executor = Executor()
    # Python specialises code only after several runs, and writes to it when it does.
    for _ in range(20):
        for request in (load, call):
            reply = executor.answer(request)
    if reply[:1] != protocol.VALUE:
        raise RuntimeError(f"{library} does not work: {wire.decode(reply[1:])}")


def make_forks_cheap() -> None:
    gc.freeze()  # a worker's collections then leave these pages shared
    # Huge pages make the page tables, which a fork copies, 512 times smaller. Linux 6.1 and on.
    madvise = ctypes.CDLL(None).madvise
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/maps").read_text().splitlines():
            span, rights, _, _, _, *name = line.split()
            if rights == "rw-p" and name in ([], ["[heap]"]):
                start, end = (int(address, 16) for address in span.split("-"))
                for page in range(-(-start // _HUGE_PAGE), end // _HUGE_PAGE):
                    madvise(ctypes.c_void_p(page * _HUGE_PAGE), _HUGE_PAGE, _MADV_COLLAPSE)
