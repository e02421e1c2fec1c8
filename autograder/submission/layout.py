"""Lays a student's files over the handout's, however they were packed.

A package may come whole, from inside its folder, or as loose files. Each is put where the starter
has it, and the course's own files are added, so that all imports among them work.
"""

import re
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.submission.documents import Document
from autograder.submission.files import is_python
from autograder.submission.writefile import code_of, scripts, unpacked

Parts = tuple[str, ...]


class Layout(NamedTuple):
    own: list[Document]
    given: list[Document]  # the provided files, and the starter's that were not handed in
    notes: list[str]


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
    return Layout(
        own, [*given.values(), *scripts({n: starters[n] for n in sorted(lacking)})], notes
    )


def _moved(documents: list[Document], starters: dict[str, str]) -> list[Document]:
    """Give each starter's path to the file that is most like it. Its neighbours move with it.

    That file defines some of the starter's names and ends like it, or else does one of the two.
    """
    paths = {document.name: tuple(document.name.split("/")) for document in documents}
    own = {paths[d.name]: _defined(code_of(d)) for d in documents if is_python(d.file)}
    targets = {tuple(name.split("/")): _defined(text) for name, text in starters.items()}
    pairs = [
        (shared_end(old, new), not names.isdisjoint(own.get(old, ())), old, new)
        for old in paths.values()
        for new, names in targets.items()
    ]
    pairs.sort(key=lambda p: (not (p[0] and p[1]), not p[1], -p[0], len(p[2]), len(p[3])))
    places: dict[Parts, Parts] = {}
    folders: dict[Parts, Parts] = {}
    for shared, defines, old, new in pairs:
        # Every package has an `__init__.py`, so that name alone says nothing.
        is_like = defines or shared > (old[-1] == "__init__.py")
        if is_like and old not in places and new not in places.values():
            places[old] = new
            for up in range(1, shared + 1):
                folders.setdefault(old[:-up], new[:-up])

    def place(old: Parts) -> str:
        nearest = next((at for at in reversed(range(len(old))) if old[:at] in folders), 0)
        return "/".join(places.get(old) or folders.get(old[:nearest], ()) + old[nearest:])

    in_order = sorted(documents, key=lambda document: paths[document.name] not in places)
    return [document._replace(path=place(paths[document.name])) for document in in_order]


def _defined(source: str) -> set[str]:
    return set(re.findall(r"(?m)^(?:def|class) +(\w+)", source))


def shared_end(one: Parts, other: Parts) -> int:
    """Count the last parts of two paths that are the same, in any letter case."""
    pairs = zip(reversed(one), reversed(other), strict=False)
    differing = (at for at, (a, b) in enumerate(pairs) if a.casefold() != b.casefold())
    return next(differing, min(len(one), len(other)))
