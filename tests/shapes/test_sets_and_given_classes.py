"""Sets as arguments and through a stand-in, and a class that the starter gives whole."""

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.toy import autograder

RIGHT = """
    class Op:
        def gradient(self, x):
            raise NotImplementedError

    class Box:
        def __init__(self, value):
            self.value = value

    class Square(Op):
        def gradient(self, box):
            ### BEGIN SOLUTION
            return 2 * box.value
            ### END SOLUTION

    def shorter(word, seen):
        ### BEGIN SOLUTION
        seen.add(word)
        return {word[:at] + word[at + 1 :] for at in range(len(word))}
        ### END SOLUTION

    def known(word, words):
        ### BEGIN SOLUTION
        seen = set()
        return sorted((shorter(word, seen) | seen) & words)
        ### END SOLUTION
"""
YAML = """
    functions:
      Box: {points: 0}
      Square.gradient: {points: 1}
      shorter: {points: 1}
      known: {points: 1}
"""
HIDDEN = '''
    @pytest.mark.marks("Square.gradient")
    def test_gradient(student):
        """The slope."""
        assert_matches(student.Square().gradient(student.Box(3.0)), 6.0)

    def test_shorter(student):
        """One letter less."""
        found = student.shorter.kept("abc", keep(student, set()))
        assert_matches(fetch(build(student, "builtins.sorted", found)), ["ab", "ac", "bc"])

    def test_known(student, rng):
        """In the vocabulary."""
        a = "a" * int(rng.integers(1, 10**3) % 5 + 1) + str(rng.integers(10**6))
        assert_matches(student.known(a, {a, a[1:], "z"}), sorted([a, a[1:]]))
'''
FULL = {"Box": 0, "Square.gradient": 1, "shorter": 1, "known": 1}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return course(tmp_path_factory.mktemp("sets"), YAML, RIGHT, HIDDEN)


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield mark


def test_an_abstract_method_and_a_given_class_are_no_faults(root):
    assert "No faults" in autograder("verify", "--seeds", 1, cwd=root).stdout


def test_a_given_class_counts_as_written(mark):
    parts = mark(RIGHT)
    assert scores(parts) == FULL
    assert (parts["Box"].status, parts["Box"].message) == ("passed", "")


def test_a_given_class_is_put_back_and_is_no_sign_of_work(mark):
    start, end = RIGHT.index("    class Box"), RIGHT.index("    class Square")
    assert scores(mark(RIGHT[:start] + RIGHT[end:])) == FULL
    mark(RIGHT[start:end])
    assert "No answer was found" in mark.result.flags[0]


def test_a_stand_in_returns_a_set_and_changes_one(mark):
    parts = mark(changed(changed(RIGHT, "at + 1 :]", "at + 2 :]"), "seen.add(word)", "pass"))
    assert scores(parts) == FULL | {"shorter": 0}
    assert parts["known"].helped_by == ["shorter"]


def test_a_set_is_shown_as_one_and_must_not_be_changed(mark):
    part = mark(changed(RIGHT, "| seen) & words", "| seen)"))["known"]
    assert part.example.arguments["words"].endswith(", 'z'}")
    part = mark(changed(RIGHT, "seen = set()", "seen = set()\n    words.remove('z')"))["known"]
    assert "changes `words` in place" in part.message


GRAPH = """
    class Node:
        def __init__(self, data, parents=()):
            self.data, self.parents, self.words = data, set(parents), WORDS

        def __repr__(self):
            return self.mistyped

    WORDS = set(map(str, range(60_000)))

    def slope(node):
        ### BEGIN SOLUTION
        return 1 - node.data**2
        ### END SOLUTION

    def chain(x):
        ### BEGIN SOLUTION
        node, product = Node(x), 1.0
        for _ in range(20):
            node = Node(node.data * 0.9, [node])
            product *= slope(node)
        return product
        ### END SOLUTION
"""


def test_an_object_that_holds_a_graph_or_a_vocabulary_reaches_a_stand_in(tmp_path):
    checks = """
        def test_slope(student):
            assert_matches(student.slope(build(student, "types.SimpleNamespace", data=0.5)), 0.75)

        def test_chain(student, reference):
            assert_matches(student.chain(0.4), reference.chain(0.4))
    """
    yaml = "functions: {slope: {points: 1}, chain: {points: 1}}"
    with marker(course(tmp_path, yaml, GRAPH, checks)) as mark:
        assert scores(mark(changed(GRAPH, "1 - node", "1 + node"))) == {"slope": 0, "chain": 1}
