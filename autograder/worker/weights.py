"""Matches one model's weights with another's, although it may declare its layers otherwise."""

import math
from collections.abc import Mapping

Shapes = Mapping[str, tuple[int, ...]]  # of each parameter by name, in the order of declaration


def partners(wanted: Shapes, given: Shapes) -> dict[str, str] | None:
    """Give each wanted name its partner: by name, or else by order, or else by shape."""

    def by_shape(shapes: Shapes) -> list[str]:
        return sorted(shapes, key=shapes.__getitem__)

    ways = [(wanted, wanted), (wanted, given), (by_shape(wanted), by_shape(given))]
    for ours, theirs in ways if len(wanted) == len(given) else ():
        pairs = dict(zip(ours, theirs, strict=True))
        if all(
            b in given and math.prod(wanted[a]) == math.prod(given[b]) for a, b in pairs.items()
        ):
            return pairs
    return None
