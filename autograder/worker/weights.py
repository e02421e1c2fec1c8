"""Matches one model's weights with another's, although it may declare its layers otherwise."""

import math
from collections.abc import Mapping
from string import digits

Shapes = Mapping[str, tuple[int, ...]]  # of each parameter by name, in the order of declaration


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


def _layers(shapes: Shapes, depth: int) -> dict[str, Shapes]:
    layers: dict[str, dict[str, tuple[int, ...]]] = {}
    for name, shape in shapes.items():
        layers.setdefault(name.split(".")[depth], {})[name] = shape
    return {**layers}


def _like_layers(ours: dict[str, Shapes], theirs: dict[str, Shapes]) -> list[tuple[Shapes, Shapes]]:
    """Pair the layers that have one name and, if the others are all alike, those in order."""
    # `fc1` is not the same layer beside `fc0` as it is beside `fc2`.
    renumbered = {name.rstrip(digits) for name in ours.keys() ^ theirs.keys()}
    named = (name for name in ours if name.rstrip(digits) not in renumbered)
    shared = {name for name in named if _outline(ours[name]) == _outline(theirs[name])}
    one, other = (
        sorted((layer for name, layer in side.items() if name not in shared), key=_outline)
        for side in (ours, theirs)
    )
    are_alike = [*map(_outline, one)] == [*map(_outline, other)]
    in_order = zip(one, other, strict=True) if are_alike else ()
    return [*((ours[name], theirs[name]) for name in sorted(shared)), *in_order]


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
