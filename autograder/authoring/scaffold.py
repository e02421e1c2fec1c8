"""Writes a new course or a new exercise, which already works and is ready to be edited."""

import keyword
import re
import secrets
from importlib import resources
from pathlib import Path
from string import Template

from autograder.course.errors import UserError

SAMPLE_ID = "leaky_relu"
# The template's own code uses these names, so its function cannot.
_RESERVED = {"np", "reference"}


def init_course(root: Path) -> None:
    for name in ("course.yaml", "solutions/seed.txt"):
        if (root / name).exists():
            raise UserError(f"{root / name} exists already. Give a new folder.")
    _write_all(
        {
            **_rendered("course", root, SAMPLE_ID),
            **_rendered("class", root / "sample-class", SAMPLE_ID),
            **_exercise_files(root, SAMPLE_ID),
            root / "solutions" / "seed.txt": secrets.token_hex(16) + "\n",
        }
    )


def new_exercise(root: Path, id_: str) -> list[Path]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", id_):
        raise UserError(
            f"`{id_}` cannot name an exercise. Use a letter, then letters, digits or _."
        )
    if keyword.iskeyword(id_) or id_ in _RESERVED:
        raise UserError(f"`{id_}` is a reserved name. Choose another.")
    files = _exercise_files(root, id_)
    _write_all(files)
    return list(files)


def _exercise_files(root: Path, id_: str) -> dict[Path, str]:
    public = _rendered("public", root / "exercises" / id_, id_)
    return public | _rendered("secret", root / "solutions" / id_, id_)


def _rendered(part: str, destination: Path, id_: str) -> dict[Path, str]:
    values = {"name": id_, "title": id_.replace("_", " ").capitalize()}
    files = resources.files(__package__).joinpath("template", part).iterdir()
    texts = {file.name.removesuffix(".in"): file.read_text("utf-8") for file in files}
    return {destination / name: _Text(texts[name]).substitute(values) for name in sorted(texts)}


class _Text(Template):
    delimiter = "%"  # statements are full of dollar signs


def _write_all(files: dict[Path, str]) -> None:
    for path in files:
        if path.exists():
            raise UserError(f"{path} exists already. Nothing was written.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
