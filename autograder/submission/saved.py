"""Finds the student's classes that a collected file names, as `torch.save(model)` does.

A pickle holds the names of a class and of its module, and no code. The file is only searched for
those names here, and is never loaded.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from autograder.submission.modules import Module

_CLASS = re.compile(r"\bclass\s+(\w{1,200})")
_MAX_CLASSES = 200


class Saved(NamedTuple):
    """A class that must exist before a collected file can be loaded."""

    module: Module
    name: str
    known_as: tuple[str, ...]  # what the file calls its module

    def imports(self) -> Iterator[tuple[str, str]]:
        """Yield each name that loading imports, a package's too, with the module behind it."""
        for dotted in self.known_as:
            for up in range(dotted.count(".") + 1):
                yield dotted.rsplit(".", up)[0], self.module.name.rsplit("/", up)[0]


def saved_classes(modules: Iterable[Module], files: Sequence[bytes]) -> Iterator[Saved]:
    defined = ((m, name) for m in modules for cell in m.code for name in _CLASS.findall(cell.text))
    for module, name in list(dict.fromkeys(defined))[:_MAX_CLASSES]:
        paths = [*(".".join(module.key[at:]) for at in range(len(module.key))), "__main__"]
        known_as = [path for path in paths if any(_names(data, path, name) for data in files)]
        if known_as and name in module.binders:
            yield Saved(module, name, tuple(known_as))


def _names(data: bytes, module: str, name: str) -> bool:
    """Say whether a pickle names a class, by the opcode GLOBAL or by two SHORT_BINUNICODE."""
    words = [word.encode(errors="replace")[:255] for word in (name, module)]
    counted = (b"\x8c%c%b" % (len(word), word) in data for word in words)
    return b"c%b\n%b\n" % (words[1], words[0]) in data or all(counted)
