"""What markers do with one grading of a class: take an answer, mark it, undo, edit the rubric."""

import secrets
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from autograder.course.errors import UserError
from autograder.desk.claims import Claims
from autograder.desk.questions import Answer, Question, handle_of, questions_of
from autograder.feedback.reports import wording
from autograder.gradebook import rubric
from autograder.gradebook.entered import Entered, HandMark, RubricItem, marks_folder
from autograder.gradebook.final import said
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.mark_book import MarkBook, NewMark
from autograder.gradebook.nbgrader_course import id_in_run
from autograder.gradebook.people import Person
from autograder.gradebook.sheets import fold

SAVE = "desk_save"  # a column that is the same in all rows of one save, which are undone together
MAX_ITEMS = 100
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]


class Draft(BaseModel):
    """What a marker has entered for an answer: rubric items or else points, and a comment."""

    applied: list[str] = []
    points: Trimmed = ""
    comment: Trimmed = ""

    @classmethod
    def of(cls, mark: HandMark | None) -> "Draft":
        if mark is None:
            return cls()
        points = "" if mark.applied else wording.points(mark.points, 6)
        return cls(applied=[item.id for item in mark.applied], points=points, comment=mark.comment)


class Save(Draft):
    id: str  # made when the page was drawn, so a save that is sent twice is undone as one
    seen: dict[str, str]  # the version of the work that the page showed, by handle


