"""What a tensor is besides its numbers. torch is imported only if there is one to make."""

import importlib
import sys
from typing import Any, NamedTuple, Self

import numpy as np

TENSOR = "tensor"  # the type that wire.py notes before some `TensorFacts`


class FromTensor(np.ndarray):
    """An array that the code returned as a tensor, or that a check has computed from such a one."""

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        if not array.ndim:  # a sum is a number, as it is for any other array
            return array[()]
        return array if type(array) is FromTensor else array.view(FromTensor)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def array_of(tensor: Any) -> np.ndarray:
    """Give the numbers of any tensor. numpy has neither bfloat16 nor sparse arrays."""
    is_short = tensor.dtype is sys.modules["torch"].bfloat16
    array: np.ndarray = (tensor.float() if is_short else tensor).to_dense().numpy(force=True)
    return array


class TensorFacts(NamedTuple):
    """All that the array of a tensor does not tell."""

    dtype: str
    layout: str
    is_parameter: bool
    requires_grad: bool
    grad: Any

    @classmethod
    def of(cls, tensor: Any) -> Self:
        dtype, layout = (str(item).removeprefix("torch.") for item in (tensor.dtype, tensor.layout))
        tracking = (tensor.requires_grad, tensor.grad) if tensor.is_leaf else (False, None)
        return cls(dtype, layout, type(tensor) is sys.modules["torch"].nn.Parameter, *tracking)

    @property
    def is_sparse(self) -> bool:
        return self.layout != "strided"

    @property
    def is_plain(self) -> bool:
        """Whether the tensor is no more than its array."""
        is_tracked = self.is_parameter or self.requires_grad or self.grad is not None
        return not (is_tracked or self.is_sparse or self.dtype == "bfloat16")

    def given_to(self, plain: Any) -> Any:
        """Make the tensor that has these facts, and the numbers of a plain one."""
        torch = importlib.import_module("torch")
        tensor = plain.to(getattr(torch, self.dtype))
        tensor = tensor.to_sparse(layout=getattr(torch, self.layout)) if self.is_sparse else tensor
        tensor = torch.nn.Parameter(tensor, requires_grad=False) if self.is_parameter else tensor
        tensor.requires_grad, tensor.grad = self.requires_grad, self.grad
        return tensor
