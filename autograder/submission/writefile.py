"""Turns a notebook's `%%writefile` cells into the files that running it would write."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping

from autograder.submission import limits
from autograder.submission.documents import Cell, Document, clean_text, script
from autograder.submission.exports import cells_of_script
from autograder.submission.syntax import file_written_by, without_cell_magic


def unpacked(documents: Iterable[Document]) -> list[Document]:
    """List for each document the scripts that it writes, and then the rest of it."""
    return [item for document in documents for item in _unpacked(document)]


def scripts(texts: Mapping[str, str]) -> list[Document]:
    """Read the course's own files, which may be exports of notebooks too."""
    return unpacked(script(name, text) for name, text in texts.items())


def versions(documents: list[Document]) -> tuple[list[list[Document]], list[str]]:
    """Give the submission with its scripts as handed in and, if that differs, as cells write them.

    Nothing shows whether a script or its cell was edited last. The notes name such scripts.
    """
    saved = {item.location: item for item in documents if not item.written_to}

    def overwrites(item: Document) -> bool:
        return bool(item.written_to) and not item.appends and item.location in saved

    handed_in = [item for item in documents if not overwrites(item)]
    changed = [d for d in filter(overwrites, documents) if code_of(d) != code_of(saved[d.location])]
    notes = {
        item.location: f"`{saved[item.location].file}` differs from what `{item.file}` writes "
        "under that name. Each function gets the better of the two marks."
        for item in changed
    }
    rest = [item for item in handed_in if item.written_to or item.location not in notes]
    return [handed_in, changed + rest] if changed else [handed_in], [*notes.values()]


def code_of(document: Document) -> str:
    """Give a script's text, or the text that a notebook writes."""
    texts = (cell.text for cell in document.cells)
    return "".join(map(without_cell_magic, texts) if document.written_to else texts).strip()


def _unpacked(document: Document) -> Iterator[Document]:
    cells, written = [], dict[str, list[Cell]]()
    appended = set()  # the files that it only ever adds to
    for cell in (part for whole in document.cells for part in _unhidden(whole)):
        target, appends = file_written_by(cell.text)
        if cell.kind == "code" and target.endswith(".py"):
            path = _path(document.file, target)
            if not appends:
                written[path] = []
                appended.discard(path)
            elif path not in written:
                appended.add(path)
            written.setdefault(path, []).append(cell)
        else:
            cells.append(cell)
    for path, own in written.items():
        yield Document(document.file, tuple(own), written_to=path, appends=path in appended)
    yield document._replace(cells=tuple(cells))


def _path(notebook: str, target: str) -> str:
    """Place a target beside its notebook. An absolute one is then found by its last names."""
    path = posixpath.normpath(f"/{posixpath.dirname(notebook)}/{target}".replace("\\", "/"))
    return "/".join(path.lstrip("/").split("/")[-limits.FOLDER_DEPTH :])


def _unhidden(cell: Cell) -> list[Cell]:
    if cell.number or len(cell.text) > limits.CELL_CHARACTERS:
        return [cell]
    stretches = cells_of_script(cell.text)
    return [cell._replace(text=clean_text(text), line=line) for line, text in stretches]
