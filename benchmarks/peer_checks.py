"""The checks that stock nbgrader and Otter run: the hidden suites' recorded calls, made again.

It is copied beside the recording and imported in their kernels. It imports nothing of the
engine's, so that they pay for no more than the calls and the comparisons.
"""

import contextlib
import functools
import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

RECORDING = "recording.pickle"


@functools.cache
def _recording() -> dict[str, bytes]:
    return dict(pickle.loads(Path(__file__).with_name(RECORDING).read_bytes()))


def check(name: str, function: Any) -> None:
    """Stops at the first failure. Output is dropped: it is slow, and nbgrader fails a warning."""
    for call in pickle.loads(_recording()[name]):
        before = _contents(call["args"])
        with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()):
            got = _result(function, call)
        assert _contents(call["args"]) == before, "an argument was changed in place"
        if call["tolerance"]:
            _assert_close(got, call["expected"], *call["tolerance"])
        elif name == "shattering_classifier":
            (points, labels), (w, b) = call["args"], got
            _assert_close(np.sign(points @ np.ravel(w) + np.ravel(b)), labels, 0, 0)


def _contents(arguments: tuple[Any, ...]) -> list[bytes]:
    arrays = (item.detach().numpy() if hasattr(item, "detach") else item for item in arguments)
    return [array.tobytes() for array in arrays if isinstance(array, np.ndarray)]


def _result(function: Any, call: dict[str, Any]) -> Any:
    inputs = [call["args"][at].requires_grad_() for at in call["wrt"]]
    result = function(*call["args"], **call["kwargs"])
    if not inputs:
        return result
    import torch

    weighted = result if call["upstream"] is None else result * torch.as_tensor(call["upstream"])
    return torch.autograd.grad(weighted.sum(), inputs, allow_unused=True, materialize_grads=True)


def _assert_close(got: Any, expected: Any, rtol: float, atol: float) -> None:
    if isinstance(expected, (tuple, list)):
        for got_item, item in zip(got, expected, strict=True):
            _assert_close(got_item, item, rtol, atol)
        return
    got = np.squeeze(got.detach().numpy() if hasattr(got, "detach") else got)
    expected = np.squeeze(expected)
    assert got.shape == expected.shape
    if expected.dtype.kind == "f":
        largest = abs(expected[np.isfinite(expected)]).max(initial=0)
        assert np.allclose(got, expected, rtol, atol + rtol * largest / 10, equal_nan=True)
    else:
        assert got.tolist() == expected.tolist()
