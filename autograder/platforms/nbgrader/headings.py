"""Draws the headings of a student's feedback, as HTML for nbgrader's pages."""

from markupsafe import Markup

from autograder.course.result import ExerciseResult, Result
from autograder.feedback.reports.feedback import exercise_html, notes_html
from autograder.feedback.reports.markup import style

_OPENING = Markup(
    '<div class="ag tex2jax_ignore"><style>{style}</style><h2>{title}</h2>{notice}{lost}'
    '<p class="ag-detail">Examples use inputs that earn no marks.{receipt}</p></div>'
)
_UNCONFINED = Markup(
    '<p class="ag-notice">This work was graded unconfined: the code ran with no sandbox.</p>'
)
_LOST = Markup('<p><b class="ag-label">What to look at</b> {}</p>')
_LINK = Markup('<a href="#{0}">✗&nbsp;<code>{0}</code></a>')  # both pages have these anchors
_RECEIPT = Markup(" Receipt <code>{}</code>")


def result_heading_html(result: Result) -> str:
    """Draw the top of the page, which carries the style sheet for all of it."""
    parts = [part for exercise in result.exercises for part in exercise.parts]
    links = [_LINK.format(part.function) for part in parts if part.status != "passed"]
    opening = _OPENING.format(
        lost=_LOST.format(Markup(" ").join(links)) if links else "",
        style=style("parts"),
        title=result.title or result.assignment,
        notice=_UNCONFINED if result.confinement == "unconfined" else "",
        receipt=_RECEIPT.format(result.receipt) if result.receipt else "",
    )
    return str(opening) + notes_html(result.notes)


def exercise_heading_html(exercise: ExerciseResult) -> str:
    """Draw an exercise's title, automatic mark and notes."""
    return "<div><hr></div>" + exercise_html(
        exercise.model_copy(update={"parts": [], "written": None})
    )
