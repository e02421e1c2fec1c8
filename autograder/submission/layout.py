"""Lays a student's files over the handout's, however they were packed.

A package may come whole, from inside its folder, or as loose files. Each is put where the starter
has it, and the course's own files are added, so that all imports among them work.
"""

from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.submission.documents import Document, script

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
    given = {name: script(name, text) for name, text in provided.items()}
    own, notes = [], []
    for document in _moved(documents, [*starters]) if starters else documents:
        path = document.path or document.file
        theirs = next((given[name] for name in given if f"/{path}".endswith(f"/{name}")), None)
        if theirs is None or theirs.cells[0].text.strip() != document.cells[0].text.strip():
            own.append(document)
            if theirs:
                notes.append(
                    f"`{document.file}` differs from the course's `{theirs.file}`. Code that "
                    "imports it gets the course's."
                )
    lacking = starters.keys() - {document.path for document in own}
    return Layout(own, [*given.values(), *(script(n, starters[n]) for n in sorted(lacking))], notes)


def _moved(documents: list[Document], starters: list[str]) -> list[Document]:
    """Give each starter's path to the file that ends most like it. Its neighbours move with it."""
    paths = {document.file: tuple(document.file.split("/")) for document in documents}
    targets = [tuple(name.split("/")) for name in starters]
    pairs = [(_shared_end(old, new), old, new) for old in paths.values() for new in targets]
    places: dict[Parts, Parts] = {}
    folders: dict[Parts, Parts] = {}
    for shared, old, new in sorted(pairs, key=lambda pair: (-pair[0], len(pair[1]), len(pair[2]))):
        # Every package has an `__init__.py`, so that name alone says nothing.
        if shared > (old[-1] == "__init__.py") and old not in places and new not in places.values():
            places[old] = new
            for up in range(1, shared + 1):
                folders.setdefault(old[:-up], new[:-up])

    def place(old: Parts) -> str:
        nearest = next((at for at in reversed(range(len(old))) if old[:at] in folders), 0)
        return "/".join(places.get(old) or folders.get(old[:nearest], ()) + old[nearest:])

    in_order = sorted(documents, key=lambda document: paths[document.file] not in places)
    return [document._replace(path=place(paths[document.file])) for document in in_order]


def _shared_end(one: Parts, other: Parts) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    differing = (at for at, (a, b) in enumerate(pairs) if a.casefold() != b.casefold())
    return next(differing, min(len(one), len(other)))
