"""The one reader of users' CSV files, and the writer of ours."""

import contextlib
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
_TITLE_ROWS = 20  # how far down the header may stand
_SEPARATORS = ",;\t|"

HeaderTest = Callable[[list[str], list[list[str]]], bool]  # a row, and the first rows under it


def fold(text: str) -> str:
    """A label or an id, whatever its letter case and spacing."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(text.split()).removeprefix("'")


def label_key(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


@dataclass
class Row:
    line: int
    cells: list[str]  # as saved, and as many as the header has

    def get(self, column: int | None) -> str:
        """Without the apostrophe that keeps a cell from being a formula."""
        return "" if column is None else re.sub(r"^'(?=[=+@-])", "", self.cells[column].strip())


@dataclass
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]

    def column(self, labels: Collection[str]) -> int | None:
        """The column under the first of these labels that the header has."""
        keys = [label_key(cell) for cell in self.header]
        for label in map(label_key, labels):
            if keys.count(label) > 1:
                name = self.header[keys.index(label)]
                raise UserError(f"{self.path} has two columns named `{name}`. Remove one.")
            if label in keys:
                return keys.index(label)
        return None

    def chosen_column(self, choice: str, option: str) -> int:
        """The column that an option names, by its header or its number from 1."""
        column = self.column([choice])
        if column is None and choice.isdecimal() and 1 <= int(choice) <= len(self.header):
            column = int(choice) - 1
        if column is None:
            raise UserError(f"{option}: {self.path} has no column `{choice}`. {self.columns_text}")
        return column

    @property
    def columns_text(self) -> str:
        listed = ", ".join(f"{at} `{name[:60]}`" for at, name in enumerate(self.header[:60], 1))
        return f"Its columns are: {listed}."

    def values(self, column: int | None) -> list[str]:
        return [row.get(column) for row in self.rows]

    def place(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    @contextlib.contextmanager
    def reading(self, row: Row) -> Iterator[None]:
        """Turns a ValueError about a cell into a message that names its line."""
        try:
            yield
        except ValueError as error:
            raise UserError(f"{self.place(row)}: {error}.") from None


def has_labels(*columns: Collection[str]) -> HeaderTest:
    """A header that has one of the labels of each column."""
    wanted = [set(map(label_key, labels)) for labels in columns]
    return lambda cells, _: all(labels.intersection(map(label_key, cells)) for labels in wanted)


def read_sheet(path: Path, is_header: HeaderTest, expected: str) -> Sheet:
    """`expected` completes the message for a file in which no row is the header."""
    text = _text(path)
    csv.field_size_limit(MAX_BYTES)
    for separator in _SEPARATORS:
        top: list[Row] = []
        with contextlib.suppress(UserError):  # quotes look broken under the wrong separator
            for row in _rows(path, text, separator, strict=False):
                top.append(row)
                if len(top) > 2 * _TITLE_ROWS:
                    break
        for at, row in enumerate(top[:_TITLE_ROWS]):
            joined = any(len(row.cells) == 1 and mark in row.cells[0] for mark in _SEPARATORS)
            if not joined and is_header(row.cells, [below.cells for below in top[at + 1 :]]):
                return _sheet(path, list(_rows(path, text, separator, strict=True))[at:])
    raise UserError(f"{path}: found no header row. {expected}")


def _text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Give the CSV file itself.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip, not a CSV file. Save it as CSV UTF-8.")
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    """The rows that hold anything."""
    # The last line is ours: a quote that is never closed swallows it.
    end = "\ue000"
    lines = io.StringIO(f"{text}\n{end}" if strict else text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for count, cells in enumerate(reader):
        if count > MAX_ROWS:
            raise UserError(f"{path} has over {MAX_ROWS:,} rows. Remove those that are not needed.")
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise UserError(f'{path}, line {line}: a quote (") is never closed. Close it.')
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def _sheet(path: Path, rows: list[Row]) -> Sheet:
    header, *body = rows
    named = [at for at, cell in enumerate(header.cells) if cell.strip()]
    start, width = named[0], named[-1] + 1
    if any(cell.strip() for row in body for cell in row.cells[:start]):
        start = 0
    for row in body:
        if any(cell.strip() for cell in row.cells[width:]):
            raise UserError(
                f"{path}, line {row.line}: more cells than the header has names. Put quotes "
                "around a cell that holds the separator, such as a decimal comma."
            )
        row.cells = (row.cells + [""] * width)[start:width]
    names = header.cells[start:width]
    return Sheet(path, [name.strip() for name in names], [r for r in body if r.cells != names])


def columns_of(sheet: Sheet, labels: Mapping[str, Collection[str]]) -> dict[str, int | None]:
    return {name: sheet.column(spellings) for name, spellings in labels.items()}


def csv_bytes(rows: Iterable[Sequence[str]], quote_all: bool = False) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return stream.getvalue().encode("utf-8-sig", errors="replace")