class Marking:
    def __init__(self, run: GradedRun) -> None:
        self.run, self.book = run, MarkBook(run)
        self.results = {handle_of(result): result for result in run.results.values()}
        self.questions = questions_of(run.assignment, run.results.values())
        self.claims = Claims(marks_folder(run.course, run.assignment))
        self._waiting: dict[str, tuple[Entered | None, dict[str, Answer]]] = {}  # as of which marks
        self._in_formgrader = {
            (id_in_run(mark.student), mark.item): mark._replace(marker="the formgrader")
            for mark in run.formgrader.marks
            if mark.points is not None
        }

    def mark_of(self, question: Question, answer: Answer) -> HandMark | None:
        """Find the mark that counts for an answer, which may be out of date."""
        mark = self._in_formgrader.get((answer.student, question.item))
        for own, status in self.book.history(answer.student, question.item):
            if status == "counts" and not (own.for_earlier_work and mark):
                mark = own
                break
        if mark and not question.written and question.item in self.book.overtaken(answer.student):
            return mark._replace(overtaken=True)
        return mark

    def is_marked(self, question: Question, answer: Answer) -> bool:
        mark = self.mark_of(question, answer)
        return mark is not None and mark.is_current

    def waiting(self, question: Question) -> dict[str, Answer]:
        """Give an unmarked answer of each pile that has any."""
        known = self._waiting.get(question.item)
        if known is None or known[0] is not self.book.entered:
            entered = self.book.entered
            waiting = {
                name: answer
                for name, pile in question.piles.items()
                for answer in pile
                if not self.is_marked(question, answer)
            }
            known = self._waiting[question.item] = entered, waiting
        return known[1]

    def hand_out(self, question: Question, marker: str, after: Answer | None) -> Answer | None:
        """Give a marker the next unmarked answer that nobody else has open.

        All markers move along one order, so each meets the same mix, and their means compare.
        A written answer that is skipped comes round again. Code needs no mark, so it does not.
        """
        order = question.order
        start = order.index(after.pile) + 1 if after and after.needs_look else 0
        with self.claims.locked():
            self.book.refresh()
            waiting, held = self.waiting(question), self.claims.of_others(marker, question.item)
            ahead = order[start:] + order[:start] * bool(question.written)
            name = next((name for name in ahead if name in waiting and name not in held), "")
            self.claims.hold(marker, question.item, name)
        return waiting.get(name)

    def by_mark(self, question: Question, pile: list[Answer]) -> list[list[Answer]]:
        """Split equal answers by the marks that they have, so that no save undoes an appeal."""
        groups = defaultdict(list)
        for answer in pile:
            mark = self.mark_of(question, answer)
            given = (mark.points, said(mark)) if mark and mark.is_current else None
            groups[given].append(answer)
        return list(groups.values())

    def marked_with(self, question: Question, answer: Answer) -> list[Answer]:
        pile = question.piles[answer.pile] if answer.needs_look else [answer]
        return next(group for group in self.by_mark(question, pile) if answer in group)

    def version(self, question: Question, answer: Answer) -> str:
        return self.run.version_for(question.item, Person(id="", student=answer.student))

    def rubric(self, question: Question) -> list[RubricItem]:
        return self.run.reader.rubric.items(question.item) or question.guide[1]

    def save(self, question: Question, marker: str, save: Save) -> HandMark:
        """Enter one mark for all whom the page showed. It is on disk on return."""
        items = [item for item in self.rubric(question) if item.id in save.applied]
        if len(items) != len(set(save.applied)) or not save.seen.keys() <= self.results.keys():
            raise UserError("This page is out of date. Load it again.")
        shown = [question.answers[handle] for handle in save.seen if handle in question.answers]
        if self.by_mark(question, shown)[1:]:
            raise UserError("Some of these answers have been marked since. Load the page again.")
        if not (question.written or (save.points and save.comment)):
            raise UserError("A mark for code needs its points and a reason.")
        if not save.seen or bool(items) == bool(save.points.strip("-")):
            raise UserError("Choose an item, or else type the points.")
        points, columns = save.points, {SAVE: save.id}
        if items:
            self._keep_rubric(question, marker)
            points = wording.points(rubric.total(items, question.points), 6)
            columns[rubric.COLUMN] = rubric.applied_cell(items)
        reason, comment = ("", save.comment) if question.written else (save.comment, "")
        try:  # the book would refuse it too, but would name the student
            self.run.reader.sheets.points(question.item, points, reason)
        except ValueError as error:
            raise UserError(f"{error}.") from None
        marks = [
            NewMark(self.results[h].student, question.item, points, reason, comment, v, "", columns)
            for h, v in save.seen.items()
        ]
        return self.book.append(marker, marks)[0]

    def undo(self, question: Question, marker: str) -> tuple[list[Answer], Draft | None]:
        """Withdraw a marker's last save for a question. Give the answers to correct, and the entry.

        Those that have changed or have a later mark are left out. If all have, there is no entry.
        """
        own = [
            (answer, mark)
            for answer in question.answers.values()
            for mark, status in self.book.history(answer.student, question.item)
            if status != "withdrawn"
            and mark.columns.get(SAVE)
            and fold(mark.marker) == fold(marker)
        ]
        if not own:
            raise UserError("You have no mark for this question to undo.")
        last = max((mark for _, mark in own), key=lambda mark: (mark.given, mark.line))
        undone = [pair for pair in own if pair[1].columns[SAVE] == last.columns[SAVE]]
        counting = ((answer, mark, self.mark_of(question, answer)) for answer, mark in undone)
        same = [
            a for a, mark, now in counting if now and now.is_current and now.entry == mark.entry
        ]
        self.book.append(marker, [NewMark.withdrawing(mark, "Undone") for _, mark in undone])
        return (same, Draft.of(last)) if same else ([undone[0][0]], None)

    def uses(self, question: Question) -> dict[str, int]:
        """Count the students whose mark has each item."""
        marks = filter(None, (self.mark_of(question, a) for a in question.answers.values()))
        ids = [item.id for mark in marks for item in mark.applied]
        return {item.id: ids.count(item.id) for item in self.rubric(question)}

    def edit_rubric(
        self, question: Question, marker: str, changes: Mapping[str, Mapping[str, str]]
    ) -> str:
        """Change some fields of items, by id. An unknown id adds an item, whose id is returned."""
        items, uses = {item.id: item for item in self.rubric(question)}, self.uses(question)
        if not question.written or len({*items, *changes}) > MAX_ITEMS:
            raise UserError(f"Only a written question has a rubric, of up to {MAX_ITEMS} items.")
        edits, added = [], f"i{secrets.token_hex(3)}"
        for id_, fields in changes.items():
            item = items.get(id_) or RubricItem(added)
            try:
                values = {name: rubric.field_value(name, t.strip()) for name, t in fields.items()}
            except ValueError as error:
                raise UserError(f"{error}.") from None
            _require_sound(item := item._replace(**values), question, uses)
            edits += [(item.id, name, text.strip()) for name, text in fields.items()]
        if edits:
            self._keep_rubric(question, marker)
            self.run.reader.rubric.edit(marker, question.item, edits)
        return added

    def _keep_rubric(self, question: Question, marker: str) -> None:
        """Store the rubric as it is first used, so that no later edit of the guide moves a mark."""
        if not self.run.reader.rubric.items(question.item):
            self.run.reader.rubric.start(marker, question.item, question.guide[1])


def _require_sound(item: RubricItem, question: Question, uses: Mapping[str, int]) -> None:
    if not item.words:
        raise UserError("An item needs words for the student.")
    if abs(item.points) > question.points:
        raise UserError(f"An item can add or take off at most {wording.points(question.points)}.")
    if item.removed and uses.get(item.id):
        raise UserError("An item that answers have cannot be removed. Set its points to 0.")
