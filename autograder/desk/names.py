"""Keeps students' names off the pages, until a marker asks for them."""

import re

from flask import request

from autograder.course.result import PartResult, Result
from autograder.desk.questions import handle_of

_FILE = "their file"


def are_shown() -> bool:
    return request.cookies.get("desk-names") == "shown"


def who(result: Result) -> str:
    if are_shown():
        return f"{result.name} ({result.student})" if result.name else result.student
    return f"Student {handle_of(result)[:6]}"


def unnamed(part: PartResult) -> PartResult:
    """Take the names of files out of a part's feedback, since they often name the student."""
    if are_shown():
        return part
    known = [
        re.escape(place.file) for place in (*part.code, part.defined_at) if place and place.file
    ]
    file = re.compile("|".join([*known, r"(?<![\w./-])[\w./-]+\.(?:py|ipynb)\b"]))
    return part.model_copy(
        update={
            "message": file.sub(_FILE, part.message),
            "detail": file.sub(_FILE, part.detail),
            "notes": [file.sub(_FILE, note) for note in part.notes],
            "code": [listing.model_copy(update={"file": _FILE}) for listing in part.code],
            "slips": [slip.model_copy(update={"file": _FILE}) for slip in part.slips],
        }
    )
