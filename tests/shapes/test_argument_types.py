"""An argument reaches the student's code with the type that the check gave it."""

import re

import pytest

from tests.shapes.kit import changed, course, marker, scores

RIGHT = """
    import numpy as np

    def layer(w, x):
        return np.asarray(w) @ np.asarray(x)

    def twice(w, x):
        return w * np.asmatrix(layer(w, x))

    def count(words, word):
        return sum(each == word for each in words)

    def lengths(rows):
        return [len(row) for row in rows]

    def rarest(counts):
        return min(counts.values())

    def turn(words, rows):
        words[:] = words[::-1]
        rows[0] *= 2

    def touch(cache, key):
        cache[key] = cache.pop(key)

    def first(data):
        return data[0]

    class Net:
        def train(self, x):
            self.w = self.w - x

        def fit(self, words):
            self.first = words[0]
"""
YAML = """
    functions:
      layer: {points: 1}
      twice: {points: 1}
      count: {points: 1}
      lengths: {points: 1}
      rarest: {points: 1}
      turn: {points: 1, in_place: true}
      touch: {points: 1, in_place: true}
      first: {points: 1}
      Net.train: {points: 1}
      Net.fit: {points: 1}
"""
CHECKS = """
    from collections import Counter, OrderedDict

    def ragged(rng):
        return np.array([rng.normal(size=2), rng.normal(size=3)], object)

    def test_layer(student, rng):
        w, x = np.matrix(rng.normal(size=(3, 3))), np.matrix(rng.normal(size=(3, 1)))
        assert_matches(student.layer(w, x), w.A @ x.A)

    def test_twice(student, rng):
        w, x = np.matrix(rng.normal(size=(3, 3))), np.matrix(rng.normal(size=(3, 1)))
        assert_matches(student.twice(w, x), w.A @ w.A @ x.A)

    def test_count(student, rng):
        words = rng.choice(["bb", *"acdefghij"], 40)
        assert_matches(student.count(words, "a"), (words == "a").sum())

    def test_lengths(student, rng):
        assert_matches(student.lengths(ragged(rng)), [2, 3])

    def test_rarest(student):
        assert_matches(student.rarest(Counter("aaabb")), 2)

    def test_turn(student, rng):
        words, rows = np.array(["a", "bb"]), ragged(rng)
        first, expected = rows[0], 2 * rows[0]
        student.turn(words, rows)
        assert words.tolist() == ["bb", "a"]
        assert_matches(first, expected)

    def test_touch(student):
        student.touch(cache := OrderedDict(a=1, b=2), "a")
        assert [*cache] == ["b", "a"]

    def test_fit(student, rng):
        words = rng.permutation([f"secret{n}" for n in range(9)]).tolist()
        (net := student.Net()).fit(words)
        assert fetch(net.first) == words[0]

    def test_fit_to_rows(student, rng):
        rows = ROWS[rng.permutation(40)[:32]]
        (net := student.Net()).fit(rows)
        assert_matches(fetch(net.first), rows[0])

    WORDS = [f"secret{n}" for n in range(40)]
    ROWS = 31_000 + np.arange(120).reshape(40, 3)

    @pytest.mark.parametrize("whole", [ROWS, ROWS.tolist(), WORDS, [*range(31_000, 31_800, 20)]])
    def test_first(student, rng, whole):
        data = [whole[at] for at in rng.permutation(40)[:32]]
        data = np.array(data) if whole is ROWS else data
        assert np.array_equal(student.first(data), data[0])

    def test_train(student, rng):
        net, (w, x) = student.Net(), rng.normal(size=(2, 2, 2))
        net.w = np.matrix(w)
        net.train(x)
        assert_matches(fetch(net.w), w - x)
"""
LAYER = "np.asarray(w) @ np.asarray(x)"


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    starter = re.sub(r"(?m)(^ {8}(?!def ).+\n)+", " " * 12 + "raise NotImplementedError\n", RIGHT)
    root = course(tmp_path_factory.mktemp("c"), YAML, RIGHT, CHECKS, public={"starter.py": starter})
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        (LAYER, "w * x"),
        (LAYER, "w.A @ x.A"),
        ("sum(each == word for each in words)", "np.sum(words == word)"),
        ("[len(row) for row in rows]", "[row.size for row in rows.flat]"),
        ("min(counts.values())", "counts.most_common()[-1][1] + counts['z']"),
        ("self.w - x", "self.w.A - x"),
    ],
)
def test_an_answer_may_rely_on_the_type(mark, plain, other):
    assert set(scores(mark(changed(RIGHT, plain, other))).values()) == {1}


def test_what_is_right_only_for_an_array_fails_on_a_matrix_and_spares_its_caller(mark):
    parts = mark(changed(RIGHT, LAYER, "(w * x.T).sum(axis=1)"))
    assert (parts["layer"].score, parts["twice"].score) == (0, 1)


def test_a_change_inside_an_array_of_objects_is_seen(mark):
    changing = "[row.fill(0) or len(row) for row in rows]"
    assert mark(changed(RIGHT, "[len(row) for row in rows]", changing))["lengths"].score < 1


def test_a_method_that_returns_nothing_gets_an_example(mark):
    part = mark(changed(RIGHT, "self.w - x", "self.w - np.asscalar(x)"))["Net.train"]
    assert "x" in part.example.arguments and "asscalar" in part.message


def test_words_from_a_small_vocabulary_are_an_example(mark):
    assert mark(changed(RIGHT, "each == word", "undefined"))["count"].example


@pytest.mark.parametrize(("part", "right"), [("Net.fit", "words[0]"), ("first", "data[0]")])
def test_graded_words_and_rows_in_another_order_are_no_example(mark, part, right):
    assert mark(changed(RIGHT, right, "undefined"))[part].score == 0
    assert "secret" not in mark.page and not re.search(r"31\d{3},", mark.page)
