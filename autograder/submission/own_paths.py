"""Makes a further reading of code whose paths are those of its student's own machine.

The worker has the provided and the collected files in its one folder, and may write nowhere else.

    "/content/drive/MyDrive/data/x.npy"    "data/x.npy", if the exercise provides `data/`
    "/tmp/best.pt"                         "best.pt"
    "C:/Users/me/work"                     "./"
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.course.model import Exercise
from autograder.submission import limits
from autograder.submission.syntax import TOKEN, Fault, parse
from autograder.submission.work import ExerciseWork, Reading, Readings
from autograder.worker.program import under_header

_LONGEST_PATH = 500
_PATHS_TOLD, _FOLDERS_SOUGHT = 3, 20
_ABSOLUTE = re.compile(r"~?/(?!dev/)[A-Za-z]|[A-Za-z]:(/|\\)\\?\w")
# Students' own files go in these places, so a refusal there shows no reach for the course.
_HARMLESS = re.compile(r"/(content|kaggle)(/.*)?|(/var)?/tmp(/[^/]*){0,2}|[^/]*")
_SEPARATOR = re.compile(r"[/\\]+")
_FIXED_WORD = re.compile(r"[^{}%*]+")  # it has no placeholder and no wildcard
_FOLDERS = re.compile(r"[^{}%*]{3,}/")  # those before any placeholder, if they are no mere `../`
# This passes over most statements that hold no path.
_MAY_HOLD_PATH = re.compile(r"""["'][^"'\n/\\]{0,500}+[/\\]|/ *+[rf]?["']|join\(""")
# This ends just before a later part of a path, as in `FOLDER / "x.npy"` or `join(FOLDER, "x.npy")`.
_BEFORE_PART = re.compile(r"(/|join\(.*,)\s*+[rf]?$")


def with_paths_moved(exercise: Exercise, work: ExerciseWork) -> ExerciseWork:
    """Follow each reading that holds such paths by one that has the worker's in their place.

    Code that changes its folder gets none. With no sandbox, it would then write over its student's
    own files.
    """
    files = (*exercise.provided, *exercise.spec.collects)
    moved = functools.cache(lambda source: _moved(source, files))  # readings share statements

    def versions(reading: Reading) -> Iterator[Reading]:
        yield reading
        statements, moves = list(reading.program.statements), dict[str, str]()
        for at, old in enumerate(statements):
            source, made = moved(old.source)
            if made and old.path not in exercise.provided_modules:
                statements[at] = old._replace(source=source, original=old.text)
                moves |= made
        if moves and not any("chdir" in statement.source for statement in statements):
            folders = dict.fromkeys(found[0] for old in moves if (found := _FOLDERS.match(old)))
            yield replace(
                reading,
                program=reading.program._replace(statements=tuple(statements)),
                notes=(*reading.notes, *list(moves.values())[:_PATHS_TOLD]),
                unless_refused=any(".." in path or not _HARMLESS.fullmatch(path) for path in moves),
                only_after_error=not files,
                old_folders=tuple(folders)[:_FOLDERS_SOUGHT],
            )

    def with_versions(own: Readings) -> Readings:
        return Readings(own.first, lambda: [each for one in own for each in versions(one)][1:])

    return replace(work, readings={part: with_versions(own) for part, own in work.readings.items()})


def _moved(source: str, files: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """Rewrite the paths in a statement's strings, and give a note for the student on each."""
    if not _MAY_HOLD_PATH.search(source):
        return source, {}
    known, moves = _known(files), dict[str, str]()

    def move(token: re.Match[str]) -> str:
        quote, old = token[2], token[0][1:-1]
        if not quote or len(old) > _LONGEST_PATH or "\n" in old:
            return token[0]
        before = source[max(0, token.start() - 100) : token.start()]
        if old.casefold() in known and _BEFORE_PART.search(before):
            moves[old] = f"This was marked with `{old}` as a path in the grader's own folder."
            # This puts that folder in front. Joining an absolute path drops the parts before it.
            return f"{'/' + known[old.casefold()]!r}.join([__import__('os').getcwd(), ''])"
        new = _in_worker(old, known, is_end=before.rstrip("rf \n").endswith("+"))
        if old in (new, f"./{new}") or old.startswith("%"):
            return token[0]
        moves[old] = f"This was marked with the path `{new}` in place of `{old}`."
        return f"{quote}{new}{quote}".ljust(len(token[0]))  # a slip is shown by its column

    rewritten = TOKEN.sub(move, source)
    is_broken = moves and isinstance(parse(under_header(rewritten)), Fault)
    return (source, {}) if is_broken else (rewritten, moves)


def _in_worker(path: str, known: Mapping[str, str], is_end: bool) -> str:
    """Give what a path would be in the worker's folder. Other text stays as it is.

    `is_end` says that it is added to another string, as in `FOLDER + "/x.npy"`.
    """
    words = _SEPARATOR.split(path)
    if not 1 < len(words) <= limits.FOLDER_DEPTH:
        return path
    for start in range(len(words)):
        fixed = [*takewhile(_FIXED_WORD.fullmatch, words[start:])]
        if found := known.get("/".join(fixed).casefold()):
            return "/" * (is_end and not words[0]) + "/".join([found, *words[start + len(fixed) :]])
    if is_end or not _ABSOLUTE.match(path):
        return path
    return known.get(f"/{words[-1]}".casefold()) or (words[-1] if "." in words[-1] else "./")


@functools.lru_cache(maxsize=32)
def _known(files: tuple[str, ...]) -> dict[str, str]:
    """Index the worker's files and folders in lower case, and each unique file also as `/name`."""
    paths = [*map(PurePosixPath, files)]
    names = Counter(path.name.casefold() for path in paths)
    known = {f"/{path.name}": str(path) for path in paths if names[path.name.casefold()] == 1}
    known |= {str(own): str(own) for path in paths for own in (path, *path.parents[:-1])}
    return {key.casefold(): path for key, path in known.items()}
