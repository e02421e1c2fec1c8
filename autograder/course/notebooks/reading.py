"""Reads a source folder with nbgrader's own preprocessors, under its course's own settings."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from traitlets import TraitError

from autograder.course.errors import UserError
from autograder.course.notebooks.config import CONFIG_FILE, course_around, read_config
from autograder.course.notebooks.source import Role, SourceCell, SourceFolder, SourceNotebook

MAX_BYTES = 1_000_000_000  # of the data and helper files, which are copied for each student
MAX_FILES = 20_000
MAX_CELL_SECONDS = 3600  # where the course sets no limit

_AUTOTEST_SETTINGS = ("autotest_delimiter", "hashed_delimiter", "use_salt", "enforce_metadata")
# What nbgrader logs before it raises would repeat our message, and may quote a solution.
_QUIET = logging.Logger("quiet", logging.CRITICAL)


def read_source_folder(folder: Path) -> SourceFolder:
    paths = sorted(folder.glob("[!.]*.ipynb"))
    if not paths:
        state = "holds no notebook" if folder.is_dir() else "is not a folder"
        raise UserError(f"{folder} {state}. Give an assignment's folder in nbgrader's source/.")
    home = course_around(folder)
    try:
        return _Reader(folder, home).read(paths)
    except TraitError as error:
        raise UserError(f"{home / CONFIG_FILE}: {error}") from None


class _Reader:
    def __init__(self, folder: Path, home: Path) -> None:
        config = read_config(home)
        root = home / config.CourseDirectory.get("root", "")
        self._folder, self._root = folder, root if root.is_dir() else home  # it may have moved
        self._coursedir = CourseDirectory(config=config)
        self._generate = GenerateAssignment(self._coursedir, config=config, log=_QUIET)
        self._autograde = Autograde(self._coursedir, config=config, log=_QUIET)

    def read(self, paths: list[Path]) -> SourceFolder:
        hidden, autotest = self._step("ClearHiddenTests"), self._step("InstantiateTests")
        seconds = preprocessors.Execute(parent=self._autograde).timeout
        source = SourceFolder(
            notebooks=[self._notebook(path) for path in paths],
            files=self._files(),
            students_own=self._autograde.exclude_overwriting.get(self._folder.name, []),
            cell_seconds=seconds if seconds and seconds > 0 else MAX_CELL_SECONDS,
            hidden_markers=(hidden.begin_test_delimeter, hidden.end_test_delimeter),
            autotest_settings={name: getattr(autotest, name) for name in _AUTOTEST_SETTINGS},
            folder=self._folder,
        )
        code = (c.source for each in source.notebooks for c in each.cells if c.kind == "code")
        if autotest.enabled and any(autotest.autotest_delimiter in text for text in code):
            places = [place / autotest.autotest_filename for place in (self._folder, self._root)]
            if not (found := [path for path in places if path.is_file()]):
                raise UserError(
                    f"{self._folder} uses {autotest.autotest_delimiter}, but {places[1]} is "
                    "missing. Put it back."
                )
            source.autotests = found[0].read_text(encoding="utf-8")
        return source

    def _step(self, name: str) -> Any:
        return getattr(preprocessors, name)(parent=self._generate, log=_QUIET)

    def _after(self, notebook: NotebookNode, *steps: str) -> NotebookNode:
        notebook = copy.deepcopy(notebook)
        for step in map(self._step, steps):
            if step.enabled:
                notebook, _ = step.preprocess(notebook, {})
        return notebook

    def _files(self) -> list[str]:
        found = utils.find_all_files(str(self._folder), [*self._coursedir.ignore, "*.ipynb"])
        paths = sorted(filter(Path.is_file, map(Path, found)))
        if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_BYTES:
            raise UserError(
                f"{self._folder} holds over {MAX_FILES:,} files or {MAX_BYTES // 10**6:,} MB. "
                "List what the notebooks do not need in `c.CourseDirectory.ignore`."
            )
        return [path.relative_to(self._folder).as_posix() for path in paths]

    def _notebook(self, path: Path) -> SourceNotebook:
        notebook, ends = _read(path), self._step("IncludeHeaderFooter")
        kernel = notebook.metadata.get("kernelspec", {})
        if (language := kernel.get("language", "python")) != "python":
            raise UserError(f"{path} is in {language}. Only Python notebooks can be imported.")
        if ends.enabled and ends.header:
            notebook.cells[:0] = _read(self._root / ends.header).cells
        if ends.enabled and ends.footer:
            notebook.cells += _read(self._root / ends.footer).cells
        try:
            MetadataValidator().validate_nb(notebook)
            graded = self._after(notebook, "ClearSolutions", "ComputeChecksums")
            released = self._after(graded, "ClearHiddenTests", "ClearMarkScheme")
        except (RuntimeError, ValueError, nbformat.ValidationError) as error:
            cause = str(error).partition("\n")[0][:300].rstrip(".")
            raise UserError(f"{path}: nbgrader refuses this notebook: {cause}.") from None
        versions = zip(notebook.cells, graded.cells, released.cells, strict=True)
        cells = [_cell(*each) for each in versions]
        return SourceNotebook(name=path.stem, kernel=kernel, cells=cells)


def _read(path: Path) -> NotebookNode:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook: NotebookNode = nbformat.read(path, 4)  # type: ignore[no-untyped-call]
        validator = MetadataValidator()
        validator.log = _QUIET
        for cell in notebook.cells:
            cell.pop("outputs", None)
            validator.upgrade_cell_metadata(cell)
    except (ValueError, AttributeError, LookupError, TypeError, nbformat.ValidationError):
        raise UserError(f"{path} is not a readable notebook.") from None
    return notebook


def _role(cell: NotebookNode) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "written" if utils.is_grade(cell) else "answer"
    return "test" if utils.is_grade(cell) else "locked" if utils.is_locked(cell) else "plain"


def _cell(cell: NotebookNode, graded: NotebookNode, released: NotebookNode) -> SourceCell:
    role = _role(cell)
    labels = graded.metadata.nbgrader if role != "plain" else {}
    return SourceCell(
        role=role,
        kind=cell.cell_type,
        grade_id=labels.get("grade_id", ""),
        id=cell.get("id", ""),
        points=labels.get("points", 0) if role in ("test", "written", "task") else 0,
        source=cell.source,
        graded=graded.source,
        released=released.source,
        labels=labels,
        attachments=cell.get("attachments", {}),
    )
