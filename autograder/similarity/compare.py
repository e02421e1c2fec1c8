"""Finds, for each exercise and written question, who shares text that hardly anyone else has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from autograder.course.model import Assignment
from autograder.similarity.fingerprints import Fingerprinter, within_limit
from autograder.similarity.texts import Author, Topic, handed_out, solutions

MIN_CODE, MIN_PROSE = 50, 15  # the fingerprints that a match must share
SHORT = 40  # a function with fewer fingerprints is one that students may well write alike
FEW = 4  # so it counts only if at most this many have it, and none of the course's solutions
CLOSEST = 4  # the matches kept for each student and topic, so that they grow with the class alone


@dataclass(frozen=True)
class Match:
    """What two authors share in one topic."""

    topic: Topic
    shared: frozenset[int]
    share: float  # of the unusual fingerprints of whichever has fewer

    @property
    def strength(self) -> float:
        return self.share * len(self.shared) / _least(self.topic)


@dataclass(frozen=True)
class Pair:
    first: Author  # a student of this class
    second: Author
    matches: list[Match]  # strongest first

    @property
    def share(self) -> float:
        return self.matches[0].share


@dataclass(frozen=True)
class Crowd:
    """Students who have the same long text, and are too many for it to count as unusual."""

    topic: Topic
    members: list[Author]
    solutions: list[str]  # those of the course that have it too


@dataclass
class Findings:
    students: Sequence[Author]
    earlier: Sequence[Author]
    common_above: int
    pairs: list[Pair] = field(default_factory=list)  # strongest first
    crowds: list[Crowd] = field(default_factory=list)
    fingerprinters: dict[Topic, Fingerprinter] = field(default_factory=dict)


def compare(
    assignment: Assignment, students: Sequence[Author], earlier: Sequence[Author], threshold: float
) -> Findings:
    """Find the pairs that share at least `threshold` of their unusual text in some topic."""
    people = len(students) + len(earlier)
    # A ring of copiers must not pass for common knowledge, nor a small class's idioms for rare.
    found = Findings(students, earlier, min(max(4, people // 10), max(2, people // 2)))
    authors = [*students, *earlier, *solutions(assignment)]
    matches = defaultdict(list)
    for topic in dict.fromkeys(topic for author in students for topic in author.pieces):
        fingerprinter = Fingerprinter(topic.is_prose, handed_out(assignment, topic))
        found.fingerprinters[topic] = fingerprinter
        held, short = _fingerprints(fingerprinter, topic, authors, people)
        for crowd in _crowds(held, _least(topic)):
            members = [authors[at] for at in crowd if at < people]
            if len(members) > found.common_above and crowd[0] < len(students):
                same = [authors[at].label for at in crowd if at >= people]
                found.crowds.append(Crowd(topic, members, same))
        counts = Counter(chain.from_iterable(held[:people]))
        common = {one for one, count in counts.items() if count > found.common_above}
        common |= {one for one in short if counts[one] > FEW}
        rare = [own - common for own in held]
        for two, share in _closest(rare, len(students), topic, threshold).items():
            matches[two].append(Match(topic, rare[two[0]] & rare[two[1]], share))
    for (one, other), own in sorted(matches.items()):
        own.sort(key=lambda match: -match.strength)
        found.pairs.append(Pair(authors[one], authors[other], own))
    found.pairs.sort(key=lambda pair: -sum(match.strength for match in pair.matches))
    return found


def _least(topic: Topic) -> int:
    return MIN_PROSE if topic.is_prose else MIN_CODE


def _fingerprints(
    fingerprinter: Fingerprinter, topic: Topic, authors: Sequence[Author], people: int
) -> tuple[list[frozenset[int]], set[int]]:
    """Give each author's fingerprints, and those that are in anyone's short function."""
    held, short, obvious = [], set[int](), set[int]()
    for at, author in enumerate(authors):
        pieces = [fingerprinter.of(piece) for piece in within_limit(author.pieces.get(topic, ()))]
        held.append(frozenset(chain(*pieces)))
        if not topic.is_prose:
            (short if at < people else obvious).update(*(p for p in pieces if len(p) < SHORT))
    return [own - obvious for own in held], short


def _crowds(held: Sequence[frozenset[int]], least: int) -> Iterator[list[int]]:
    """Group the authors who have the very same fingerprints, and enough of them."""
    same = defaultdict(list)
    for at, own in enumerate(held):
        same[own].append(at)
    return (crowd for own, crowd in same.items() if len(own) >= least)


def _closest(
    rare: Sequence[frozenset[int]], students: int, topic: Topic, threshold: float
) -> dict[tuple[int, int], float]:
    """Give the share of each student's closest matches. The students come first in `rare`."""
    index = defaultdict(list)
    for at, own in enumerate(rare):
        for one in own:
            index[one].append(at)
    holders = {one: np.array(group) for one, group in index.items() if len(group) > 1}
    sizes, shares = np.array([max(1, len(own)) for own in rare]), {}
    for at, own in enumerate(rare[:students]):
        if not (groups := [holders[one] for one in own if one in holders]):
            continue
        others, shared = np.unique(np.concatenate(groups), return_counts=True)
        share = shared / np.minimum(sizes[others], sizes[at])
        # Honest code for one formula is often half alike, so a partial match must be longer.
        counted = shared if topic.is_prose else shared * np.maximum(share, 0.5)
        alike = np.flatnonzero((counted >= _least(topic)) & (share >= threshold) & (others != at))
        # Among equals, a solution or earlier work comes first, since it may be everyone's source.
        ranked = sorted(alike, key=lambda i: (-shared[i] * share[i], others[i] < students))
        for i in ranked[:CLOSEST]:
            other = int(others[i])
            shares[min(at, other), max(at, other)] = float(share[i])
    return shares
