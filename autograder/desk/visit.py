"""What a request is about: its marker, the class, and the question or student that it names."""

from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import unquote

from flask import abort, current_app, request

from autograder.desk.desk import Desk
from autograder.desk.marking import Marking

MAX_NAME = 60
_T = TypeVar("_T")


def desk() -> Desk:
    own: Desk = current_app.extensions["desk"]
    return own


def marking() -> Marking:
    return desk().marking()


def marker() -> str:
    """Give the name that this browser has given, if any."""
    return " ".join(unquote(request.cookies.get("desk-marker", "")).split())[:MAX_NAME]


def found(things: Mapping[str, _T], key: str) -> _T:
    if key not in things:
        abort(404, "The run has no such question or answer. Go back to the overview.")
    return things[key]
