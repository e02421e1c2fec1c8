"""Finds what the instructor should know about one person's final mark."""

from collections.abc import Collection

from autograder.course.model import Assignment
from autograder.feedback.reports import wording
from autograder.gradebook import notices
from autograder.gradebook.entered import FINAL, LATE, TOTAL, HandMark
from autograder.gradebook.final import MarkedPerson, answers_of, number, spelt, version_of


def review(
    marked: MarkedPerson,
    assignment: Assignment,
    written: Collection[str],
    counted: Collection[str],
    report: notices.Notices,
) -> None:
    """Add this person's notices. Of the `written` questions, the `counted` are in the total."""
    person, result, late = marked.person, marked.result, marked.final.lateness
    who, add = person.label, report.add
    decided = {item for item, mark in marked.marks.items() if mark.points is not None}
    for mark, status in marked.trail:
        now = marked.marks.get(mark.item, mark)
        if status == "withdrawn" or (status == "replaced" and now.points != mark.points):
            then = "withdrawn" if status == "withdrawn" else f"replaced by {spelt(now)}"
            add(notices.CORRECTED, f"{who}: {mark.item.strip('()')} {spelt(mark)}, {then}")
    if result is None:
        if person.doubt:
            heading = notices.IN_DOUBT if marked.final.mark is None else notices.FINAL_IN_DOUBT
            add(heading, f"{who}: {person.doubt}")
        elif marked.final.mark is None and not person.excused:
            add(notices.NOT_SUBMITTED, who)
        if marked.final.mark is None and decided and not person.has_new_work:
            add(notices.NOTHING_TO_CHANGE, who)
        return
    if marked.unlisted:
        add(notices.UNMATCHED, who)
    if marked.final.mark is None:
        add(notices.WITHHELD, who)
    if result.confinement == "unconfined":
        add(notices.UNCONFINED, who)
    if result.flags:
        add(notices.FLAGGED, who)

    if not (decided - {*marked.final.set_aside}) & {LATE, FINAL}:
        if result.origin.get("late") and late.submitted is None:
            add(notices.LATE_IN_LMS, who)
        elif late.unknown:
            add(notices.TIME_UNKNOWN, ": ".join(filter(None, (who, person.time_problem))))
        elif late.days:
            days, off = wording.counted(late.days, "day"), number(100 * late.fraction)
            if spent := marked.final.slip_days:
                days += f" less {wording.counted(spent, 'slip day')}"
            add(notices.LATE, f"{who}: {days}, {off}% off")

    answers = answers_of(result, assignment)
    waiting = [item for item in answers if item in written and item not in decided]
    if waiting and not decided & {TOTAL, FINAL}:
        if counting := [item for item in waiting if item in counted]:
            add(notices.UNMARKED, f"{who}: {', '.join(counting)}")
        if len(counting) < len(waiting):
            add(notices.UNMARKED_LEFT_OUT, who)
    parts = {part.function for exercise in result.exercises for part in exercise.parts}
    held = {exercise.id for exercise in result.exercises if exercise.score is None}
    parts |= {part for e in assignment.exercises if e.id in held for part in e.points}
    whole = {name for e in assignment.exercises for name in (e.id, *e.written)}
    unknown = {item for item in decided - parts - whole if not item.startswith("(")}
    add(notices.NO_SUCH_PART, *(f"{who}: {item}" for item in sorted(unknown)))
    for item in sorted(item for item in decided - unknown if marked.marks[item].for_earlier_work):
        mark, name = marked.marks[item], f"{who}: {item.strip('()')}"
        if mark.moved_to:
            add(notices.MOVED, f"{name} ({mark.place}), for `{mark.moved_to}`")
        elif item in written:
            add(notices.ANSWER_CHANGED if item in answers else notices.ANSWER_REMOVED, name)
        elif item in marked.final.set_aside:
            add(notices.SET_ASIDE, f"{name} ({mark.place}), version {version_of(result.receipt)}")
        else:
            add(notices.FOR_EARLIER_WORK, f"{name} ({mark.place})")
    for item, mark in marked.marks.items():
        if item in marked.final.by_hand:
            is_whole = item in (TOTAL, FINAL)
            maximum = marked.final.maximum if is_whole else assignment.maxima.get(item)
            if maximum and _is_on_other_scale(mark, maximum):
                then = f"{item.strip('()')} was out of {number(mark.out_of or 0)}"
                share = f"{spelt(mark)} of {number(maximum)}"
                add(notices.OTHER_MAXIMUM, f"{who}: {then}, and is {share}")
            if any(applied.removed for applied in mark.applied):
                add(notices.REMOVED_ITEM, f"{who}: {item}")
        if mark.regraded:
            heading = notices.OVERTAKEN if item in marked.final.set_aside else notices.REGRADED
            add(heading, f"{who}: {item.strip('()')} {spelt(mark)} ({mark.place})")


def _is_on_other_scale(mark: HandMark, maximum: float) -> bool:
    """Say whether a mark was given out of other points, and its rubric has not followed."""
    is_other = mark.out_of is not None and abs(mark.out_of - maximum) > 1e-6
    return bool(mark.points) and is_other and not mark.rescaled
