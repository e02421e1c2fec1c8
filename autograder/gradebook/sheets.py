"""Reads users' CSV files, as people type them and spreadsheets save them."""

import contextlib
import csv
import functools
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.course.errors import UserError

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
_TITLE_ROWS = 20  # how far down the header may stand
_SEPARATORS = ",;\t|"
_END = "\ue000"  # a last line of our own, which a quote that is never closed swallows
STUDENT_LABELS = (
    "student", "student id", "id", "identifier", "email", "email address", "username", "login",
    "name", "full name", "student name", "team", "group",
)  # fmt: skip

HeaderTest = Callable[[list[str], list[list[str]]], bool]  # a row, and the first rows under it


@functools.lru_cache(maxsize=20_000)  # a term asks for each student's id hundreds of times
def fold(text: str) -> str:
    """Make a label or an id the same whatever its letter case and spacing."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(text.split()).removeprefix("'")


def label_key(text: str) -> str:
    """Keep only the letters and digits of a label, folded."""
    return re.sub(r"[\W_]", "", fold(text))


@dataclass
class Row:
    line: int
    cells: list[str]  # as saved, and as many as the header has

    def get(self, column: int | None) -> str:
        """Return a cell, without the apostrophe that keeps it from being a formula."""
        cell = "" if column is None else self.cells[column].strip()
        return cell[1:] if cell.startswith(("'=", "'+", "'@", "'-")) else cell

    def named(self, columns: Mapping[str, int | None]) -> dict[str, str]:
        return {name: self.get(column) for name, column in columns.items()}


@dataclass
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]

    def column(self, labels: Collection[str]) -> int | None:
        """Find the column under the first of these labels that the header has."""
        keys = [label_key(cell) for cell in self.header]
        for label in map(label_key, labels):
            if keys.count(label) > 1:
                name = self.header[keys.index(label)]
                raise UserError(f"{self.path} has two columns named `{name}`. Remove one.")
            if label in keys:
                return keys.index(label)
        return None

    def columns(self, labels: Mapping[str, Collection[str]]) -> dict[str, int | None]:
        return {name: self.column(spellings) for name, spellings in labels.items()}

    def chosen_column(self, choice: str, option: str) -> int:
        """Find the column that an option names, by its header or its number from 1."""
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

    def place(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    @contextlib.contextmanager
    def reading(self, row: Row) -> Iterator[None]:
        """Turn a ValueError about a cell into a message that names its line."""
        try:
            yield
        except ValueError as error:
            raise UserError(f"{self.place(row)}: {error}.") from None


def has_labels(*columns: Collection[str]) -> HeaderTest:
    """Make a test for a header that has one of the labels of each column."""
    wanted = [set(map(label_key, labels)) for labels in columns]
    return lambda cells, _: all(labels.intersection(map(label_key, cells)) for labels in wanted)


def read_sheet(path: Path, is_header: HeaderTest, expected: str) -> Sheet:
    """Find the header, and with it the separator. `expected` says what a header must hold.

    `csv.Sniffer` would be misled by a title above the header, and by decimal commas.
    """
    text = f"{_text(path)}\n{_END}"
    csv.field_size_limit(2 * MAX_BYTES)
    for separator in _SEPARATORS:
        top = list(islice(_rows(text, separator), 2 * _TITLE_ROWS))
        for at, row in enumerate(top[:_TITLE_ROWS]):
            joined = len(row.cells) == 1 and any(mark in row.cells[0] for mark in _SEPARATORS)
            if not joined and is_header(row.cells, [below.cells for below in top[at + 1 :]]):
                return _sheet(path, list(_rows(text, separator))[at:])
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


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Yield the rows that hold anything."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in islice(reader, MAX_ROWS + 2):
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def _sheet(path: Path, rows: list[Row]) -> Sheet:
    if not rows[-1].cells[-1].endswith(_END):
        raise UserError(f"{path} has over {MAX_ROWS:,} rows. Remove those that are not needed.")
    if rows[-1].cells != [_END]:
        raise UserError(f'{path}, line {rows[-1].line}: a quote (") is never closed. Close it.')
    header, *body = rows[:-1]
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
