"""Turns a notebook's `%%writefile` cells into the files that running it would write."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.submission import limits
from autograder.submission.documents import Cell, Document, clean_text, script
from autograder.submission.exports import cells_of_script
from autograder.submission.files import is_set_aside
from autograder.submission.marimo import without_marimo
from autograder.submission.syntax import file_written_by, without_cell_magic

# Imports are found by pattern here, since no cell is parsed before the limits on code are applied.
_IMPORT = re.compile(r"^[ \t]*+(?:from +([\w.]++) +)?import +(\([^()]*+\)|.*)", re.M)


def unpacked(documents: list[Document]) -> list[Document]:
    """List for each document the scripts that it writes, and then the rest of it."""
    folders = {str(folder) for item in documents for folder in PurePosixPath(item.file).parents}
    return [item for document in documents for item in _unpacked(document, folders)]


def scripts(texts: Mapping[str, str]) -> list[Document]:
    """Read the course's own files, which may be exports of notebooks too."""
    return unpacked([script(name, text) for name, text in texts.items()])


def overwritten(documents: list[Document]) -> dict[Document, Document]:
    """Find each handed-in script that running a notebook would change, and what it would become."""
    saved = {item.location: item for item in documents if not item.written_to}
    whole = (d for d in documents if d.written_to and not d.appends and not is_set_aside(d.file))
    pairs = ((saved[item.location], item) for item in whole if item.location in saved)
    return {old: new for old, new in pairs if old.file != new.file and code_of(old) != code_of(new)}


def code_of(document: Document) -> str:
    """Give a script's text, or the text that a notebook writes, without its empty lines."""
    texts = (cell.text for cell in document.cells)
    whole = "\n".join(map(without_cell_magic, texts) if document.written_to else texts)
    return "\n".join(filter(None, map(str.rstrip, whole.split("\n"))))


def _unpacked(document: Document, folders: set[str]) -> Iterator[Document]:
    cells, writing = [], []
    for cell in (part for whole in document.cells for part in _unhidden(whole)):
        target, appends = file_written_by(cell.text)
        if cell.kind == "code" and target.endswith(".py"):
            writing.append((re.split(r"[/\\]+", target)[-limits.FOLDER_DEPTH :], appends, cell))
        else:
            cells.append(cell)
    targets = [words for words, _, _ in writing]
    packages = _packages([*cells, *(cell for _, _, cell in writing)], targets) if writing else set()
    written: dict[str, list[Cell]] = {}
    for words, appends, cell in writing:
        # The notebook's working folder is not known, so only packages and backups count.
        kept = (at for at, word in enumerate(words[:-1]) if word in packages or is_set_aside(word))
        start = next(kept, -1)
        homes = PurePosixPath(document.file).parents
        home = next((above for above in homes if str(above / words[start]) in folders), homes[0])
        path = str(home.joinpath(*words[start:]))
        if not appends:
            written[path] = []
        written.setdefault(path, []).append(cell)
    for path, own in written.items():
        _, appends = file_written_by(own[0].text)
        yield Document(document.file, tuple(own), written_to=path, appends=appends)
    yield document._replace(cells=tuple(cells))


def _packages(cells: list[Cell], targets: list[list[str]]) -> set[str]:
    """Name the folders that get an `__init__.py`, or through which an import reaches a target."""
    steps = set[tuple[str, str]]()  # each a package, and a name that is imported from it
    for home, names in (found for cell in cells for found in _IMPORT.findall(cell.text)):
        steps.update(pairwise(outer := home.split(".")))
        for dotted in re.findall(r"[\w.]+", names):
            steps.update(pairwise([outer[-1], *dotted.split(".")]))
    return {
        folder
        for words in targets
        for folder, inner in pairwise(words)
        if folder.isidentifier()
        if inner == "__init__.py" or (folder, inner.removesuffix(".py")) in steps
    }


def _unhidden(cell: Cell) -> list[Cell]:
    if cell.number or len(cell.text) > limits.CELL_CHARACTERS:
        return [cell]
    stretches = cells_of_script(without_marimo(cell.text))
    return [cell._replace(text=clean_text(text), line=line) for line, text in stretches]
