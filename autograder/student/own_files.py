"""Reads a student's work as the grader will, with the helper modules that it imports."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.submission.archive import Refused
from autograder.submission.documents import read_document
from autograder.submission.files import read_files
from autograder.submission.work import Files

# This is a pattern and not a parser, because a student's code may be broken or use `%run`.
_IMPORT = re.compile(
    r"""^[ \t]*+(?:from +\.?(\w+)|import +([\w., ]+)|%run +(?:-\w +)*["']?(?:\./)?([\w-]+))""", re.M
)


def read_own(paths: Sequence[Path]) -> Files:
    """Read these files and folders. A zip in a folder is skipped, as it is an earlier `submit`."""
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    helpers = [
        helper
        for path in paths
        if path.is_file()
        for helper in helpers_of(code_in(read_files([path])), path.parent)
    ]
    resolved = list(dict.fromkeys(path.resolve() for path in (*paths, *helpers)))
    return read_files(resolved, open_zips=False, packages=[path.resolve() for path in helpers])


def helpers_of(code: Iterable[str], folder: Path) -> list[Path]:
    """List the files and packages in `folder` that this code imports, directly or indirectly."""
    found: list[Path] = []
    seen = {"autograder"}
    pending = list(code)
    while pending:
        for name in sorted(_imported(pending.pop()) - seen):
            seen.add(name)
            for path in (folder / f"{name}.py", folder / name):
                if path.is_file() if path.suffix else any(path.glob("*.py")):
                    found.append(path)
                    pending += code_in(read_files([path], open_zips=False))
    return found


def _imported(code: str) -> set[str]:
    lists = ("".join(groups) for groups in _IMPORT.findall(code))
    names = (re.match(r" *([\w-]{1,100})\b", item) for text in lists for item in text.split(","))
    return {name[1] for name in names if name}


def code_in(files: Files) -> list[str]:
    """List the code cells of the files that can be read. A .py file is one cell."""
    code = []
    for name, data in files.contents.items():
        try:
            code += [cell.text for cell in read_document(name, data).cells if cell.kind == "code"]
        except Refused:
            continue  # the loader says why
    return code
