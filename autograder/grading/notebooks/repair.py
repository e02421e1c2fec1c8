"""Matches a student's cells with the source's, and puts the source's tests and locked cells in.

A cell is known by its `grade_id`, or else by Jupyter's id, its text or its place.
"""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.course.notebooks.source import SourceCell
from autograder.feedback.reports.wording import some_of
from autograder.submission.documents import Cell

_ALIKE = 0.5  # the share of their words at which an edited cell is taken for the source's
_COMPARED_CHARACTERS = 2000


@dataclass(frozen=True)
class Placed:
    """A cell of the notebook that is run."""

    kind: str
    text: str
    source: SourceCell | None = None  # None for one that the student added
    number: int | None = None  # in the student's file. None for one that was put back
    pictures: tuple[bytes, ...] = ()
    copy_of: SourceCell | None = None  # for an added cell that has another's label

    @property
    def role(self) -> str:
        return self.source.role if self.source else "added"

    @property
    def is_own(self) -> bool:
        """Whether the student could edit it."""
        return not (self.source and self.source.is_fixed)

    @property
    def is_changed(self) -> bool:
        """Whether it holds anything that the student wrote."""
        source = self.source or self.copy_of
        given = source.released.split() if source else []
        return self.is_own and self.text.split() not in ([], given)


@dataclass
class Repaired:
    cells: list[Placed]
    repairs: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def needs_a_look(self) -> bool:
        """A locked cell also differs, for everyone, once the instructor has corrected it."""
        return bool(self.repairs.keys() - {_EDITED})

    @property
    def notes(self) -> list[str]:
        return [
            f"{what}: {some_of([f'`{id_}`' for id_ in ids], 8)}."
            for what, ids in self.repairs.items()
        ]


_COPIED = "Of these cells there were several copies, and the others ran as ordinary cells"
_UNLABELLED = "These cells had lost their nbgrader labels, and were found by their text or place"
_RETYPED = "These cells had another type, which was changed back"
_EDITED = "These locked cells differed from the course's, whose own text was used"
_MISSING = "These cells were not found, and were put back as they were handed out"


def repair(own: Sequence[Cell], source: Sequence[SourceCell]) -> Repaired:
    repaired = Repaired([])
    named = _named(own, source)
    places = _by_id(own, source, named, repaired)  # a source cell's index, and the student's
    _by_text(own, source, places)
    _by_place(own, source, places, answers_only=False)
    _by_place(own, source, places, answers_only=True)
    matched = {at: source[index] for index, at in places.items()}
    put_back: dict[int, list[SourceCell]] = defaultdict(list)  # by the cell that they go before
    at = 0
    for index, cell in enumerate(source):
        if index in places:
            at = places[index] + 1
        elif cell.role != "plain":
            # A test goes after the cells that the student has added, where the answer may be.
            while cell.role == "test" and at < len(own) and at not in matched:
                at += 1
            put_back[at].append(cell)
            if cell.released.strip():
                repaired.repairs[_MISSING].append(cell.grade_id)
    for at in range(len(own) + 1):
        repaired.cells += (
            Placed(cell.kind, cell.unanswered, cell) for cell in put_back.get(at, ())
        )
        if at < len(own):
            placed = _placed(own[at], matched.get(at), repaired)
            if at in named and at not in matched:
                placed = replace(placed, copy_of=source[named[at]])
            repaired.cells.append(placed)
    return repaired


def _placed(cell: Cell, source: SourceCell | None, repaired: Repaired) -> Placed:
    if source is None or source.role == "plain":
        return Placed(cell.kind, cell.text, source, cell.number, cell.pictures)
    if source.grade_id not in cell.ids:
        repaired.repairs[_UNLABELLED].append(source.grade_id)
    if cell.kind != source.kind:
        repaired.repairs[_RETYPED].append(source.grade_id)
    if not source.is_fixed:
        return Placed(source.kind, cell.text, source, cell.number, cell.pictures)
    if cell.text.split() not in (source.released.split(), source.source.split()):
        repaired.repairs[_EDITED].append(source.grade_id)
    return Placed(source.kind, source.graded, source, cell.number)


