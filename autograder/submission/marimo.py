"""Turns a marimo notebook, whose cells are functions, into a plain script with the same lines."""

import re
from collections import Counter

_APP = re.compile(r"^app = marimo\.App\(", re.M)
_CELL = re.compile(
    r"^(?:@app\.cell.*\n(?:async )?def .*(?:(?<=\()(?:\n .*)*+\n\).*)?\n|with app\.setup.*\n)"
    r"(?P<code>(?: .*\n|\n)*+)"
    # marimo saves a cell with a syntax error or an `import *` as a string.
    r'|^app\._unparsable_cell\(\n.*\n(?P<unparsed>(?:(?!    """,$) .*\n|\n)*+)(?: .*\n)*+\)?'
    r"|^@app\.(?:function|class_definition).*",
    re.M,
)
_RETURN = re.compile(r"return\b[\w\s,()]*+")
_MARKDOWN = re.compile(r'''mo\.md\((\s*+)[rf]*+"""((?:(?!""").)*+)"""\s*+\)\s*+''', re.S)
# The names that open a statement, as in `_a, _b = …` or `def _f`. Nothing may be parsed yet.
_OPENING = re.compile(r"^(?!from |import )\w[\w, ]*+", re.M)
_PRIVATE = re.compile(r"""(?<![\w."'])_[^\W_]\w*+""")


def without_marimo(text: str) -> str:
    """Put each cell's code at the top level, and its Markdown in comments. Other text stays."""
    if not _APP.search(text):
        return text
    owners: Counter[str] = Counter()
    return _CELL.sub(lambda cell: _kept_apart(_plain(cell), owners), text + "\n")


def _kept_apart(code: str, owners: Counter[str]) -> str:
    """Number a `_name` that an earlier cell has too, since in marimo each cell has its own."""
    own = set(_PRIVATE.findall(" ".join(_OPENING.findall(code))))
    owners.update(own)
    renamed = {name: f"{name}__{owners[name]}" for name in own if owners[name] > 1}
    return _PRIVATE.sub(lambda name: renamed.get(name[0], name[0]), code)


def _plain(cell: re.Match[str]) -> str:
    kind = "code" if cell["code"] else "unparsed"
    above = cell.string.count("\n", cell.start(), cell.start(kind)) if cell[kind] else 0
    code = re.sub(r"(?m)^    ", "", cell[kind] or "")
    if _RETURN.fullmatch(code, last := code.rfind("\nreturn") + 1):
        code = code[:last]
    if markdown := _MARKDOWN.fullmatch(code):
        code = re.sub(r"(?m)^", "# ", markdown[1] + markdown[2])
    code = "\n" * above + code
    return code + "\n" * (cell[0].count("\n") - code.count("\n"))
