"""Finds a written question's marking guide, and makes the first rubric from it."""

import re

from markdown_it import MarkdownIt

from autograder.course.exercise import Exercise, WrittenQuestion
from autograder.gradebook.entered import RubricItem

NOTHING = RubricItem("none", 0, "Nothing here earns a point")
_NUMBER = r"\d{1,3}(?:[.,]\d+)?|\d?[½¼¾]|\d/[1-9]"
_WORD = r"[^\W_]+"
_UNIT = r"(?:points?|pts?|marks?)"
_STARTS = re.compile(rf"(?is)[*(\[+]*({_NUMBER}) ?{_UNIT}\b[*)\]:.,\s–—-]*(?:for )?(.+)")
_ENDS = re.compile(rf"(?i)[(\[]({_NUMBER}) ?{_UNIT}[)\]]\.?$")
_markdown = MarkdownIt("commonmark").enable("table")


def guide_of(exercise: Exercise, question: WrittenQuestion) -> tuple[str, list[RubricItem]]:
    """Give the guide to show beside a question, and the items that its rubric starts with."""
    guide, asked = exercise.marking_guide(question.item), exercise.written.values()
    names = [other.name for other in asked if exercise.marking_guide(other.item) == guide]
    own = _section(guide, question.name, names) if len(names) > 1 else guide
    shown = re.sub(r"\A\s*# .*\n", "", own or guide)
    return shown, [*_items(_listed_points(own), question.points), NOTHING]


def _section(guide: str, name: str, names: list[str]) -> str:
    """Cut out what stands under the heading that names a question. That may be nothing."""
    tokens, lines = _markdown.parse(guide), guide.split("\n")
    headings = [
        (token.map[0], token.tag, _words(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    # A heading with `why_not` does not name `why`.
    longer = [_words(other) for other in names if other != name and _words(name) in _words(other)]
    naming = [
        (line, tag, words)
        for line, tag, words in headings
        if _words(name) in words and not any(other in words for other in longer)
    ]
    if not naming:
        return ""
    start, level, _ = min(naming, key=lambda heading: len(heading[2]))
    end = next((line for line, tag, _ in headings if line > start and tag <= level), None)
    return "\n".join(lines[start:end])


def _words(text: str) -> str:
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


def _listed_points(guide: str) -> list[tuple[float, str]]:
    """Find the rows of a table with a column of points, and the paragraphs that name theirs."""
    tokens, found = _markdown.parse(guide), []
    row: list[str] = []
    column = None
    for at, token in enumerate(tokens):
        if token.type == "inline" and tokens[at - 1].tag in ("th", "td"):
            if tokens[at - 1].tag == "th" and re.fullmatch(f"(?i){_UNIT}", token.content):
                column = len(row)
            row.append(token.content)
        elif token.type == "tr_close":
            if column is not None and re.fullmatch(_NUMBER, row[column]):
                found.append((_number(row.pop(column)), " ".join(row)))
            row = []
        elif token.type == "table_close":
            column = None
        elif token.type == "inline" and tokens[at - 1].tag == "p":
            if match := _STARTS.fullmatch(token.content):
                found.append((_number(match[1]), match[2]))
            elif match := _ENDS.search(token.content):
                found.append((_number(match[1]), token.content[: match.start()].strip()))
    return [(points, note) for points, note in found if points]


def _number(text: str) -> float:
    if text[-1] in "¼½¾":
        return int(text[:-1] or 0) + ("¼½¾".index(text[-1]) + 1) / 4
    above, _, below = text.replace(",", ".").partition("/")
    return round(float(above) / int(below or 1), 6)


def _items(listed: list[tuple[float, str]], maximum: float) -> list[RubricItem]:
    """Make items whose words give nothing away. The guide's own go in the notes for markers."""
    if len(listed) > 1 and abs(sum(points for points, _ in listed) - maximum) < 1e-3:
        items = []
        for n, (points, note) in enumerate(listed, 1):
            id_, name = f"p{n}", f"Key point {n}"
            items.append(RubricItem(id_, points, f"{name} is made", note, id_))
            if points >= 1:
                items.append(RubricItem(f"{id_}h", points / 2, f"{name} is partly made", "", id_))
        return items
    # Points that do not add up are levels, if the highest is the whole mark.
    levels = listed if listed and max(listed)[0] == maximum else [(maximum, "")]
    if len(levels) == 1:
        levels = [*levels, (maximum / 2, "")]
    return [
        RubricItem(f"l{n}", p, "A full answer" if p == maximum else "A partial answer", note, "l")
        for n, (p, note) in enumerate(levels, 1)
    ]
