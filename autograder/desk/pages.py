"""The pages of the desk."""

import secrets
from typing import Any

from flask import Blueprint, Response, render_template, request

from autograder.course.errors import UserError
from autograder.desk import names, visit
from autograder.desk.marking import Draft, Marking
from autograder.desk.overview import progress_of
from autograder.desk.questions import Answer, Question
from autograder.feedback.reports.markup import style
from autograder.gradebook.sheets import fold
from autograder.gradebook.slip_days import final_marks
from autograder.gradebook.trail_table import step_cells
from autograder.grading.made_from import digest_of
from autograder.submission.documents import Cell, read_documents

routes = Blueprint("pages", __name__)


def _page(template: str, marking: Marking, **values: Any) -> str:
    return render_template(
        template,
        marking=marking,
        marker=visit.marker(),
        shows_names=names.are_shown(),
        who=names.who,
        unnamed=names.unnamed,
        **values,
    )


@routes.before_request
def ask_for_name() -> str | None:
    if visit.marker() or request.endpoint == "pages.reports_style":
        return None
    return _page("name.html", visit.marking(), back=request.full_path)


@routes.get("/reports.css")
def reports_style() -> Response:
    return Response(str(style("parts", "page")), mimetype="text/css")


@routes.get("/name")
def name() -> str:
    marking = visit.marking()
    marking.claims.release(visit.marker())
    return _page("name.html", marking, back="")


@routes.get("/")
def overview() -> str:
    marking = visit.marking()
    marking.claims.release(visit.marker())
    progress = [progress_of(marking, question) for question in marking.questions.values()]
    return _page("overview.html", marking, progress=progress, behind=visit.desk().behind)


@routes.get("/next/<item>")
def next_answer(item: str) -> str:
    marking = visit.marking()
    question = visit.found(marking.questions, item)
    after = question.answers.get(request.args.get("after", ""))
    if answer := marking.hand_out(question, visit.marker(), after):
        return _answer_page(marking, question, answer)
    alike = [q for q in marking.questions.values() if bool(q.written) == bool(question.written)]
    at = [other.item for other in alike].index(item)
    others = alike[at + 1 :] + alike[:at] * bool(question.written)
    following = next((other for other in others if marking.waiting(other)), None)
    left = len(marking.waiting(question))
    return _page("done.html", marking, question=question, left=left, following=following)


@routes.get("/answer/<item>/<handle>")
def answer(item: str, handle: str) -> str:
    marking = visit.marking()
    question = visit.found(marking.questions, item)
    chosen = visit.found(question.answers, handle)
    with marking.claims.locked():
        marking.claims.hold(visit.marker(), item, chosen.pile)
    return _answer_page(marking, question, chosen)


def _answer_page(marking: Marking, question: Question, answer: Answer) -> str:
    alone = request.args.get("alone")
    members = [answer] if alone else marking.marked_with(question, answer)
    mark, twin = marking.mark_of(question, answer), None
    draft = Draft.of(mark if mark and mark.is_current else None)
    # An override, and any comment, may be about one student alone.
    if question.written and not marking.is_marked(question, answer):
        equals = (a for a in question.piles.get(answer.pile, ()) if marking.is_marked(question, a))
        twin = next((marking.mark_of(question, other) for other in equals), None)
        draft = Draft.of(twin and twin._replace(comment=""))
    whose = answer.handle if alone else answer.pile
    return _page(
        "answer.html",
        marking,
        question=question,
        answer=answer,
        alone=alone,
        members=members,
        mark=mark,
        twin=twin,
        draft=draft,
        draft_key=digest_of(repr((marking.run.folder.path, visit.marker(), question.item, whose))),
        save={
            "id": f"s{secrets.token_hex(5)}",
            "seen": {member.handle: marking.version(question, member) for member in members},
        },
        holder=marking.claims.of_others(visit.marker(), question.item).get(answer.pile),
        left=len(marking.waiting(question)),
    )


@routes.get("/rubric/<item>")
def rubric(item: str) -> str:
    marking = visit.marking()
    return _page("rubric.html", marking, question=visit.found(marking.questions, item))


@routes.get("/answers/<item>")
def answers(item: str) -> str:
    marking = visit.marking()
    question = visit.found(marking.questions, item)
    edits = [edit for edit in marking.run.reader.rubric.edits if edit.item == item and edit.step]
    return _page("answers.html", marking, question=question, edits=edits)


@routes.get("/students")
def students() -> str:
    marking, sought = visit.marking(), request.args.get("find", "")
    known = {p.student: (p.label, *p.keys) for p in marking.run.lists.latest()}
    listed = {}
    for handle, result in sorted(marking.results.items(), key=lambda pair: names.who(pair[1])):
        own = (names.who(result), result.student, result.name or "", *known.get(result.student, ()))
        if any(fold(sought) in fold(text) for text in own):
            listed[handle] = result
    return _page("students.html", marking, listed=listed, sought=sought)


@routes.get("/student/<handle>")
def student(handle: str) -> str:
    marking = visit.marking()
    run, result = marking.run, visit.found(marking.results, handle)
    final, problem, trail = None, "", marking.book.history(result.student)
    try:
        everyone = final_marks(run, run.lists.latest())
        marked = next(one for one in everyone if one.person.student == result.student)
        final, trail = marked.final, list(marked.trail)
    except UserError as error:
        problem = str(error)
    regrades = ((n, run.folder.before(n, result.student)) for n in run.folder.copied_marks())
    return _page(
        "student.html",
        marking,
        handle=handle,
        result=result,
        final=final,
        problem=problem,
        trail=[step_cells(run, step, final.set_aside if final else ()) for step in trail],
        earlier=[(number, then) for number, then in regrades if then],
    )


@routes.get("/files/<handle>")
def files(handle: str) -> str:
    marking = visit.marking()
    result = visit.found(marking.results, handle)
    handed_in = visit.desk().files_of(marking.run, result.student)
    cells: dict[str, tuple[Cell, ...]] = dict.fromkeys(handed_in.contents, ())
    cells |= {each.file: each.cells for each in read_documents(handed_in.contents)[0]}
    is_graded = result.work.is_same(handed_in.hashes)
    return _page("files.html", marking, result=result, files=cells, is_graded=is_graded)
