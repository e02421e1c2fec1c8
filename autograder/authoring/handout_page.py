"""Writes an assignment's text as one page. Its mathematics is MathML, which needs no network."""

import html
import re
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import validateLink
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.authoring import handout_parts as parts
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course, Exercise
from autograder.submission.written import question_heading

_STYLE = """
:root { color-scheme: light dark; --line: #8885; --shade: #8882; }
body { font: 17px/1.55 system-ui, sans-serif; max-width: 48rem; margin: 0 auto; padding: 1rem; }
h1 { line-height: 1.2; }
h2 { border-top: 2px solid var(--line); margin-top: 3rem; padding-top: 1.5rem; }
h3 { margin-top: 2rem; }
code { font: 0.88em ui-monospace, Consolas, monospace; background: var(--shade);
  padding: 0.1em 0.3em; border-radius: 4px; overflow-wrap: anywhere; }
pre { background: var(--shade); padding: 0.7rem; border-radius: 6px; overflow-x: auto; }
pre code { background: none; padding: 0; }
table { border-collapse: collapse; display: block; overflow-x: auto; }
th, td { border: 1px solid var(--line); padding: 0.3rem 0.7rem; text-align: left; }
math { font-size: 1.08em; font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math",
  "Noto Sans Math", "DejaVu Math TeX Gyre", math; }
div.math { overflow: auto hidden; padding: 0.7rem 0; }
td code, th code { overflow-wrap: normal; }
table { width: fit-content; max-width: 100%; }
img { max-width: 100%; background: #fff; }
/* A shadow shows where more is to be scrolled to. */
div.math, table {
  background: linear-gradient(to left, Canvas 50%, transparent) right / 3rem 100% no-repeat local,
    linear-gradient(to left, #888a, transparent) right / 1rem 100% no-repeat scroll; }
@media print { section { break-before: page; } h2 { border: 0; margin: 0; } }
"""
_THIN = '<mspace width="0.167em" />'
_FUNCTION = "<mi>(?:log|ln|exp|tanh|sin|cos)</mi>"
# These add spacing that TeX has and the converter lacks: around log, and for a sign as in (-1, -2).
_SPACING = (
    (rf"({_FUNCTION})(?=<m[^o])", rf"\1{_THIN}"),
    (rf"(</m(?:i|n|sub|sup)>)(?={_FUNCTION})", rf"\1{_THIN}"),
    (r"((?:&#x000(?:28|2C|3D);|\[)</mo>)<mo>(?=&#x02212;)", r'\1<mo form="prefix">'),
    # The bars of |w| get no space around them.
    (
        r'<mo(?: \w+="false")*>(&#x0007C;|&#x02016;)</mo>',
        r'<mo lspace="0" rspace="0" stretchy="false">\1</mo>',
    ),
)


def markdown_with_mathml() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    return markdown.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_mathml)


def statements_page(course: Course, assignment: Assignment) -> str:
    markdown = markdown_with_mathml()
    markdown.validateLink = lambda url: url.startswith("data:image/") or validateLink(url)  # type: ignore[method-assign]
    contents = [
        f"{number}. [{item.spec.title}](#{item.id}): `{item.id}.py`, {parts.points(item.max_score)}"
        for number, item in enumerate(assignment.exercises, 1)
    ]
    opening = [f"# {assignment.spec.title}", parts.subtitle(course, assignment)]
    body = [markdown.render("\n\n".join([*opening, "\n".join(contents)]))]
    for number, exercise in enumerate(assignment.exercises, 1):
        try:
            section = markdown.render(_text(number, exercise))
        except UserError as error:
            raise UserError(f"{exercise.public_dir}: {error}") from None
        body.append(f'<section id="{exercise.id}">\n{section}</section>\n')
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(assignment.spec.title)}</title>\n<style>{_STYLE}</style>\n"
        f"<body>\n{''.join(body)}</body>\n</html>\n"
    )


def _text(number: int, exercise: Exercise) -> str:
    blocks = [
        f"## {number}. {exercise.spec.title}",
        f"*{parts.worth(exercise)}*"
        + f" Write your answers in `{exercise.id}.py`." * (not exercise.is_package),
        parts.rules_text(exercise),
        parts.statement_with_pictures(exercise),
    ]
    if exercise.experiment:
        blocks.append(f"When your functions pass, run the experiment: `python {exercise.id}.py`.")
    blocks += [parts.quiz_text(name, question) for name, question in exercise.spec.quiz.items()]
    for written in exercise.written.values():
        blocks += [question_heading(written), f"{written.prompt} ({parts.points(written.points)})"]
        if written.answer == "picture":
            blocks.append(f"Save your picture as `{written.name}.png` beside `{exercise.id}.py`.")
    return "\n\n".join(blocks)


def _mathml(latex: str, options: dict[str, Any]) -> str:
    # Add braces to `\mathbb R`. Without them, the converter writes a style that Chromium ignores.
    braced = re.sub(r"(\\math(?:bb|bf|cal|rm)) +([A-Za-z])", r"\1{\2}", latex)
    # It knows only one of the environments that align lines.
    braced = re.sub(r"(\\(?:begin|end))\{(?:aligned|gathered)\}", r"\1{split}", braced)
    try:
        mathml = convert(braced, display="block" if options["display_mode"] else "inline")
    except Exception as error:  # its errors share no base class
        raise UserError(f"cannot render ${latex}$ ({type(error).__name__}). Correct it.") from None
    if unknown := re.search(r">(\\[A-Za-z]+)<", mathml):
        raise UserError(f"cannot render {unknown[1]} in ${latex}$. Write it another way.")
    for pattern, replacement in _SPACING:
        mathml = re.sub(pattern, replacement, mathml)
    return mathml
