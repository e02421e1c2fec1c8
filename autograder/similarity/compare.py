"""Finds pairs that share code which hardly anyone else has.

copydetect reduces code to tokens, blind to names, comments and layout, and hashes each run of
them. A run counts only if neither the handout nor much of the class has it.
"""

import io
import itertools
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment
from autograder.grading.notebooks.own_code import given_code, own_code
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from autograder.submission.work import Upload

RUN = 25  # characters of tokens in one fingerprint
MIN_SHARED = 60  # fingerprints: several lines, which one short answer cannot reach
MAX_CHARACTERS = 50_000  # of one student's code for one exercise
MAX_PAIRS = 100


@dataclass
class Piece:
    """One function or other statement. No run spans two, so their order makes no difference."""

    source: str
    places: dict[int, list[int]]  # a fingerprint, and where it starts among the tokens
    offsets: NDArray[np.int64]  # copydetect's map from tokens back to the source

    def spans(self, fingerprints: set[int]) -> list[tuple[int, int]]:
        """Find the start and end in the source of each stretch with these fingerprints."""
        from copydetect.utils import get_copied_slices

        starts = [at for one in fingerprints & self.places.keys() for at in self.places[one]]
        if not starts:
            return []
        slices = get_copied_slices(np.array(starts), RUN)
        shifts = np.searchsorted(self.offsets[:, 0], slices).clip(0, len(self.offsets) - 1)
        return [(int(start), int(end)) for start, end in (slices + self.offsets[shifts, 1]).T]


@dataclass
class Author:
    """One student's code, and those of its fingerprints that few others have."""

    label: str
    pieces: dict[str, list[Piece]]  # by exercise
    rare: set[int] = field(default_factory=set)

    @property
    def fingerprints(self) -> set[int]:
        return set().union(*(piece.places for own in self.pieces.values() for piece in own))


@dataclass(frozen=True)
class Pair:
    first: Author
    second: Author
    share: float  # of the rare code of whichever has less of it

    @property
    def shared(self) -> set[int]:
        return self.first.rare & self.second.rare


@dataclass(frozen=True)
class Findings:
    pairs: list[Pair]  # the most alike
    alike: int  # how many there are in all
    students: int
    common_above: int
    skipped: list[str]  # with no code to compare


@lru_cache(maxsize=2000)
def _piece(source: str) -> Piece:
    try:
        from copydetect import CodeFingerprint
    except ImportError:
        raise UserError(
            "This needs copydetect. In your clone of dl-autograder, run: "
            "pip install '.[similarity]'"
        ) from None

    source = source.strip("\n")
    with warnings.catch_warnings(action="ignore"):
        found = CodeFingerprint("answer.py", RUN, 1, language="python", fp=io.StringIO(source))
    places = {int(one): [int(at) for at in starts] for one, starts in found.hash_idx.items()}
    return Piece(source, places, found.offsets)


def _answers(paths: Sequence[Path], assignment: Assignment) -> dict[str, list[str]]:
    found = {}
    for id_, exercise in load_work(read_files(paths), assignment).exercises.items():
        # The loader has already left out the experiments, the checks and scratch work.
        programs = (readings[0].program for readings in exercise.readings.values())
        statements = dict.fromkeys(s for program in programs for s in program.statements)
        sources = [statement.source.strip("\n") for statement in statements]
        found[id_] = [source for source in sources if not source.startswith(("import ", "from "))]
    return found


def _author(upload: Upload, assignment: Assignment) -> Author:
    label = f"{upload.name} ({upload.student})" if upload.name else upload.student
    try:
        code = (own_code if assignment.is_imported else _answers)(upload.paths, assignment)
    except GraderFault:
        return Author(label, {})
    pieces = {}
    for id_, own in code.items():
        sizes = itertools.accumulate(map(len, own))
        own = [text for text, size in zip(own, sizes, strict=True) if size <= MAX_CHARACTERS]
        if own:
            pieces[id_] = [_piece(source) for source in own]
    return Author(label, pieces)


def _handed_out(assignment: Assignment) -> set[int]:
    if assignment.is_imported:
        return set().union(*(_piece(text).places for text in given_code(assignment)))
    texts = [
        (e.starter, e.experiment or "", *e.statement.split("```")[1::2])
        for e in assignment.exercises
    ]
    return set().union(*(_piece(text).places for text in itertools.chain(*texts)))


def compare(assignment: Assignment, uploads: Sequence[Upload], threshold: float) -> Findings:
    """Find the pairs that share at least `threshold` of their rare code."""
    handed_out = _handed_out(assignment)
    authors = [_author(upload, assignment) for upload in uploads]
    # A ring of copiers must not pass for common knowledge, nor a small class's idioms for rare.
    common_above = min(max(4, len(authors) // 10), max(2, len(authors) // 2))
    holders: dict[int, list[int]] = defaultdict(list)
    for at, author in enumerate(authors):
        for fingerprint in author.fingerprints - handed_out:
            holders[fingerprint].append(at)
    groups: Counter[tuple[int, ...]] = Counter()  # how many rare fingerprints just these share
    for fingerprint, group in holders.items():
        if len(group) <= common_above:
            groups[tuple(group)] += 1
            for at in group:
                authors[at].rare.add(fingerprint)
    pairs = sorted(_pairs(authors, groups, threshold), key=lambda pair: -pair.share)
    skipped = [author.label for author in authors if not author.pieces]
    return Findings(pairs[:MAX_PAIRS], len(pairs), len(authors), common_above, skipped)


def _pairs(
    authors: Sequence[Author], groups: Counter[tuple[int, ...]], threshold: float
) -> Iterable[Pair]:
    shared: Counter[tuple[int, int]] = Counter()
    for group, count in groups.items():
        for two in itertools.combinations(group, 2):
            shared[two] += count
    for (one, other), count in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
        share = count / min(len(authors[one].rare), len(authors[other].rare))
        if count >= MIN_SHARED and share >= threshold:
            yield Pair(authors[one], authors[other], share)
