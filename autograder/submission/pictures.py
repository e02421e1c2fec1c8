"""Takes the pictures out of a written answer: a cell's saved output, or what was pasted into it."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from autograder.submission import limits

_KINDS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
# Colab pastes a picture into the text itself.
_PASTED = re.compile(r"!\[[^\]\n]{0,200}\]\(data:image/\w+;base64,([A-Za-z0-9+/=]++)\)")


def pictures_in(cell: dict[str, Any], text: str) -> tuple[str, tuple[bytes, ...]]:
    """Give a notebook cell's text without its pictures, and those pictures."""
    encoded = [*_PASTED.findall(text), *_saved(cell)]
    pictures = []
    for item in encoded[: 2 * limits.PICTURES]:
        try:
            pictures.append(base64.b64decode(item))
        except ValueError:
            continue
    return _PASTED.sub("", text), tuple(pictures)


def _saved(cell: dict[str, Any]) -> Iterator[str]:
    outputs, attachments = cell.get("outputs"), cell.get("attachments")
    bundles = [*attachments.values()] if isinstance(attachments, dict) else []
    for output in outputs if isinstance(outputs, list) else ():
        bundles.append(output.get("data") if isinstance(output, dict) else None)
    for bundle in bundles:
        match isinstance(bundle, dict) and next(
            filter(None, map(bundle.get, _KINDS.values())), None
        ):
            case str(whole):
                yield whole
            case list(lines):
                yield "".join(map(str, lines))


def kind_of(picture: bytes) -> str | None:
    """Give the MIME type of a PNG or JPEG file, and None for any other."""
    return next((kind for start, kind in _KINDS.items() if picture.startswith(start)), None)


def shown(pictures: Iterable[bytes]) -> tuple[list[str], list[str]]:
    """Give a line of text for each picture, and a `data:` address for each that can be shown."""
    lines, addresses = [], list[str]()
    for data in dict.fromkeys(pictures):
        kind = kind_of(data)
        name = f"picture {hashlib.sha256(data).hexdigest()[:8]}"
        if kind and len(data) <= limits.PICTURE_BYTES and len(addresses) < limits.PICTURES:
            addresses.append(f"data:{kind};base64,{base64.b64encode(data).decode()}")
            lines.append(f"[{name}]")
        else:
            lines.append(
                f"[{name} is not shown: an answer may have {limits.PICTURES} PNG or JPEG "
                f"pictures of {limits.PICTURE_BYTES // limits.MB} MB each]"
            )
    return lines, addresses
