"""Tells a student how their final mark is made up: in a comment, and on their page."""

from collections.abc import Sequence

from autograder.course.result import Result
from autograder.feedback.reports.feedback import Final, render_feedback
from autograder.feedback.reports.text import printable
from autograder.gradebook.final import FinalMark, MarkedPerson, number
from autograder.gradebook.graded_run import GradedRun


def headline(final: FinalMark, lms_maximum: float | None) -> str:
    assert final.mark is not None
    text = f"Final mark: {number(final.mark)} of {number(final.maximum)}"
    if lms_maximum is not None and (lms_maximum != final.maximum or final.mark > final.maximum):
        text += f", entered as {number(final.scaled(lms_maximum))} of {number(lms_maximum)}"
    return text


def make_up(final: FinalMark) -> str:
    """Say on one line how a mark is made up."""
    parts = [
        f"{line.what}: {' - '.join(filter(None, (line.points, line.comment)))}".rstrip(".") + "."
        for line in final.lines
    ]
    return printable(" ".join(" ".join(parts).split()))


def feedback_page(
    run: GradedRun,
    sharing: Sequence[MarkedPerson],
    lms_maximum: float | None,
    others_read: bool = False,
) -> str:
    """Draw the page of the people who share one submission, with the final mark on top.

    With `others_read`, it goes to a whole group, and leaves out what is about one person.
    """
    final, result = sharing[0].final, sharing[0].result
    assert result is not None
    # One member's override or extension is no business of the others.
    lines = _shown(final, others_read)
    if any((m.final.mark, _shown(m.final, others_read)) != (final.mark, lines) for m in sharing):
        return page_without_mark(result)
    total = number(final.mark or 0), number(final.maximum)
    return render_feedback(result, Final(headline(final, lms_maximum), total, lines))


def page_without_mark(result: Result) -> str:
    return render_feedback(result, Final("Your final mark is in the LMS, with its explanation"))


def _shown(final: FinalMark, others_read: bool) -> list[tuple[str, str, str]]:
    return [
        (line.what, line.points, "" if others_read and line.personal else line.comment)
        for line in final.lines
        if not (others_read and line.private)
    ]
