"""The Jinja environment of every page. Importing it is slow, so callers do that when they draw."""

import base64
import functools
import hashlib
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.course.result import Picture
from autograder.feedback.reports import wording
from autograder.feedback.reports.picture import picture_svg
from autograder.feedback.reports.text import printable


def _as_text(value: Any) -> Any:
    """Spell out the control characters in whatever a template writes."""
    return printable(value) if type(value) is str else value


def _prose(message: str) -> Markup:
    pieces = wording.spans(escape(printable(message)))
    return Markup("".join(f"<code>{text}</code>" if code else text for text, code in pieces))


def _svg(picture: Picture) -> Markup:
    return Markup(picture_svg(picture))


def _page_of(student: str) -> str:
    return f"students/{quote(student, safe='', errors='surrogateescape')}/feedback.html"


@functools.cache
def style(*names: str, package: str = "autograder.feedback.reports") -> Markup:
    folder = files(package) / "templates"
    text = "".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in names)
    return Markup(" ".join(text.split()))


@functools.cache
def _policy(css: str) -> Markup:
    """Make a content security policy that allows the page's own style sheet and pictures alone."""
    digest = base64.b64encode(hashlib.sha256(css.encode()).digest()).decode()
    return Markup(
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def loader_of(package: str) -> ChoiceLoader:
    """Find a package's own templates, and the shared ones that those import."""
    return ChoiceLoader([PackageLoader(package), _SHARED])


_SHARED = PackageLoader("autograder.feedback.reports")
environment = Environment(
    loader=_SHARED,
    autoescape=True,
    auto_reload=False,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # folding constants costs more than it saves
)
environment.filters.update(prose=_prose, svg=_svg, page_of=_page_of)
environment.globals.update(
    style=style,
    policy=_policy,
    labels=wording.STATUS_LABELS,
    checks_heading=wording.checks_heading,
    counted=wording.counted,
    entries_off=wording.entries_off,
    example_caption=wording.example_caption,
    example_rows=wording.example_rows,
    mark=wording.mark,
    numbered=wording.numbered,
    part_mark=wording.part_mark,
    place=wording.place,
    points=wording.points,
    status_label=wording.status_label,
    status_sign=wording.status_sign,
    figure_text=wording.figure_text,
    condition_text=wording.condition_text,
    slip_texts=wording.slip_texts,
    slips_caption=wording.slips_caption,
    signed=wording.signed,
)