def _named(own: Sequence[Cell], source: Sequence[SourceCell]) -> dict[int, int]:
    """Give, for each of the student's cells that has a source cell's id, that cell's index."""
    known = {cell.id: index for index, cell in enumerate(source) if cell.id}
    labelled = {cell.grade_id: index for index, cell in enumerate(source) if cell.grade_id}
    named = {}
    for at, cell in enumerate(own):
        *jupyters, label = cell.ids or ("",)
        if (index := labelled.get(label, known.get(jupyters[0] if jupyters else ""))) is not None:
            named[at] = index
    return named


def _strays(own: Sequence[Cell], source: Sequence[SourceCell], named: dict[int, int]) -> set[int]:
    """Find the cells that stand under a later question's text than their label belongs to."""
    texts = {cell.released.strip(): index for index, cell in reversed([*enumerate(source)])}
    strays, above = set(), -1
    for at, cell in enumerate(own):
        index = named.get(at, texts.get(cell.text.strip()) if cell.text.strip() else None)
        if index is not None and source[index].role not in ("answer", "written"):
            above = index
        elif index is not None and index < above:
            strays.add(at)
    return strays


def _by_id(
    own: Sequence[Cell], source: Sequence[SourceCell], named: dict[int, int], repaired: Repaired
) -> dict[int, int]:
    copies: dict[int, list[int]] = defaultdict(list)
    for at, index in named.items():
        copies[index].append(at)
    places, strays = {}, _strays(own, source, named)
    for index, ats in copies.items():
        # nbgrader takes the last copy. That must not be an unanswered one, an edited test, or one
        # that was made to answer a later question in.
        given = source[index].released.split()
        sound = [at for at in ats if (own[at].text.split() == given) == source[index].is_fixed]
        places[index] = ([at for at in sound if at not in strays] or sound or ats)[-1]
        while source[index].role == "written" and places[index] - 1 in sound:
            places[index] -= 1  # the cell was split, and its later pieces follow as added cells
        if ats[1:] and source[index].grade_id:
            repaired.repairs[_COPIED].append(source[index].grade_id)
    return places


def _by_text(own: Sequence[Cell], source: Sequence[SourceCell], places: dict[int, int]) -> None:
    """Match the cells that are as they were handed out, in their order."""
    indices = {at: index for index, at in places.items()}
    theirs = [indices.get(at, cell.text.strip() or None) for at, cell in enumerate(own)]
    ours = [index if index in places else c.released.strip() for index, c in enumerate(source)]
    matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=len(own) > 1000)
    for index, at, size in matcher.get_matching_blocks():
        places.update(zip(range(index, index + size), range(at, at + size), strict=True))


def _by_place(
    own: Sequence[Cell], source: Sequence[SourceCell], places: dict[int, int], answers_only: bool
) -> None:
    """Match a cell among those between its matched neighbours.

    It gets the one that is most like it or, with `answers_only`, the first of its type. Locked
    code is never matched so, since a wrong guess would overwrite an answer.
    """
    taken, start = set(places.values()), 0
    words = [set(cell.text[:_COMPARED_CHARACTERS].split()) for cell in own]
    for index, cell in enumerate(source):
        if index not in places and not (cell.is_fixed and cell.kind == "code"):
            stop = next((at for at in range(start, len(own)) if at in taken), len(own))
            free = [at for at in range(start, stop) if own[at].kind == cell.kind and words[at]]
            if answers_only:
                free *= cell.role in ("answer", "written")
            else:
                given = set(cell.released[:_COMPARED_CHARACTERS].split())
                shares = {at: len(given & words[at]) / len(given | words[at]) for at in free}
                free = sorted((at for at in free if shares[at] >= _ALIKE), key=lambda a: -shares[a])
            if free:
                places[index] = free[0]
                taken.add(free[0])
        start = places.get(index, start - 1) + 1
