"""Collects what a cell prints and displays: its text and its pictures, up to a limit."""

import base64
import io
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from autograder.worker.notebooks.messages import MAX_OUTPUTS, MAX_PICTURE_BYTES, MAX_TEXT, Output

PICTURE_TYPES = ("image/png", "image/jpeg")
_CUT = "\n[The rest of the output is not shown.]\n"


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


class Outputs:
    def __init__(self) -> None:
        self.value: str | None = None
        self.clear()

    def clear(self) -> None:
        self._kept: list[tuple[Any, list[str], str]] = []
        self._text = self._pictures = 0
        self._is_cut = False

    def add(self, kind: str, text: str, picture: str = "") -> None:
        """Keep an output if there is room. An error has room also after a flood of text."""
        room = MAX_TEXT - (kind != "error") * self._text
        if self._pictures + len(picture) > MAX_PICTURE_BYTES:
            picture, self._is_cut = "", True
        self._is_cut |= len(text) > room
        text = text[: max(room, 0)]
        if not (text or picture):
            return
        self._text, self._pictures = self._text + len(text), self._pictures + len(picture)
        if self._kept and kind in ("stdout", "stderr") and self._kept[-1][0] == kind:
            self._kept[-1][1].append(text)
        elif len(self._kept) < MAX_OUTPUTS:
            self._kept.append((kind, [text], picture))
        else:
            self._is_cut = True

    def add_bundle(self, kind: str, data: dict[str, Any]) -> None:
        picture = next(filter(None, map(data.get, PICTURE_TYPES)), "")
        encoded = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        self.add(kind, str(data.get("text/plain", "")), str(encoded))

    def take(self) -> list[Output]:
        taken = [
            Output(kind=kind, text=encodable("".join(pieces)), picture=encodable(picture))
            for kind, pieces, picture in self._kept
        ]
        return taken + [Output(kind="stdout", text=_CUT)] * self._is_cut


class Stream(io.TextIOBase):
    """Stands for stdout or stderr."""

    encoding = "utf-8"

    def __init__(self, descriptor: int, on_text: Callable[[str], None]) -> None:
        self._descriptor, self._on_text = descriptor, on_text

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._on_text(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor


class ResultHook(DisplayHook):
    """Takes the value of a cell's last expression."""

    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        outputs = self.shell.outputs
        if outputs.value is None:
            outputs.value = encodable(str(format_dict.get("text/plain", ""))[:1000])
        outputs.add_bundle("result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class Publisher(DisplayPublisher):
    """Takes what `display` is given."""

    shell: Any

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.add_bundle("display", data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()
