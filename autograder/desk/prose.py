"""Draws Markdown and mathematics that anyone may have written, so that none of it can act."""

import contextlib
import functools
import re
from collections.abc import Sequence

import nh3
from latex2mathml.walker import walk
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin

from autograder.authoring.handout_page import markdown_with_mathml
from autograder.feedback.reports.text import printable

MAX_FORMULA = 2_000  # characters
MAX_DEPTH = 30  # of the parts of a formula
MAX_PAGE = 400_000  # characters of HTML, which a table of empty cells would soon pass
# A few macros that call each other can expand to any size.
_MACRO = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment))(?![A-Za-z])")
_TAGS = {
    "p", "br", "hr", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li",
    "h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td",
    "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle",
    "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd",
    "mpadded", "menclose",
}  # fmt: skip
_ATTRIBUTES = {
    "ol": {"start"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent", "movablelimits", "lspace", "rspace"},
    "mspace": {"width"},
    "mfrac": {"linethickness"},
    "mstyle": {"displaystyle"},
}
_LENGTHS = {"width", "lspace", "rspace", "linethickness"}
_SMALL = re.compile(r"0|[0-2](\.\d+)?em")

_trusting = markdown_with_mathml()
# Links and images stay as they were typed. Indented text is usual in a Python string.
_markdown = markdown_with_mathml().use(amsmath_plugin)
_markdown.disable(["link", "image", "autolink", "reference", "code"])


@functools.lru_cache(maxsize=256)
def drawn(text: str) -> Markup:
    html = _markdown.render(printable(text))
    if len(html) > MAX_PAGE:
        return Markup("<pre>{}</pre>").format(printable(text))
    return Markup(nh3.clean(html, tags=_TAGS, attributes=_ATTRIBUTES, attribute_filter=_if_small))


def _if_small(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute in _LENGTHS and not _SMALL.fullmatch(value) else value


def _formula(renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    """Draw a formula as MathML, or else show its TeX."""
    token = tokens[at]
    # The converter does not escape `<`. With a space after it, it starts no tag.
    latex = token.content.replace("<", "< ")
    latex = latex.replace("{align}", "{align*}")  # older converters know only the second
    kind = "math_inline" if token.type == "math_inline" else "math_block"
    with contextlib.suppress(Exception):  # the converter's errors share no base class
        if _is_modest(latex):
            formula = Token(kind, "math", 0, content=latex)
            return str(_trusting.renderer.render([formula], _trusting.options, {}))
    return f"<code>{escape(token.content)}</code>"


def _is_modest(latex: str) -> bool:
    """Whether a formula is small enough to draw.

    Deep nesting stops a browser. Some commands repeat their argument, so its parts are counted.
    """
    if len(latex) > MAX_FORMULA or _MACRO.search(latex):
        return False
    level, parts = walk(latex), 0
    for _ in range(MAX_DEPTH):
        parts += len(level)
        if parts > 2 * len(latex):
            return False
        level = [child for node in level for child in node.children or ()]
    return not level


for _kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _markdown.add_render_rule(_kind, _formula)
