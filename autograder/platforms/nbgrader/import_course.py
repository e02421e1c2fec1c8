"""Adds a line to course.yaml for each assignment of an nbgrader course, and changes no other."""

import contextlib
import glob
import json
import os
import re
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.notebooks.config import read_config
from autograder.course.notebooks.reading import read_source_folder
from autograder.course.schema import plain_key
from autograder.disk import write_whole
from autograder.feedback.reports.wording import counted, points
from autograder.gradebook.formgrader import engine_for
from autograder.platforms.nbgrader.source import read_notebook


def import_course(folder: Path, root: Path) -> list[str]:
    """List the assignments of `folder` in the course.yaml in `root`. Returns what to say."""
    folder, path = folder.resolve(), root.resolve() / "course.yaml"
    coursedir = _course_directory(folder)
    listed = Course(root).spec.assignments if path.exists() else {}
    known = {
        (path.parent / Path(s.notebooks).expanduser()).resolve()
        for s in listed.values()
        if s.notebooks
    }
    due, ids, entries, told = _due_dates(coursedir), {*listed}, list[str](), []
    for name, source in _source_folders(coursedir).items():
        if source.resolve() in known:
            told.append(f"{name}: already listed.")
            continue
        try:
            summary = _summary(source)
        except UserError as error:
            told.append(f"{name}: left out. {error}")
            continue
        ids.add(id_ := _new_id(name, ids))
        entry = {"title": name, "notebooks": os.path.relpath(source, path.parent)}
        if moment := due.get(name):
            entry["due"] = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
        entries.append(f"{id_}: {_on_one_line(entry)}")
        told.append(f"{name}: added{f' as `{id_}`' * (id_ != name)}, with {summary}.")
    if not (entries or known):
        raise UserError("\n".join(["No assignment can be imported.", *told]))
    if entries:
        _write(path, coursedir.course_id or folder.name, entries)
    return [*told, f"{path} is {'written' if entries else 'unchanged'}. Next: autograder verify"]


def _course_directory(folder: Path) -> CourseDirectory:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give the nbgrader course's folder.")
    config = read_config(folder)
    root = folder / config.CourseDirectory.get("root", "")
    config.CourseDirectory.root = str(root if root.is_dir() else folder)  # it may have moved
    return CourseDirectory(config=config)


def _source_folders(coursedir: CourseDirectory) -> dict[str, Path]:
    step = coursedir.source_directory
    pattern = coursedir.format_path(step, ".", "*")
    pattern = glob.escape(coursedir.root) + pattern.removeprefix(coursedir.root)
    paths = map(Path, sorted(glob.glob(pattern)))  # noqa: PTH207 - as nbgrader matches it
    if not (found := {path.name: path for path in paths if any(path.glob("[!.]*.ipynb"))}):
        raise UserError(
            f"No folder in {Path(coursedir.root, step)} holds a notebook. Give the folder that "
            "holds nbgrader_config.py and source/."
        )
    return found


def _summary(source: Path) -> str:
    """Say what an assignment holds, or raise UserError with the reason to leave it out."""
    own = source / f"{source.name}.ipynb"
    if own.is_file() and "autograder" in read_notebook(own).metadata:
        raise UserError("`autograder nbgrader` wrote it, so it is one of ours already.")
    notebooks = read_source_folder(source).notebooks
    cells = [cell for notebook in notebooks for cell in notebook.cells]
    tested = sum(cell.points for cell in cells if cell.role == "test")
    by_hand = sum(cell.points for cell in cells if cell.role in ("written", "task"))
    if not any(cell.role in ("test", "written", "task") for cell in cells):
        raise UserError("It has no test cell, and none that is marked by hand.")
    return (
        f"{counted(len(notebooks), 'notebook')}. Points: {points(tested)} by tests and "
        f"{points(by_hand)} by hand"
    )


def _due_dates(coursedir: CourseDirectory) -> dict[str, datetime | None]:
    """Read the due dates, which are in UTC. No gradebook is made where there is none."""
    with contextlib.chdir(coursedir.root):
        engine = engine_for(coursedir.db_url)
        if (
            engine.url.get_backend_name() == "sqlite"
            and not Path(engine.url.database or "").is_file()
        ):
            return {}
        try:
            with engine.connect() as db:
                rows = db.execute(select(api.Assignment.name, api.Assignment.duedate))
                return {row.name: row.duedate for row in rows}
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
            raise UserError(f"The due dates cannot be read from the gradebook: {cause}.") from None


def _new_id(name: str, taken: set[str]) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("_-")[:60] or "assignment"
    ids = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(id_ for id_ in ids if id_.casefold() not in map(str.casefold, taken))


def _on_one_line(entry: dict[str, str]) -> str:
    style = {"default_flow_style": True, "allow_unicode": True, "sort_keys": False}
    return str(yaml.safe_dump(entry, width=10**6, **style)).strip()  # type: ignore[call-overload]


def _write(path: Path, title: str, entries: list[str]) -> None:
    if not path.exists():
        lines = [f"title: {json.dumps(title, ensure_ascii=False)}", "timezone: UTC", "assignments:"]
        write_whole(path, "\n".join([*lines, *(f"  {entry}" for entry in entries), ""]))
        return
    before, mode = path.read_bytes(), path.stat().st_mode
    try:
        write_whole(path.resolve(), _with_entries(before.decode(), entries))
        Course(path.parent)
    except (UserError, UnicodeError):
        write_whole(path.resolve(), before)
        lines = [f"{path} could not be edited. Add these lines under `assignments`:", *entries]
        raise UserError("\n  ".join(lines)) from None
    finally:
        path.chmod(mode)


def _with_entries(text: str, entries: list[str]) -> str:
    """Add to `assignments` as text, so that the file keeps its comments and its layout."""
    tree: Any = yaml.compose(text, yaml.SafeLoader)
    listed = next(value for key, value in tree.value if plain_key(key.value) == "assignments")
    last = listed.value[-1][1]
    if listed.flow_style:
        at = last.end_mark.index
        return text[:at] + "".join(f", {entry}" for entry in entries) + text[at:]
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    newline, indent = "\r\n" if "\r\n" in text else "\n", " " * listed.value[0][0].start_mark.column
    text += newline * (not text.endswith("\n"))
    at = text.index("\n", last.end_mark.index - 1) + 1
    return text[:at] + "".join(indent + entry + newline for entry in entries) + text[at:]
