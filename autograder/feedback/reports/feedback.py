"""The student's page, and the same content as fragments for a notebook or another tool's page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.result import ExerciseResult, PartResult, Result
from autograder.feedback.reports.plain import part_text

__all__ = ["Final", "exercise_html", "notes_html", "part_html", "part_text", "render_feedback"]

_TEX_DELIMITER = re.compile(r"[$\\]")


class Final(NamedTuple):
    """The final mark, as an export puts it on top of the page."""

    headline: str
    total: tuple[str, str] | None = None  # the mark and its maximum
    lines: Sequence[tuple[str, str, str]] = ()  # each step, its points and a comment


def render_feedback(result: Result, final: Final | None = None) -> str:
    from autograder.feedback.reports.markup import environment

    return environment.get_template("feedback.html").render(result=result, final=final)


def part_html(part: PartResult) -> str:
    return _fragment("part", part)


def exercise_html(exercise: ExerciseResult) -> str:
    return _fragment("exercise", exercise)


def notes_html(notes: Sequence[str]) -> str:
    return _fragment("loader_notes", notes) if notes else ""


def _fragment(macro: str, content: object) -> str:
    from autograder.feedback.reports.markup import environment, style

    body = str(getattr(environment.get_template("parts.html").module, macro)(content))
    # The classes turn MathJax 2 and 3 away. Where a sanitiser drops them, a delimiter that is
    # alone in its element still finds no partner.
    body = _TEX_DELIMITER.sub(r"<span>\g<0></span>", body)
    return (
        f'<div class="ag tex2jax_ignore mathjax_ignore"><style>{style("parts")}</style>{body}</div>'
    )
