"""What grading needs of an nbgrader source folder. A judge reads this without nbgrader."""

import hashlib
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from autograder.disk import write_whole

# "answer" is a solution cell without points of its own, and "written" one that a person marks.
Role = Literal["plain", "locked", "test", "answer", "written", "task"]


class SourceCell(BaseModel):
    role: Role
    kind: str  # "code", "markdown" or "raw"
    grade_id: str = ""
    id: str = ""  # Jupyter's own
    points: float = 0
    source: str  # as the instructor wrote it
    graded: str  # without solutions, but with hidden tests and the mark scheme
    released: str  # as students got it
    labels: dict[str, Any] = {}  # nbgrader's metadata
    attachments: dict[str, Any] = {}

    @property
    def is_fixed(self) -> bool:
        """Whether the source's text takes the place of the student's."""
        return self.role in ("locked", "test", "task")

    @property
    def unanswered(self) -> str:
        """The text that is graded where the student has written nothing."""
        return self.graded if self.is_fixed else self.released


class SourceNotebook(BaseModel):
    name: str  # the file's, without `.ipynb`
    kernel: dict[str, Any]
    cells: list[SourceCell]


class SourceFolder(BaseModel):
    notebooks: list[SourceNotebook]
    files: list[str]  # the data and helper files, by their paths in the folder
    students_own: list[str]  # those of them that a student edits and hands in
    cell_seconds: float
    hidden_markers: tuple[str, str]
    autotests: str = ""  # the text of autotests.yml, if a notebook needs it
    autotest_settings: dict[str, Any] = {}
    folder: Path = Field(default=Path(), exclude=True)  # where `files` are

    @cached_property
    def digest(self) -> str:
        # nbformat makes up a new id, at each reading, for a cell that lacks its own.
        ids: Any = {"notebooks": {"__all__": {"cells": {"__all__": {"id"}}}}}
        whole = hashlib.sha256(self.model_dump_json(exclude=ids).encode())
        for name in self.files:
            with (self.folder / name).open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
        return whole.hexdigest()

    def hidden_lines(self, text: str) -> set[int]:
        """Number, from 1, the lines of a cell that students were not given."""
        (begin, end), found, inside = self.hidden_markers, set(), False
        for number, line in enumerate(text.split("\n"), 1):
            if inside or begin in line or end in line:
                found.add(number)
                inside = begin in line or end not in line
        return found

    def save(self, folder: Path) -> None:
        write_whole(folder / "source.json", self.model_dump_json())
        for name in self.files:
            (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder / "files" / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        loaded = cls.model_validate_json((folder / "source.json").read_bytes())
        loaded.folder = folder / "files"
        return loaded
