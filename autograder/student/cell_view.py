"""A check's progress as a cell's output."""

import re
from html import escape

from autograder.feedback.reports.feedback import part_html, part_text
from autograder.feedback.reports.text import printable
from autograder.feedback.reports.wording import spans
from autograder.student.progress import SIGNS, Progress, State

LIVE_FILE = "this_notebook"

# A running notebook's cells are known by their counts, as in "In [12]", not by their positions.
_LIVE_PLACE = re.compile(rf"{LIVE_FILE}, cell (\d+)")
_COLOURS: dict[State, str] = {
    "passed": "color-mix(in srgb, #12994c 72%, currentColor)",
    "answered": "color-mix(in srgb, #2f7de1 76%, currentColor)",
    "failed": "color-mix(in srgb, #e5303a 76%, currentColor)",
    "to do": "color-mix(in srgb, currentColor 65%, transparent)",
}


def cell_text(progress: Progress, hints: int, how: tuple[str, str]) -> str:
    rows = [
        f"{item.result.id}: " + "  ".join(f"{SIGNS[s]} {name}" for name, s in item.states.items())
        for item in progress.exercises
        if not _is_single(progress)
    ]
    before, after = _sentences(progress, hints, how)
    focus = progress.focus
    panel = [part_text(focus.part)] if focus and focus.begun else []
    return _by_count(printable("\n".join([*rows, *before, *panel, *after])))


def cell_html(progress: Progress, hints: int, how: tuple[str, str]) -> str:
    before, after = _sentences(progress, hints, how)
    focus = progress.focus
    blocks = [] if _is_single(progress) else [_table(progress)]
    blocks += map(_paragraph, before)
    blocks += [part_html(focus.part)] if focus and focus.begun else []
    blocks += map(_paragraph, after)
    return _by_count(
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 780px; '
        f'font: 15px/1.5 system-ui, sans-serif">{"".join(blocks)}</div>'
    )


def _by_count(text: str) -> str:
    return _LIVE_PLACE.sub(r"cell [\1]", text).replace(LIVE_FILE, "this notebook")


def _is_single(progress: Progress) -> bool:
    return sum(len(item.selected) for item in progress.exercises) == 1


def _sentences(progress: Progress, hints: int, how: tuple[str, str]) -> tuple[list[str], list[str]]:
    """What is said before the failure, and after it."""
    before = [] if _is_single(progress) else [progress.summary]
    if _is_single(progress) and progress.passed:
        item = progress.exercises[0]
        name = item.selected[0]
        before.append(
            f"`{name}` is answered. It is marked after you hand in."
            if name in item.spec.quiz
            else f"{SIGNS['passed']} `{name}` passes the public checks."
        )
    before += [*(f"Note: {note}" for note in progress.notes), *progress.faults]
    if (focus := progress.focus) is None:
        return before, []
    before += filter(None, [focus.lead])
    if not focus.begun:
        before.append(f"{focus.to_do} Fill in its cell and run it, then check again.")
    return before, focus.hint_lines(hints, how)


def _paragraph(text: str) -> str:
    pieces = ((escape(piece), code) for piece, code in spans(printable(text)))
    body = "".join(f"<code>{piece}</code>" if code else piece for piece, code in pieces)
    colour = f"; color: {_COLOURS['passed']}" if text.startswith(SIGNS["passed"]) else ""
    return f'<p style="margin: .4em 0; white-space: pre-wrap; text-align: left{colour}">{body}</p>'


def _table(progress: Progress) -> str:
    rows = []
    for item in progress.exercises:
        parts = "".join(
            f'<span title="{state}" style="color: {_COLOURS[state]}; display: inline-block; '
            f'margin-right: 1.2em">{SIGNS[state]} {escape(name)}</span> '
            for name, state in item.states.items()
        )
        rows.append(f"<b>{escape(item.result.id)}</b> <div>{parts or 'not checked'}</div>")
    return (
        '<div style="display: grid; grid-template-columns: max-content 1fr; gap: .2em 1.2em; '
        f'font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace">{"".join(rows)}</div>'
    )
