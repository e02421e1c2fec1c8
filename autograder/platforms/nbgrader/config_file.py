"""Writes our block in `nbgrader_config.py`. Every other byte of that file is the instructor's."""

import re
from collections.abc import Mapping
from pathlib import Path

from traitlets.config.loader import Config

from autograder.course.errors import UserError
from autograder.course.notebooks.config import CONFIG_FILE

_BEGIN = "# BEGIN dl-autograder"
_END = "# END dl-autograder"
_BLOCK = f"""\
{_BEGIN}. `autograder nbgrader` rewrites this block: put your own settings outside it.
try:
    import autograder.platforms.nbgrader.hooks
except ImportError as error:
    # An error here would make nbgrader drop this whole file.
    __import__("warnings").warn(f"dl-autograder's assignments cannot be graded here: {{error}}")
else:
    autograder.platforms.nbgrader.hooks.install()
    get_config().DlAutograder.courses = {{
@courses@    }}
{_END}"""

_OPENING = """\
c = get_config()

{course_id}

# The folder through which assignments are handed out and in. Everyone must be able to write to it.
# c.Exchange.root = "/usr/local/share/nbgrader/exchange"

# Runs students' code with no sandbox. Only for code that you trust.
# c.DlAutograder.unconfined = True
"""


def config_text(folder: Path, config: Config, courses: Mapping[str, str]) -> bytes:
    path = folder / CONFIG_FILE
    entries = "".join(f"        {name!a}: {root!a},\n" for name, root in courses.items())
    block = _BLOCK.replace("@courses@", entries).encode()
    text = path.read_bytes() if path.exists() else _opening(folder, config)
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    block = block.replace(b"\n", newline)
    marks = list(re.finditer(rf"(?m)^({_BEGIN}|{_END})[^\r\n]*".encode(), text))
    if not marks:
        return text + newline * (1 if text.endswith(b"\n") else 2) + block + newline
    if [mark[1].decode() for mark in marks] != [_BEGIN, _END]:
        raise UserError(
            f"{path} must hold `{_BEGIN}` and then `{_END}`, once each. Mend or remove the block."
        )
    return text[: marks[0].start()] + block + text[marks[1].end() :]


def _opening(folder: Path, config: Config) -> bytes:
    if "course_id" in config.CourseDirectory:
        return _OPENING.format(course_id="# The course's id comes from another such file.").encode()
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", folder.name).strip("_") or "course"
    return _OPENING.format(course_id=f'c.CourseDirectory.course_id = "{name}"').encode()
