"""Draws the headings of a student's feedback, as HTML for nbgrader's Markdown cells."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from autograder.course.result import ExerciseResult, Result
from autograder.feedback.reports.feedback import exercise_html, notes_html
from autograder.feedback.reports.markup import style
from autograder.feedback.reports.text import printable
from autograder.gradebook.final import Line

_OPENING = Markup(
    '<div class="ag tex2jax_ignore"><style>{style}</style><h2>{title}</h2>{notice}{lost}{lines}'
    '<p class="ag-detail">{examples}{receipt}</p></div>'
)
_UNCONFINED = Markup(
    '<p class="ag-notice">This work was graded unconfined: the code ran with no sandbox.</p>'
)
_LOST = Markup('<p><b class="ag-label">What to look at</b> {}</p>')
_LINK = Markup('<a href="#{0}">✗&nbsp;<code>{0}</code></a>')  # both pages have these anchors
_LINES = Markup('<p class="ag-caption"><b class="ag-label">Your mark</b></p><ul>{}</ul>')
_LINE = Markup('<li>{}: <b>{}</b> <span class="ag-detail">{}</span></li>')
_RECEIPT = Markup(" Receipt <code>{}</code>")
_RULE = "<div><hr></div>"
_STYLE = re.compile(r"<style>.*?</style>", re.DOTALL)
_MARK = re.compile(r'<b class="ag-mark">[^<]*</b>')


def result_heading_html(result: Result, lost: Sequence[str], lines: Sequence[Line] = ()) -> str:
    """Draw the top of the page, which carries the style sheet for all of it.

    `lost` names the cells that lost marks, and `lines` say how the final mark is made up.
    """
    items = [_LINE.format(*map(printable, (at.what, at.points, at.comment))) for at in lines]
    opening = _OPENING.format(
        lost=_LOST.format(Markup(" ").join(map(_LINK.format, lost))) if lost else "",
        lines=_LINES.format(Markup().join(items)) if items else "",
        style=style("parts"),
        title=result.title or result.assignment,
        notice=_UNCONFINED if result.confinement == "unconfined" else "",
        examples="" if result.beside_code else "Examples use inputs that earn no marks.",
        receipt=_RECEIPT.format(result.receipt) if result.receipt else "",
    )
    return one_block(str(opening) + notes_html(result.notes))


def exercise_heading_html(exercise: ExerciseResult) -> str:
    """Draw an exercise's title, mark and notes."""
    alone = exercise.model_copy(update={"parts": [], "written": None, "named_written": {}})
    return one_block(_RULE + _STYLE.sub("", exercise_html(alone)))


def is_exercise_heading(source: str) -> bool:
    return source.startswith(_RULE)


def without_marks(markup: str) -> str:
    """Remove a fragment's style sheet and its marks. nbgrader shows the score, which may change."""
    return _MARK.sub("", _STYLE.sub("", markup))


def one_block(markup: str) -> str:
    """Put HTML on one line, so that Markdown leaves all of it alone."""
    return markup.strip().replace("\n", " ")
