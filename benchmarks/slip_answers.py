"""The wrong answers that benchmarks/slips.py grades. All are synthetic.

slip_data/right.yaml holds one right answer for each function. In tuning.yaml and held_out.yaml,
the entry `softmax-2` is a wrong answer to `softmax`. Each of its `slips` replaces a text that
stands once in the right answer. A slip's place is the lines of its new text, and any line that
holds one of the texts under `also`.

A model wrote and labelled them from the statements, without sight of the search's edits or of the
known mistakes, and a coin chose each one's half. Never change one for what the grader says of it.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from autograder.course.model import Course
from autograder.grading.mistakes import Mistake, read_mistakes

DATA = Path(__file__).with_name("slip_data")
RESTYLED = Path(__file__).parents[1] / "tests" / "restyled"
IMPORTS = {
    "numpy": "import math\nimport numpy as np\n\n",
    "torch": "import torch\nfrom torch import nn\nfrom torch.nn import functional as F\n\n",
}


@dataclass(frozen=True)
class Answer:
    id: str
    exercise: str
    function: str
    kind: str
    bug: str
    source: str
    right: str  # a right answer, whose cost is taken off this one's
    planted: tuple[frozenset[int], ...] = ()  # for each slip, the lines that count as its place


def read_data(name: str) -> dict[str, Any]:
    return yaml.safe_load((DATA / f"{name}.yaml").read_text(encoding="utf-8")) or {}


def planted_answers(course: Course, half: str) -> Iterator[Answer]:
    exercises = map(course.exercise, course.exercise_ids)
    owners = {name: exercise for exercise in exercises for name in exercise.spec.functions}
    rights = read_data("right")
    for id_, entry in read_data(half).items():
        function = id_.rpartition("-")[0]
        exercise = owners[function]
        right = IMPORTS[exercise.spec.library] + rights[function]
        source, planted = plant(right, entry["slips"])
        yield Answer(
            id_, exercise.id, function, entry["kind"], entry["bug"], source, right, planted
        )


def plant(right: str, slips: list[dict[str, Any]]) -> tuple[str, tuple[frozenset[int], ...]]:
    """Make the wrong answer, and find each slip's lines in it."""
    source, planted = right, []
    slips = sorted(slips, key=lambda slip: right.index(slip["replace"]))
    for slip in slips:  # from the top down, so that none moves the lines of an earlier one
        before, after = source.split(slip["replace"])
        first = before.count("\n") + 1
        planted.append(set(range(first, first + slip["by"].rstrip("\n").count("\n") + 1)))
        source = before + slip["by"] + after
    for slip, lines in zip(slips, planted, strict=True):
        for text in slip.get("also", []):
            lines.update(n for n, line in enumerate(source.split("\n"), 1) if text in line)
    return source, tuple(map(frozenset, planted))


def known_answers(course: Course) -> Iterator[Answer]:
    """Yield the course's known mistakes, and their restyled forms, as code of a student's own."""
    for exercise in map(course.exercise, course.exercise_ids):
        right = exercise.reference_files["reference.py"]
        listed = {mistake.id: mistake for mistake in read_mistakes(exercise)}
        for mistake in [
            *listed.values(),
            *read_mistakes(exercise, RESTYLED.glob(f"{exercise.id}.py")),
        ]:
            source, kind = _standing_alone(mistake)
            id_, bug = f"{exercise.id}.{mistake.id}", listed[mistake.id].message
            if mistake.path.parent == RESTYLED:
                id_, kind = f"{id_}.restyled", "restyled"
            yield Answer(id_, exercise.id, mistake.function, kind, bug, source, right)


def _standing_alone(mistake: Mistake) -> tuple[str, str]:
    """Give the mistake its function's name, and turn what it uses of the reference into helpers."""
    statements = mistake.program().statements
    own = [s for s in statements if s.file == mistake.sources[0][0]]
    borrowed = [s for s in statements if s not in own]
    helpers = "\n\n".join(s.source for s in borrowed)
    for name in {name for s in borrowed if s.kind != "import" for name in s.defines}:
        helpers = _rename(helpers, name, f"my_{name}")
    source = "\n\n".join(_without_reference(s.source) for s in own)
    source = _rename(source, mistake.name, mistake.function)
    return (
        f"{helpers}\n\n{source}\n".lstrip(),
        "calls the reference" if borrowed else "stands alone",
    )


def _without_reference(statement: str) -> str:
    match ast.parse(statement).body:
        case [ast.Import([ast.alias("reference")])]:
            return ""
        case [ast.ImportFrom("reference", names)]:
            return "\n".join(f"{name.asname or name.name} = my_{name.name}" for name in names)
    return statement.replace("reference.", "my_")


def _rename(source: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.]){old}\b", new, source)
