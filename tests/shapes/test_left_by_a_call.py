"""What a call leaves in its arguments is marked, and fixed data is not shown as an example."""

from tests.shapes.kit import changed, course, marker

RIGHT = """
    def remember(x, state):
        ### BEGIN SOLUTION
        state["last"] = x
        ### END SOLUTION

    def scale(x):
        ### BEGIN SOLUTION
        return x / 255
        ### END SOLUTION

    def count(labels):
        ### BEGIN SOLUTION
        return (labels > 1) * 3
        ### END SOLUTION

    class Loader:
        def __init__(self, data):
            self.data = data

        def batch(self, noise):
            ### BEGIN SOLUTION
            return self.data + noise
            ### END SOLUTION
"""
YAML = """
    functions:
      remember: {points: 1, in_place: true}
      scale: {points: 1}
      count: {points: 1}
      Loader.batch: {points: 1}
"""
CHECKS = """
    def test_remember(student, rng):
        "An empty state."
        student.remember(x := rng.normal(size=3), state := {})
        assert_matches(state["last"], x)

    def test_scale(student, rng):
        "Shuffled pixels."
        x = rng.permutation([17, 203, 91, 148, 66, 250, 31, 177])
        assert_matches(student.scale(x), x / 255)

    def test_count(student, rng):
        "Shuffled labels."
        labels = rng.permutation(np.arange(15) % 5)
        assert_matches(student.count(labels), (labels > 1) * 3)

    def test_batch(student, rng):
        "Fixed data."
        data, noise = np.array([1.2345, 2.3456, 3.4567, 4.5678]), rng.normal(size=4)
        assert_matches(student.Loader(data).batch(noise), data + noise)
"""


def test_a_missing_key_is_the_students_slip_and_shuffled_data_stays_hidden(tmp_path):
    work = RIGHT
    for slip in (('"last"', '"lost"'), ("/ 255", "/ 128"), ("> 1", "> 2"), ("+ noise", "- noise")):
        work = changed(work, *slip)
    with marker(course(tmp_path, YAML, RIGHT, CHECKS)) as mark:
        parts = mark(work)
    assert {part.score for part in parts.values()} == {0}
    assert "`state` after the call does not have the expected keys" in parts["remember"].message
    assert (parts["scale"].example, parts["Loader.batch"].example) == (None, None)
    assert parts["count"].example is not None
