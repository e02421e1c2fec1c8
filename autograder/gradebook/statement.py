"""Tells a student how their final mark is made up: in a comment, and on their page."""

import base64
import hashlib
import re
from collections.abc import Sequence

from markupsafe import Markup

from autograder.course.errors import UserError
from autograder.feedback.reports.text import printable
from autograder.gradebook.final import FinalMark, MarkedPerson, number
from autograder.gradebook.graded_run import GradedRun

_STYLE = (
    "#final-mark{margin:1rem 0 2rem;padding:.25rem 1.25rem;border:2px solid #8888;"
    "border-radius:8px}#final-mark h2{margin:.75rem 0;padding:0;border:0;font-size:1.2rem}"
    "#final-mark p{margin:0;padding:.4rem 0;border-top:1px solid #8884;overflow-wrap:anywhere}"
    "#final-mark span{display:block;white-space:pre-wrap;opacity:.8}"
)
_SECTION = Markup(
    '<section id="final-mark"><h2>{}</h2>{}'
    "<p><span>The rest of this page is about the automatic checks alone.</span></p></section>"
)
_LINE = Markup("<p>{}: <b>{}</b><span>{}</span></p>")
_TOTAL = Markup('<p class="total"><b>{}</b> / {}</p>')
_AUTOMATIC_TOTAL = re.compile(r'<p class="total">(<b>Withheld</b></p>\s*<p\b)?.*?</p>', re.DOTALL)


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
    run: GradedRun, sharing: Sequence[MarkedPerson], lms_maximum: float | None
) -> str:
    """Put the final mark on top of the run's page, for the people who share one submission."""
    final, result = sharing[0].final, sharing[0].result
    assert result is not None
    path = run.folder.student_dir(result.student) / "feedback.html"
    if not path.is_file():
        raise UserError(f"{path} is missing. Run `grade` again, which writes it anew.")
    if all((m.final.mark, m.final.lines) == (final.mark, final.lines) for m in sharing):
        texts = [map(printable, (line.what, line.points, line.comment)) for line in final.lines]
        lines = Markup().join(_LINE.format(*line) for line in texts)
        section = _SECTION.format(headline(final, lms_maximum), lines)
        total = _TOTAL.format(number(final.mark or 0), number(final.maximum))
    else:  # one member's override or extension is no business of the others
        section = _SECTION.format("Your final mark is in the LMS, with its explanation", "")
        total = Markup()
    # The page allows only the styles whose hashes it lists.
    digest = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
    page = _AUTOMATIC_TOTAL.sub(str(total), path.read_text("utf-8", "replace"), count=1)
    return (
        re.sub(r"These are the automatic marks, [^.<]*\. ", "", page)
        .replace("style-src ", f"style-src 'sha256-{digest}' ", 1)
        .replace("</head>", f"<style>{_STYLE}</style></head>", 1)
        .replace("<main>", f"<main>{section}", 1)
    )
