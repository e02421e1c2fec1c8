"""Lets an array that is a view of another in the same call be that on the other side too.

A view crosses with its own bytes, like any array, and stays a copy where it cannot be joined.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np


class View(NamedTuple):
    """Where one of a heap's objects lies in another's memory, in bytes."""

    number: int
    base: int
    offset: int
    strides: Sequence[int]


def found(objects: list[Any], arrays: list[int], first_new: int) -> Iterator[View]:
    """Find the new objects that lie inside another. `arrays` numbers the arrays and tensors."""
    new = (objects[number] for number in arrays if number >= first_new)
    if not arrays[1:] or all(isinstance(item, np.ndarray) and item.base is None for item in new):
        return  # most calls have no view, and asking for addresses is slow
    spans = []
    for number in arrays:
        if (array := _memory(objects[number])) is not None:
            start = array.__array_interface__["data"][0]
            low, high = _extent(start, array.strides, array)
            may_join = number >= first_new and _may_join(objects[number])
            spans.append((low, -high, may_join, not array.flags.c_contiguous, number, start, array))
    base, base_low, base_high = 0, 0, 0
    for low, high, may_join, has_gaps, number, start, array in sorted(spans):
        if -high > base_high and not has_gaps:
            base, base_low, base_high = number, low, -high
        elif -high <= base_high and may_join:
            yield View(number, base, start - base_low, array.strides)


def join(objects: list[Any], view: View) -> None:
    """Move a new object into its base's memory. The other side's word for the place is checked."""
    item = objects[view.number]
    array, base = _memory(item), _memory(objects[view.base])
    if array is None or base is None or array.dtype != base.dtype or not base.flags.c_contiguous:
        return
    low, high = _extent(view.offset, view.strides, array)
    if low < 0 or high > base.nbytes:
        return
    array = np.ndarray(array.shape, array.dtype, base, view.offset, view.strides)
    if isinstance(item, np.ndarray):
        objects[view.number] = array.view(type(item))
    else:
        item.data = sys.modules["torch"].from_numpy(array)


def _may_join(item: Any) -> bool:
    """Leave out a tensor whose changes autograd would miss, or on which `.view` could fail."""
    return isinstance(item, np.ndarray) or (item.grad_fn is None and item.is_contiguous())


def _memory(item: Any) -> np.ndarray | None:
    """Give an array through which an object's numbers can be changed, if there is one."""
    torch = sys.modules.get("torch")
    if torch and isinstance(item, torch.Tensor) and item.dtype is not torch.bfloat16:
        item = item.numpy(force=True)
    if not (isinstance(item, np.ndarray) and item.size and item.dtype.kind in "biufc"):
        return None
    array = np.asarray(item)
    return None if array.data.readonly else array  # `flags.writeable` may warn


def _extent(start: int, strides: Sequence[int], array: np.ndarray) -> tuple[int, int]:
    """Give the first byte of an array that has these strides, and the one after its last."""
    low, high = start, start + array.itemsize
    for length, stride in zip(array.shape, strides, strict=True):
        low, high = low + min(stride, 0) * (length - 1), high + max(stride, 0) * (length - 1)
    return low, high
