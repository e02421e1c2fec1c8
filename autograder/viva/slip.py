"""Asks about a slip that the student made, as their result records it."""

from autograder.course.model import Exercise
from autograder.course.result import PartResult
from autograder.feedback.reports.wording import slip_texts, slips_caption
from autograder.viva.excerpts import excerpt
from autograder.viva.paper import Line, Question
from autograder.worker.program import Program, place

_MAX_ROWS = 16


def ask_about_slip(exercise: Exercise, part: PartResult, program: Program) -> Question | None:
    """Mark the lines that a repair has found. With a diagnosis alone, none is marked."""
    places = {place(slip.file, slip.cell, slip.line) for slip in part.slips}
    code = [
        line._replace(marked=line.place in places)
        for line in excerpt(program, part.function, exercise.owners)
    ]
    marked = sum(line.marked for line in code)
    if marked and Question(part.function, code).rows > _MAX_ROWS:
        code = _around_marks(code, reach=max(1, (_MAX_ROWS // marked - 3) // 2))
    if not (marked or part.diagnosis) or Question(part.function, code).rows > _MAX_ROWS:
        return None
    task = "Show where it goes wrong, say why"
    if marked:
        task = f"Say what is wrong {'with the marked line' if marked == 1 else 'at the marks'}"
    answer = []
    for text in slip_texts(part):
        answer.append(("handed in", "".join(text.line)))
        answer += [("edited", text.edited)] * bool(text.edited)
    said = f"The diagnosis: {part.message}" if part.diagnosis else part.message
    remarks = [
        f"At `{text.line[1]}`:{text.heading.rpartition(':')[2]}" for text in slip_texts(part)
    ]
    return Question(
        part.function,
        code,
        f"This is your `{part.function}` as you handed it in, and it lost marks. {task}, and how "
        "you would put it right.",
        remark=" ".join([*remarks, slips_caption(part), said]),
        answer=answer,
        secrets=[  # a line that is much like a marked one may be its right form
            *(line.text for line in code if line.marked),
            *(slip.edited for slip in part.slips if slip.edited),
        ],
    )


def _around_marks(code: list[Line], reach: int) -> list[Line]:
    """Keep the first line and those near a mark, with dots for the rest."""
    kept: list[Line] = []
    for at, line in enumerate(code):
        if at == 0 or any(near.marked for near in code[max(at - reach, 0) : at + reach + 1]):
            kept.append(line)
        elif kept[-1].place:
            kept.append(Line("    ..."))
    return kept
