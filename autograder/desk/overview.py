"""Works out how far each question has come, and how its markers compare."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from autograder.desk.marking import Marking
from autograder.desk.questions import Answer, Question
from autograder.gradebook.entered import HandMark
from autograder.gradebook.sheets import fold


@dataclass
class Progress:
    question: Question
    marked: int = 0  # this and the next three count students
    waiting: int = 0
    changed: int = 0  # of those waiting, the ones who have a mark for an earlier answer
    blank: int = 0
    # Each marker's marks, by pile, so that equal answers count once.
    given: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    disputed: dict[str, tuple[Answer, list[HandMark]]] = field(default_factory=dict)  # by pile

    def mean(self, marker: str) -> float:
        return fmean(self.given[marker].values())

    def gap(self, marker: str) -> float | None:
        """Say by how much a marker's mean is above that of all the others' marks."""
        others = [p for name, own in self.given.items() if name != marker for p in own.values()]
        return self.mean(marker) - fmean(others) if others else None

    def stands_out(self, marker: str) -> bool:
        """Whether the gap is a tenth of the question's points, over ten answers or more."""
        gap = abs(self.gap(marker) or 0)
        return len(self.given[marker]) >= 10 and gap >= self.question.points / 10


def progress_of(marking: Marking, question: Question) -> Progress:
    progress = Progress(question, blank=len(marking.results))
    for name, pile in question.piles.items():
        latest: dict[str, HandMark] = {}  # by marker
        for answer in pile:
            counting = marking.mark_of(question, answer)
            progress.blank -= 1
            if counting and counting.is_current:
                progress.marked += 1
            else:
                progress.waiting += 1
                progress.changed += counting is not None
            for mark, status in marking.book.history(answer.student, question.item):
                if status != "withdrawn" and mark.points is not None and not mark.for_earlier_work:
                    latest[fold(mark.marker) or "(no name)"] = mark
                    if status != "counts" or name not in progress.disputed:
                        progress.disputed[name] = answer, []
        for marker, mark in latest.items():
            progress.given[marker][name] = mark.points or 0
        if len({mark.points for mark in latest.values()}) > 1:
            progress.disputed[name][1].extend(latest.values())
        else:
            progress.disputed.pop(name, None)
    return progress
