"""Finds the classes that a collected file names, as `torch.save(model)` does.

A pickle holds the names of a class and of its module, and no code. The file is only searched for
those names here, and is never loaded.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from autograder.submission.files import is_set_aside
from autograder.submission.modules import Module, Project

# Up to protocol 3, a pickle has GLOBAL and then both names. Later ones count each name's letters.
_GLOBAL = re.compile(rb"c(?<!cc)([\w.]{1,300}+)\n(\w{1,200}+)\n")
_COUNTED = re.compile(rb"\x8c.([\w.]{1,255}+)\x94", re.DOTALL)
_MAIN = "__main__"


class Saved(NamedTuple):
    """A module with classes that must exist before a collected file can be loaded."""

    module: Module
    known_as: str  # what the file calls it
    classes: list[str]

    def imports(self) -> Iterator[tuple[str, str]]:
        """Yield each name that loading imports, a package's too, with the module behind it."""
        for up in range(self.known_as.count(".") + 1):
            yield self.known_as.rsplit(".", up)[0], self.module.name.rsplit("/", up)[0]


def saved_classes(project: Project, files: Sequence[bytes]) -> Iterator[Saved]:
    """Yield each module that fits a name in these files. Several may fit one name."""
    pairs = {(a.decode(), b.decode()) for data in files for a, b in _GLOBAL.findall(data)}
    words = {word.decode() for data in files for word in _COUNTED.findall(data)}
    for module in project.modules if pairs or words else ():
        paths = [".".join(module.key[at:]) for at in range(len(module.key))]
        for path in paths + [_MAIN] * (module not in project.given):
            # The bytes before GLOBAL may be letters too.
            names = {name for holder, name in pairs if f"c{holder}".endswith(f"c{path}")}
            names |= words if path in words else set()
            if classes := sorted(name for name in names if _is_class(module, name)):
                yield Saved(module, path, classes)


def likeliest(saved: Collection[Saved], own: Module, in_use: Collection[Module]) -> list[Saved]:
    """Choose one module for each name. `own` has the answer, which needs those `in_use`."""
    imported = {link.module for at in range(len(own.statements)) if (link := own.link_at(at))}

    def rank(one: Saved) -> tuple[bool, ...]:
        module = one.module
        is_given = module in module.project.given
        uses = module is own, module in in_use, module in imported
        return is_given, *uses, not is_set_aside(module.file)

    return list({one.known_as: one for one in sorted(saved, key=rank)}.values())


def _is_class(module: Module, name: str) -> bool:
    return any(module.statements[at].kind == "class" for at in module.binders.get(name, ()))
