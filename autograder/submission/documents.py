"""A notebook or a .py file, as a list of cells of clean text."""

import io
import json
import re
import tokenize
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from autograder.submission import limits
from autograder.submission.archive import Refused
from autograder.submission.files import is_python
from autograder.submission.pictures import pictures_in

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_HANDOUTS_ID = re.compile(r"(statement|question|quiz|answer|check|given|experiment)-|hand-in$")


class Cell(NamedTuple):
    kind: str  # "code", "markdown" or "raw"
    text: str
    number: int | None  # None in a .py file
    ids: tuple[str, ...] = ()  # its own id and nbgrader's: hints, never needed
    line: int = 1  # of its first line, where it is a piece of a script
    pictures: tuple[bytes, ...] = ()  # only of a cell at a written question
    below: str = ""  # the written answer below whose cell the student has added this one


class Document(NamedTuple):
    file: str
    cells: tuple[Cell, ...]
    path: str = ""  # where it has been moved to, if anywhere: see layout.py
    written_to: str = ""  # if these cells of `file` write a script, its path
    appends: bool = False  # whether they only add to that script

    @property
    def name(self) -> str:
        """Its path among the student's files."""
        return self.written_to or self.file

    @property
    def location(self) -> str:
        """Where imports find it."""
        return self.path or self.name


def clean_text(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() and "\0" not in text else _NOT_TEXT.sub("\ufffd", text)


def script(file: str, text: str) -> Document:
    return Document(file, (Cell("code", clean_text(text), None),))


def read_documents(contents: Mapping[str, bytes]) -> tuple[list[Document], dict[str, str]]:
    """Read a submission's files, shallow ones first. Say of each of the others why it was not."""
    documents, problems, cells = [], {}, 0
    for name in sorted(contents, key=lambda name: (name.count("/"), name)):
        try:
            if cells > limits.TOTAL_CELLS:
                raise Refused(f"was not read: all notebooks may hold {limits.TOTAL_CELLS:,} cells")
            documents.append(read_document(name, contents[name]))
            cells += len(documents[-1].cells)
        except Refused as reason:
            problems[name] = f"`{name[-200:]}` {reason}."
    return documents, problems


def read_document(file: str, data: bytes) -> Document:
    """Read a file, or raise Refused. What it holds counts for more than what it is called."""
    head = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for start, kind in ((b"%pdf", "a PDF"), (b"<[^<]", "a web page"), (b"pk\3\4", "a zip")):
        if re.match(start, head):
            raise Refused(f"is {kind} under another name. Hand in the notebook or .py file itself")
    if re.match(rb'\{\s*"(cells|metadata|nbformat)"', head):
        return _notebook(file, data)
    if not is_python(file) and not re.match(rb"(#|\"\"\"|import |from |def |class )", head):
        return _notebook(file, data)
    if head.count(b"\0") * 4 > len(head):
        raise Refused("is not UTF-8 text. Save it as UTF-8")
    # A stray byte, as in a comment that was saved on Windows, must not cost the file.
    opening = io.BytesIO(data[:1000].decode(errors="replace").encode())
    try:
        return script(file, data.decode(tokenize.detect_encoding(opening.readline)[0], "replace"))
    except (SyntaxError, LookupError, UnicodeError):
        raise Refused("names an encoding that Python cannot use. Remove its coding line") from None


def _notebook(file: str, data: bytes) -> Document:
    if not data.strip():
        raise Refused("is empty")
    if len(data) > limits.JSON_VALUES < sum(map(data.count, (b",", b"[", b"{"))):
        raise Refused("holds too much saved output. Clear the output and save it again")
    try:
        # No number matters here, and converting a long one is slow.
        text = data.decode("utf-8-sig", errors="replace")
        content = json.loads(text, strict=False, parse_int=len, parse_float=len)
    except json.JSONDecodeError as error:
        if "\n=======" in text and "<<<<<<< " in text:
            raise Refused("still has the marks of a git conflict. Resolve it") from None
        raise Refused(
            f"is cut short or damaged (not valid JSON at line {error.lineno}). "
            "Save or download the notebook again"
        ) from None
    except RecursionError:
        raise Refused("is nested too deeply to be a notebook") from None
    sheets = _field(content, "worksheets", list) or [content]  # nbformat 3 and older
    cells = [cell for sheet in sheets for cell in _field(sheet, "cells", list)]
    if not cells:
        raise Refused("is not a notebook, or has no cells")
    if len(cells) > limits.CELLS:
        raise Refused(f"has over {limits.CELLS:,} cells")
    return Document(file, tuple(_cells(cells)))


def _cells(saved: list[Any]) -> Iterator[Cell]:
    """Read the cells, with the pictures of those that stand at a written question."""
    question = ""
    for number, whole in enumerate(saved, 1):
        cell = _cell(whole, number)
        if own := next((id_ for id_ in cell.ids if id_.endswith("_written")), ""):
            question = own
        elif question and any(map(_HANDOUTS_ID.match, cell.ids)):
            question = ""
        if question and isinstance(whole, dict):
            text, pictures = pictures_in(whole, cell.text)
            cell = cell._replace(text=text, pictures=pictures, below="" if own else question)
        yield cell


def _field(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _cell(cell: Any, number: int) -> Cell:
    source = cell.get("source", cell.get("input")) if isinstance(cell, dict) else ""
    if isinstance(source, list):
        source = "".join([line for line in source if isinstance(line, str)])
    text = clean_text(source) if isinstance(source, str) else ""
    kind = _field(cell, "cell_type", str) or "code"
    if kind == "heading":
        kind, text = "markdown", f"# {text}"
    elif text.startswith("%%markdown"):
        kind, text = "markdown", text.partition("\n")[2]
    metadata = _field(cell, "metadata", dict)
    ids = (
        _field(cell, "id", str),
        _field(metadata, "id", str),  # where Colab keeps it
        _field(_field(metadata, "nbgrader", dict), "grade_id", str),
    )
    return Cell(kind if kind in ("code", "markdown") else "raw", text, number, ids)
