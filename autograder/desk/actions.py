"""The requests that change something. Each is answered only once the change is on disk."""

from typing import Any, TypeVar
from urllib.parse import quote

from flask import Blueprint, abort, redirect, request, url_for
from pydantic import TypeAdapter, ValidationError
from werkzeug import Response

from autograder.desk import visit
from autograder.desk.marking import Save
from autograder.feedback.reports.wording import counted
from autograder.gradebook.final import number, spelt

routes = Blueprint("actions", __name__)
_T = TypeVar("_T")
_SAVE, _CHANGES = TypeAdapter(Save), TypeAdapter(dict[str, dict[str, str]])


def _sent(shape: TypeAdapter[_T]) -> _T:
    try:
        return shape.validate_json(request.get_data())
    except ValidationError:
        abort(400, "The desk cannot read what was sent. Remove any broken character.")


@routes.post("/settings")
def settings() -> Response:
    """Note the marker's name, or whether students' names show, until the browser is closed."""
    back = request.form.get("back", "")
    response = redirect(request.host_url + back[1:] if back else url_for("pages.overview"), 303)
    for name in {"marker", "names"} & request.form.keys():
        value = quote(request.form[name].strip()[: visit.MAX_NAME])
        response.set_cookie(f"desk-{name}", value, httponly=True, samesite="Strict")
    return response


@routes.post("/save/<item>")
def save(item: str) -> dict[str, Any]:
    marking, sent = visit.marking(), _sent(_SAVE)
    question = visit.found(marking.questions, item)
    mark = marking.save(question, visit.marker(), sent)
    whom = f" for {counted(len(sent.seen), 'student')}" * (len(sent.seen) > 1)
    return {"said": f"Saved {spelt(mark)} of {number(question.points)}{whom}."}


@routes.post("/undo/<item>")
def undo(item: str) -> dict[str, Any]:
    marking = visit.marking()
    answers, draft = marking.undo(visit.found(marking.questions, item), visit.marker())
    alone = 1 if len(answers) == 1 else None
    address = url_for("pages.answer", item=item, handle=answers[0].handle, alone=alone)
    return {"address": address, "draft": draft and draft.model_dump()}


@routes.post("/rubric/<item>")
def rubric(item: str) -> dict[str, Any]:
    marking = visit.marking()
    question = visit.found(marking.questions, item)
    added = marking.edit_rubric(question, visit.marker(), _sent(_CHANGES))
    return {"said": "Saved the rubric.", "added": added}


@routes.post("/hold/<item>/<handle>")
def hold(item: str, handle: str) -> dict[str, Any]:
    marking = visit.marking()
    answer = visit.found(visit.found(marking.questions, item).answers, handle)
    with marking.claims.locked():
        marking.claims.hold(visit.marker(), item, answer.pile)
    return {}
