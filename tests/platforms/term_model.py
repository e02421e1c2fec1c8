"""Random terms, and their marks as docs/policy.md gives them. This imports nothing of the engine.

Each assignment is the toy exercise `powers`: `count` (3), two quiz questions (1 each), and a
written answer (2).
"""

import itertools
import math
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

STUDENTS = [f"s{n}" for n in range(1, 8)]
WRITTEN, OUT_OF = "powers_written", 7
VALUES = {
    "count": [0, 1, 2.5, 3],
    WRITTEN: [0, 0.5, 1, 2],
    "extra": [-1, 0.5],
    "late": [0, 15],
    "final": [2, 6],
    "viva": [3, 8, 10],
}


@dataclass(eq=False)
class Work:
    count: int  # 0 or 3
    quiz: int  # 0 to 2
    minutes_late: int
    withdrawn: bool = False


@dataclass
class Mark:
    item: str
    value: float
    work: Work | None


@dataclass
class Own:
    """One student's part in one assignment."""

    work: Work | None = None
    marks: list[Mark] = field(default_factory=list)  # oldest first, without the withdrawn
    extension_days: int = 0
    given: set = field(default_factory=set)  # every item and value that was ever given


class Model:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.budget, self.percent = rng.choice([2, 3, 4]), rng.choice([10, 25, 50])
        self.cutoff, self.drop = rng.choice([3, 5]), rng.choice([0, 1])
        self.ids = rng.sample(["a", "b", "c"], 3)  # in order of deadline
        first = datetime(2026, 5, 4, 12, 0, tzinfo=UTC)
        self.due = {id_: first + timedelta(weeks=n) for n, id_ in enumerate(self.ids)}
        self.weight = {id_: rng.choice([1, 2, 7]) for id_ in self.ids}
        self.own = {(id_, student): Own() for id_ in self.ids for student in STUDENTS}

    def new_work(self):
        rng = self.rng
        late = rng.choice([-300, 0, 10, 11, 1440, 1441, 2000, 2880, 4000, 4321, 7201])
        return Work(rng.choice([0, 3, 3]), rng.choice([0, 0, 1, 2]), late)

    def handed_in(self, id_, work):
        return self.due[id_] + timedelta(minutes=work.minutes_late)

    def penalty(self, own, left):
        """The share that is lost, and the slip days that this takes."""
        minutes = own.work.minutes_late - 1440 * own.extension_days
        days = math.ceil(minutes / 1440) if minutes > 10 else 0
        share = max(0, days - left) * self.percent / 100
        return (1, 0) if days > self.cutoff or share >= 1 else (share, min(days, left))

    def _mark(self, own, given, left):
        if "final" in given:
            return given["final"], 0
        if own.work is None or own.work.withdrawn:
            return None, 0
        earned = given.get("count", own.work.count) + own.work.quiz + given.get(WRITTEN, 0)
        earned = max(0, earned + given.get("extra", 0))
        share, spent = (given["late"] / 100, 0) if "late" in given else self.penalty(own, left)
        return earned * (1 - share), spent if earned else 0

    def _final(self, own, left):
        last = {mark.item: mark for mark in own.marks if mark.item != "viva"}
        given = {item: mark.value for item, mark in last.items() if mark.work is own.work}
        for item in (item for item in VALUES if item in last and item not in given):
            tried = given | {item: last[item].value}
            without, with_it = (self._mark(own, marks, left)[0] for marks in (given, tried))
            if without is not None and with_it >= without - 1e-9:
                given = tried
        return self._mark(own, given, left)

    def term(self, student):
        """Each assignment's final mark, the slip days spent on it, and those left after it."""
        left, found = self.budget, {}
        for id_ in self.ids:
            mark, spent = self._final(self.own[id_, student], left)
            left -= spent
            found[id_] = mark, spent, left
        return found

    def total(self, student):
        marks = {id_: mark or 0 for id_, (mark, _, _) in self.term(student).items()}
        return max(
            100
            * sum(self.weight[a] * marks[a] / OUT_OF for a in kept)
            / sum(map(self.weight.get, kept))
            for kept in itertools.combinations(self.ids, len(self.ids) - self.drop)
        )
