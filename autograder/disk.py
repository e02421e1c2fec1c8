"""The few ways in which every layer reads folders and writes files."""

import os
import re
from pathlib import Path

_LITTER = re.compile(r"^[.#]|^__pycache__$|(~|\.bak|\.orig)$")


def write_whole(path: Path, content: str | bytes, mode: int = 0o666, sync: bool = False) -> None:
    """Write a file completely or not at all, so that a reader never finds half of one.

    With `sync`, the file also outlasts a power cut. That is for what people have typed.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
        # The folders may be new too. Windows cannot open one.
        for folder in path.parents[:3] if sync and os.name == "posix" else ():
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Give the folder for what is worked out once and kept between runs. It may not exist."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home, "dl-autograder")


def files_under(folder: Path) -> list[Path]:
    """List the files in a folder at any depth, without those that editors and Python leave."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(map(_LITTER.search, path.parts[len(folder.parts) :])) and path.is_file()
    )
