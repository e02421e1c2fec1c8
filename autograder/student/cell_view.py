"""Draws a check's progress as a notebook cell's output."""

import re
from html import escape
from typing import NamedTuple

from autograder.feedback.reports.feedback import part_html, part_text
from autograder.feedback.reports.text import printable
from autograder.feedback.reports.wording import spans
from autograder.student.progress import SIGNS, Progress, State

LIVE_FILE = "this_notebook"

_COLOURS: dict[State, str] = {
    "passed": "color-mix(in srgb, #12994c 72%, currentColor)",
    "answered": "color-mix(in srgb, #2f7de1 76%, currentColor)",
    "failed": "color-mix(in srgb, #e5303a 76%, currentColor)",
    "to do": "color-mix(in srgb, currentColor 65%, transparent)",
}


class _Block(NamedTuple):
    text: str
    html: str


def cell_output(
    progress: Progress, hints: int, how: tuple[str, str], closing: list[str]
) -> dict[str, str]:
    """Return the output as plain text and as HTML, by MIME type. `closing` is said last."""
    blocks = _overview(progress)
    blocks += [_sentence(f"Note: {note}") for note in progress.notes]
    blocks += map(_sentence, progress.faults)
    if focus := progress.focus:
        if focus.lead:
            blocks.append(_sentence(focus.lead))
        if focus.begun:
            blocks.append(_Block(part_text(focus.part), part_html(focus.part)))
        else:
            blocks.append(
                _sentence(f"{focus.to_do} Fill in its cell and run it, then check again.")
            )
        blocks += map(_sentence, focus.hint_lines(hints, how))
    blocks += map(_sentence, closing)
    html = (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 780px; '
        f'font: 15px/1.5 system-ui, sans-serif">{"".join(block.html for block in blocks)}</div>'
    )
    text = printable("\n".join(block.text for block in blocks))
    return {"text/plain": _by_count(text), "text/html": _by_count(html)}


def _by_count(text: str) -> str:
    """Name a running notebook's cells by their execution counts, as in "cell [12]"."""
    return re.sub(rf"{LIVE_FILE}, cell (\d+)", r"cell [\1]", text).replace(
        LIVE_FILE, "this notebook"
    )


def _overview(progress: Progress) -> list[_Block]:
    """Give the table of all parts or, if only one was checked, say whether it passes."""
    parts = [(item, name) for item in progress.exercises for name in item.selected]
    if len(parts) != 1:
        return [_table(progress), _sentence(progress.summary)]
    if not progress.passed:
        return []
    item, name = parts[0]
    if item.states[name] == "answered" and not item.parts[name].max_score:
        return [_sentence(f"`{name}` has no check and no points of its own.")]
    if item.states[name] == "answered":
        return [_sentence(f"`{name}` is answered. It is marked after you hand in.")]
    return [_sentence(f"{SIGNS['passed']} `{name}` passes the public checks.", _COLOURS["passed"])]


def _sentence(text: str, colour: str = "inherit") -> _Block:
    pieces = ((escape(piece), code) for piece, code in spans(printable(text)))
    body = "".join(f"<code>{piece}</code>" if code else piece for piece, code in pieces)
    style = f"margin: .4em 0; white-space: pre-wrap; text-align: left; color: {colour}"
    return _Block(text, f'<p style="{style}">{body}</p>')


def _table(progress: Progress) -> _Block:
    lines, rows = [], []
    for item in progress.exercises:
        signed = (f"{SIGNS[state]} {name}" for name, state in item.states.items())
        lines.append(f"{item.result.id}: {'  '.join(signed)}")
        parts = "".join(
            f'<span title="{state}" style="color: {_COLOURS[state]}; display: inline-block; '
            f'margin-right: 1.2em">{SIGNS[state]} {escape(name)}</span> '
            for name, state in item.states.items()
        )
        rows.append(f"<b>{escape(item.result.id)}</b> <div>{parts or 'not checked'}</div>")
    html = (
        '<div style="display: grid; grid-template-columns: max-content 1fr; gap: .2em 1.2em; '
        f'font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace">{"".join(rows)}</div>'
    )
    return _Block("\n".join(lines), html)
