"""The few ways in which every layer reads folders and writes files."""

import os
import re
from pathlib import Path

_LITTER = re.compile(r"^[.#]|^__pycache__$|(~|\.bak|\.orig)$")


def write_whole(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Write a file completely or not at all, so that a reader never finds half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def files_under(folder: Path) -> list[Path]:
    """List the files in a folder at any depth, without those that editors and Python leave."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(_LITTER.search, path.relative_to(folder).parts))
    )
