"""Matches one model's weights with another's, although it may declare its layers otherwise."""

import math
from collections.abc import Collection, Mapping
from string import digits

Shapes = Mapping[str, tuple[int, ...]]  # of each parameter by name, in the order of declaration
_Layers = Mapping[str, Shapes]  # by the name of the layer that holds them


def partners(wanted: Shapes, given: Shapes, depth: int = 0) -> dict[str, str] | None:
    """Give each wanted name its partner: layer by layer, or else by order, or else by shape.

    The first `depth` pieces of the names have been matched already.
    """
    if len(wanted) != len(given):
        return None
    if _fit(same := dict(zip(wanted, wanted, strict=True)), wanted, given):
        return same
    pairs: dict[str, str] = {}
    if len(wanted) > 1 and all(name.count(".") >= depth for name in (*wanted, *given)):
        for ours, theirs in _like_layers(_layers(wanted, depth), _layers(given, depth)):
            pairs |= partners(ours, theirs, depth + 1) or {}
    taken = set(pairs.values())
    rest = _by_place(
        {name: shape for name, shape in wanted.items() if name not in pairs},
        {name: shape for name, shape in given.items() if name not in taken},
    )
    return _by_place(wanted, given) if rest is None else pairs | rest


def without_constants(own: Shapes, frozen: Collection[str], other: Shapes) -> Shapes:
    """Leave out the frozen parameters that only `own` has, if it has too many.

    Students keep a mask or a table of positions so, where others would use a buffer.
    """
    if len(own) <= len(other):
        return own
    return {name: shape for name, shape in own.items() if name in other or name not in frozen}


def _layers(shapes: Shapes, depth: int) -> _Layers:
    layers: dict[str, dict[str, tuple[int, ...]]] = {}
    for name, shape in shapes.items():
        layers.setdefault(name.split(".")[depth], {})[name] = shape
    return layers


def _like_layers(ours: _Layers, theirs: _Layers) -> list[tuple[Shapes, Shapes]]:
    """Pair layers in order or, where that does not fit or crosses two names, by name first.

    One shared name shows nothing: `fc` is the first of `fc, out` and the last of `hidden, fc`.
    """
    crosses = any(a != b and a in theirs and b in ours for a, b in zip(ours, theirs, strict=False))
    if not crosses and (pairs := _if_alike([*ours.values()], [*theirs.values()])):
        return pairs
    # `fc1` is not the same layer beside `fc0` as it is beside `fc2`.
    renumbered = {name.rstrip(digits) for name in ours.keys() ^ theirs.keys()}
    named = (name for name in ours if name.rstrip(digits) not in renumbered)
    shared = {name for name in named if _outline(ours[name]) == _outline(theirs[name])}
    one, other = ([own for n, own in side.items() if n not in shared] for side in (ours, theirs))
    pairs = _if_alike(one, other)
    if not (pairs or _sizes(one) == _sizes(other)):  # else they are in order, but grouped otherwise
        pairs = _if_alike(sorted(one, key=_outline), sorted(other, key=_outline))
    return [*((ours[name], theirs[name]) for name in sorted(shared)), *pairs]


def _if_alike(one: list[Shapes], other: list[Shapes]) -> list[tuple[Shapes, Shapes]]:
    are_alike = [*map(_outline, one)] == [*map(_outline, other)]
    return [*zip(one, other, strict=True)] if are_alike else []


def _sizes(layers: list[Shapes]) -> list[int]:
    return [math.prod(shape) for layer in layers for shape in layer.values()]


def _outline(layer: Shapes) -> list[list[int]]:
    """Give a layer's shapes without their names, their order and their axes of size 1."""
    return sorted([size for size in shape if size != 1] for shape in layer.values())


def _by_place(wanted: Shapes, given: Shapes) -> dict[str, str] | None:
    def by_shape(shapes: Shapes) -> list[str]:
        return sorted(shapes, key=shapes.__getitem__)

    for ours, theirs in (wanted, given), (by_shape(wanted), by_shape(given)):
        if _fit(pairs := dict(zip(ours, theirs, strict=True)), wanted, given):
            return pairs
    return None


def _fit(pairs: dict[str, str], wanted: Shapes, given: Shapes) -> bool:
    return all(b in given and math.prod(wanted[a]) == math.prod(given[b]) for a, b in pairs.items())
