"""Runs in a worker that is kept, to tell whether a student's code has altered a library."""

import sys
from typing import Any

_LIBRARIES = (
    *("builtins", "math", "random", "numpy", "numpy.random", "numpy.linalg"),
    *("torch", "torch.nn", "torch.nn.functional"),
)
_originals: dict[tuple[str, str], Any] = {}


def libraries_intact() -> bool:
    """Say whether the libraries stand as at the first call. `np.sum = 0` would change them."""
    if not _originals:
        for library in filter(sys.modules.__contains__, _LIBRARIES):
            public = (item for item in vars(sys.modules[library]).items() if item[0][0] != "_")
            _originals.update({(library, name): value for name, value in public})
    return all(
        (now := vars(sys.modules[library]).get(name)) is original or _rewrapped(now, original)
        for (library, name), original in _originals.items()
    )


def _rewrapped(now: Any, original: Any) -> bool:
    """torch wraps some functions of its own when it first makes an optimiser."""
    same_name = getattr(now, "__name__", None) == getattr(original, "__name__", "")
    return same_name and str(getattr(now, "__module__", "")).startswith("torch")
