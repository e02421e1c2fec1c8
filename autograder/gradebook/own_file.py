"""Adds rows to a marker's own CSV file. Nobody else writes to it, so shared copies never clash."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from autograder.course.errors import UserError
from autograder.disk import write_whole
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook.sheets import fold, has_labels, label_key, read_sheet
from autograder.submission.folder import safe_id

MAX_CHARACTERS = 20_000  # in one cell


def own_name(marker: str) -> str:
    """Name a marker's files, whatever the letter case in which they typed their name."""
    if not fold(marker):
        raise UserError("A mark needs its marker's name.")
    return f"by-{safe_id(fold(marker)).replace(' ', '-')}"


@contextlib.contextmanager
def own_file(folder: Path, marker: str) -> Iterator[Path]:
    """Lock a marker's file in this folder, and give its path."""
    name = own_name(marker)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f".{name}.lock"):
        yield folder / f"{name}.csv"


def safe_cells(cells: Mapping[str, str]) -> dict[str, str]:
    if any(len(cell) > MAX_CHARACTERS for cell in cells.values()):
        raise UserError(f"A text is longer than {MAX_CHARACTERS:,} characters. Shorten it.")
    return {name: spreadsheet_cell(cell.replace("\r\n", "\n")) for name, cell in cells.items()}


def append_rows(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    """Replace a file by one with these rows added, so that no crash or reader meets half a row."""
    header, old = list[str](), list[list[str]]()
    if path.exists():
        sheet = read_sheet(path, has_labels(["item"]), "Rename it: it is not ours.")
        header, old = sheet.header, [row.cells for row in sheet.rows]
    names = {label_key(name): name for row in rows for name in row}
    header += [name for key, name in names.items() if key not in map(label_key, header)]
    by_key = [{label_key(name): cell for name, cell in row.items()} for row in rows]
    new = [[row.get(label_key(name), "") for name in header] for row in by_key]
    padded = (cells + [""] * (len(header) - len(cells)) for cells in old)
    write_whole(path, csv_bytes([header, *padded, *new]), sync=True)
