"""Reads a student's work as the grader will, with the helper modules that it imports."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Assignment
from autograder.submission.documents import read_documents
from autograder.submission.files import read_files
from autograder.submission.syntax import files_run_by
from autograder.submission.work import Files

# This is a pattern and not a parser, because a student's code may be broken.
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*+(?:from +\.?(\w+)|(?:%a)?import +([\w., ]+))", re.M)
# This matches `from ..layers import f`, `from nets.layers import f` and `from nets import layers`.
_FROM_PACKAGE = re.compile(
    r"(?:^|[;:])[ \t]*+from +(?:(\.++)|(\w++)\.?)([\w.]{0,100}) +import +\(?([\w, ]{0,200})", re.M
)
_FILE_NAME = re.compile(
    r"""["'](?:\./)?((?:[\w-]{1,80}/){0,9}[\w.-]{1,80}\.(?!py|whl)\w{1,12})["']"""
)


def read_own(paths: Sequence[Path], assignment: Assignment | None = None) -> Files:
    """Read these files and folders. A zip in a folder is skipped, as it is an earlier `submit`."""
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    helpers = [
        helper
        for path in paths
        if path.is_file()
        for helper in helpers_of(code_in(read_files([path])), path.parent, assignment)
    ]
    resolved = list(dict.fromkeys(path.resolve() for path in (*paths, *helpers)))
    packages = [path.resolve() for path in helpers]
    return read_files(resolved, False, packages, assignment.collects if assignment else ())


def left_out(files: Files, folder: Path, assignment: Assignment) -> list[str]:
    """List the files in `folder` that the code names, and that the grader will not have."""
    named = {name for code in code_in(files) for name in _FILE_NAME.findall(code)}
    named -= {*files.contents, *files.collected, *assignment.provided}
    return sorted(name for name in named if (folder / name).is_file())


def helpers_of(code: Iterable[str], folder: Path, assignment: Assignment | None) -> list[Path]:
    """List what this code imports from `folder`, at any depth, and what the assignment collects."""
    collected = (folder / name for name in (assignment.collects if assignment else ()))
    found = list(filter(Path.is_file, collected))
    seen: set[Path] = set()
    pending = [(text, folder.absolute()) for text in code]
    for text, place in pending:
        for path in _candidates(text, place):
            is_new = path not in seen and seen.isdisjoint(path.parents)
            if is_new and (path.is_file() if path.suffix else any(path.rglob("*.py"))):
                seen.add(path)
                found.append(path)
                inner = code_in(read_files([path], open_zips=False))
                pending += [(more, path.parent) for more in inner]
    return found


def _candidates(code: str, folder: Path) -> Iterator[Path]:
    """Yield where the imports of code in `folder` may lie: there, or in a package around it."""
    for name in sorted(_imported(code) - {"autograder"}):
        yield from (folder / f"{name}.py", folder / name)
    for top in (top for run in files_run_by(code) for top in Path(run).parts[:1]):
        if top[0] not in "./":
            yield from (folder / top, folder / f"{top}.py")
    for dots, package, module, names in _FROM_PACKAGE.findall(code):
        for up, around in enumerate((folder, *folder.parents)):
            if up + 1 == len(dots) if dots else around.name == package:
                inner = [module] if module else ["__init__", *re.findall(r"\w+", names)]
                yield from (around / f"{name.replace('.', '/')}.py" for name in inner)


def _imported(code: str) -> set[str]:
    lists = ("".join(groups) for groups in _IMPORT.findall(code))
    names = (re.match(r" *(\w{1,100})\b", item) for text in lists for item in text.split(","))
    return {name[1] for name in names if name}


def code_in(files: Files) -> list[str]:
    """List the code cells of the files that can be read. A .py file is one cell."""
    documents, _ = read_documents(files.contents)  # the loader tells of the others
    return [cell.text for document in documents for cell in document.cells if cell.kind == "code"]
