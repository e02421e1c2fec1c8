"""Lays a student's files over the handout's, however they were packed.

A package may come whole, from inside its folder, or as loose files. Each is put where the starter
has it, and the course's own files are added, so that all imports among them work.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.submission.documents import Document
from autograder.submission.files import is_python, is_set_aside
from autograder.submission.writefile import code_of, scripts, unpacked

Parts = tuple[str, ...]

_APART = "other copies"  # the folder for those that must not hide the package from its own imports


class Layout(NamedTuple):
    own: list[Document]
    provided: list[Document]
    lacking: list[Document]  # the starter's files that were not handed in
    notes: list[str]


class _Pair(NamedTuple):
    """A student's file, and a file of the starter that it is like."""

    old: Parts
    new: Parts
    shared: int  # see `shared_end`
    defines: int  # how many of that file's functions and classes it has
    is_changed: bool
    copy: Parts  # see `copy_of`

    def rank(self) -> tuple[int, ...]:
        """The lowest is the likeliest pair."""
        likeness = not (self.shared and self.defines), not self.defines, -self.shared
        return (
            *likeness,
            not self.is_changed,
            0 if self.shared else -self.defines,
            len(self.old),
            len(self.new),
        )


def lay_out(documents: list[Document], assignment: Assignment) -> Layout:
    exercises = assignment.exercises
    provided = {name: text for item in exercises for name, text in item.provided_code.items()}
    starters = {
        n: t for item in exercises if item.is_package for n, t in item.starter_files.items()
    }
    given = {item.name: item for item in scripts(provided)}
    documents = unpacked(documents)
    own, notes = [], []
    for document in _moved(documents, starters) if starters else documents:
        path = f"/{document.location}"
        theirs = next((given[name] for name in given if path.endswith(f"/{name}")), None)
        if theirs is None or code_of(theirs) != code_of(document):
            own.append(document)
            if theirs:
                notes.append(
                    f"`{document.name}` differs from the course's `{theirs.file}`. Code that "
                    "imports it gets the course's."
                )
    lacking = starters.keys() - {document.path for document in own if not document.appends}
    return Layout(own, [*given.values()], scripts({n: starters[n] for n in sorted(lacking)}), notes)


def _moved(documents: list[Document], starters: dict[str, str]) -> list[Document]:
    """Give each starter's path to the file that is most like it. Its neighbours move with it.

    That file defines some of the starter's names and ends like it, or else does one of the two.
    """
    paths = {document.name: tuple(document.name.split("/")) for document in documents}
    pairs = [*_like_pairs(documents, starters)]
    others = _other_copies(pairs)
    places: dict[Parts, Parts] = {}
    folders: dict[Parts, Parts] = {}
    for pair in sorted((pair for pair in pairs if pair.copy not in others), key=_Pair.rank):
        if pair.old not in places and pair.new not in places.values():
            places[pair.old] = pair.new
            for up in range(1, pair.shared + 1):
                folders.setdefault(pair.old[:-up], pair.new[:-up])

    spare = {pair.old for pair in pairs if pair.shared and not pair.is_changed} - places.keys()

    def place(old: Parts) -> str:
        copy = copy_of(old[:-1], starters)
        if (copy in others or old in spare) and copy != old[:-1]:
            return "/".join((_APART, *old))
        nearest = next((at for at in reversed(range(len(old))) if old[:at] in folders), 0)
        return "/".join(places.get(old) or folders.get(old[:nearest], ()) + old[nearest:])

    in_order = sorted(documents, key=lambda document: paths[document.name] not in places)
    return [document._replace(path=place(paths[document.name])) for document in in_order]


def _like_pairs(documents: list[Document], starters: dict[str, str]) -> Iterator[_Pair]:
    targets = [((*name.split("/"),), _defined(text), text) for name, text in starters.items()]
    for document in documents:
        old = (*document.name.split("/"),)
        copy = copy_of(old[:-1], starters)
        code = code_of(document) if is_python(document.file) else ""
        own = _defined(code)
        for new, names, text in targets:
            shared, defines = shared_end(old, new), len(names & own)
            # Every package has an `__init__.py`, so that name alone says nothing.
            if defines or shared > (old[-1] == "__init__.py"):
                yield _Pair(old, new, shared, defines, code.split() != text.split(), copy)


def _other_copies(pairs: list[_Pair]) -> set[Parts]:
    """Find the copies that have changed a file which a better one has changed too.

    They are kept apart, such as last week's. A mix of two versions of a package may not run.
    """
    changed: dict[Parts, set[Parts]] = {}
    for pair in (pair for pair in pairs if pair.is_changed and pair.shared and pair.defines):
        changed.setdefault(pair.copy, set()).add(pair.new)
    taken, others = set[Parts](), set[Parts]()
    for copy in sorted(
        changed, key=lambda c: (is_set_aside("/".join(c)), -len(changed[c]), len(c))
    ):
        if taken & changed[copy]:
            others.add(copy)
        else:
            taken |= changed[copy]
    return others


def copy_of(folders: Parts, starter_paths: Iterable[str]) -> Parts:
    """Give the folder of the copy of the starter that a file in these folders belongs to."""
    tops = {name.partition("/")[0].casefold() for name in starter_paths if "/" in name}
    starts = (at for at, name in enumerate(folders) if name.casefold() in tops)
    return folders[: max(starts, default=None)]


def _defined(source: str) -> set[str]:
    return set(re.findall(r"(?m)^(?:def|class) +(\w+)", source))


def shared_end(one: Parts, other: Parts) -> int:
    """Count the last parts of two paths that are the same, in any letter case."""
    pairs = zip(reversed(one), reversed(other), strict=False)
    differing = (at for at, (a, b) in enumerate(pairs) if a.casefold() != b.casefold())
    return next(differing, min(len(one), len(other)))
