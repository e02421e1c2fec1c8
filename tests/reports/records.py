"""Result records, and an assignment to match, for the reports' tests."""

from pathlib import Path

from autograder.course.model import Assignment, Exercise
from autograder.course.result import (
    Example,
    ExerciseResult,
    Listing,
    PartResult,
    Picture,
    Result,
    WrittenAnswer,
)
from autograder.course.schema import AssignmentSpec, ExerciseSpec, Limits

MARKUP = "<img src=x onerror=alert(1)></pre></title><script>alert(2)</script>[red]&amp;\"'"


def assignment(**functions):
    """Each keyword is an exercise, with its functions. Every function is worth 4."""
    functions = functions or {"shrink": ["penalty", "threshold"], "norm": ["forward"]}
    exercises = tuple(
        Exercise(id_, _spec(id_, names), Limits(), Path()) for id_, names in functions.items()
    )
    return Assignment("week", AssignmentSpec(title="A week", exercises=[*functions]), exercises)


def _spec(id_, names):
    asked = {"functions": {name: {"points": 4} for name in names}}
    asked = asked if names else {"written": {"points": 2, "prompt": "Why?"}}
    return ExerciseSpec.model_validate({"title": id_.title(), "library": "numpy"} | asked)


def part(function, score=4, **fields):
    fields.setdefault("status", "passed" if score == 4 else "wrong")
    return PartResult(function=function, score=score, max_score=4, **fields)


def exercise(id_, *parts, **fields):
    score = sum(item.score for item in parts)
    return ExerciseResult(
        id=id_, title=id_.title(), score=score, max_score=4 * len(parts), parts=parts, **fields
    )


def withheld(id_, max_score=4):
    return ExerciseResult(id=id_, score=None, max_score=max_score, fault="Held back by a fault.")


def result(student="s1", *parts, exercises=None, **fields):
    """Full marks on the default assignment, but for `parts`."""
    own = {name: part(name) for name in ("penalty", "threshold", "forward")}
    own |= {item.function: item for item in parts}
    exercises = exercises or [
        exercise("shrink", own["penalty"], own["threshold"]),
        exercise("norm", own["forward"]),
    ]
    scores = [item.score for item in exercises]
    return Result(
        student=student,
        assignment="week",
        title="A week",
        score=None if None in scores else sum(scores),
        max_score=sum(item.max_score for item in exercises),
        exercises=exercises,
        **{"confinement": "landlock", "receipt": "receipt-1", **fields},
    )


def curve(**fields):
    values = {
        "shape": [5],
        "x": [-2, -1, 0, 1, 2],
        "x_label": "w",
        "got": [-2, 0, 0, 0, 2],
        "expected": [-1, 0, 0, 0, 1],
        "off": [True, False, False, False, True],
    }
    return Picture(**values | fields)


def failure(text="", function="threshold", **fields):
    """A part with every field filled, and `text` in each that a student can influence."""
    example = Example(
        call="threshold(w)",
        arguments={"w": "[-2, -1, 0, 1, 2]"},
        label="the result `dw`",
        got=f"got-value{text}",
        expected="expected-value",
        printed=f"printed-line{text}",
        picture=curve(x_label=f"w{text}"),
    )
    source = f"def threshold(w):\n    return w  # source-line{text}"
    listing = Listing(file=f"work.ipynb{text}", cell=3, first_line=9, source=source, error_line=10)
    values = {
        "diagnosis": "hard",
        "message": f"You keep `w` whole.{text}",
        "detail": f"It raised `ValueError: {text}`.",
        "checks": 3,
        "failed_checks": [f"Large weights shrink.{text}"],
        "notes": [f"part-note{text}"],
        "code": [listing],
        "example": example,
    }
    return part(function, 1, **values | fields)


def full_of(text, student="s1"):
    """A result with `text` wherever a student can put it."""
    written = WrittenAnswer(max_score=2, text=f"written-answer{text}")
    unknown = failure(text, "penalty", diagnosis=None, group="0a1b2c3d")
    exercises = [
        exercise("shrink", unknown, failure(text), notes=[f"exercise-note{text}"], written=written),
        exercise("norm", part("forward")),
    ]
    return result(
        student,
        exercises=exercises,
        name=f"student-name{text}",
        notes=[f"loader-note{text}"],
        flags=[f"instructor-flag{text}"],
    )
