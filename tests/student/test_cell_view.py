"""What a notebook's `check` says of a part that has no public check."""

import pytest

from autograder.course.result import ExerciseResult, PartResult
from autograder.course.schema import ExerciseSpec
from autograder.student.cell_view import cell_output
from autograder.student.progress import ExerciseProgress, Progress


@pytest.mark.parametrize("points", [0, 2])
def test_only_a_part_with_points_is_said_to_be_marked_later(points):
    spec = ExerciseSpec(title="Ex", functions={"f": {"points": points}, "g": {"points": 1}})
    part = PartResult(function="f", score=0, max_score=points, status="passed", checks=0)
    result = ExerciseResult(id="ex", title="Ex", score=0, max_score=points + 1, parts=[part])
    progress = Progress([ExerciseProgress(spec, result, ("f",), {}, False)], ())
    text = cell_output(progress, 0, ("", ""), [])["text/plain"]
    assert ("marked after you hand in" in text) == bool(points)
