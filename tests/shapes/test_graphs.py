"""A package for automatic differentiation: operators as parts, graphs, and circles of imports."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

NODE = """
    from typing import TYPE_CHECKING

    import pkg

    if TYPE_CHECKING:
        from .walk import total

    class Node:
        def __init__(self, value, parents=()):
            self.value, self.parents, self.uses = value, parents, 0

        def __add__(self, other):
            ### BEGIN SOLUTION
            return pkg.Sum(self.value + other.value, (self, other))
            ### END SOLUTION

        def leaves(self):
            ### BEGIN SOLUTION
            return sum(parent.leaves() for parent in self.parents) or 1
            ### END SOLUTION

    class Sum(Node):
        pass
"""
WALK = """
    def ordered(node):
        ### BEGIN SOLUTION
        found = [node]
        for each in found:
            found += {id(p): p for p in each.parents if all(p is not f for f in found)}.values()
        return found
        ### END SOLUTION

    def joined(one, other):
        ### BEGIN SOLUTION
        return type(one)(0.0, (one, other))
        ### END SOLUTION

    def total(node):
        ### BEGIN SOLUTION
        for each in ordered(node):
            each.uses += 1
        ### END SOLUTION
"""
OPERATORS = "def id(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION\n"
HIDDEN = """
    def test_id(student):
        assert_matches(student.id(3.0), 3.0)

    def test_add(student):
        assert_matches(fetch(student.Node(1.0).__add__(student.Node(2.0)).value), 3.0)

    @pytest.mark.marks("joined")
    def test_joined(student):
        leaf = student.Node(1.0)
        assert_matches(fetch(student.joined(leaf, leaf).parents[1].value), 1.0)

    @pytest.mark.marks("Node.leaves")
    def test_leaves(student):
        leaf = student.Node(1.0)
        assert_matches(student.joined(leaf, leaf).leaves(), 2)

    @pytest.mark.marks("ordered")
    def test_ordered(student):
        leaf = student.Node(1.0)
        found = student.ordered.kept(student.Node(2.0, (leaf, leaf)))
        assert_matches(fetch(build(student, "builtins.len", found)), 2)

    @pytest.mark.marks("total")
    def test_total(student):
        leaf = student.Node(1.0)
        student.total(student.Node(2.0, (leaf, leaf)))
        assert_matches(fetch(leaf.uses), 1)
"""
PARTS = ("id", "Node.__add__", "Node.leaves", "ordered", "joined", "total")
FILES = {"pkg/node.py": NODE, "pkg/walk.py": WALK, "pkg/operators.py": OPERATORS}
POINTS = {name: {"points": 1} for name in PARTS}
FULL = dict.fromkeys(PARTS, 1)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(
        tmp_path_factory.mktemp("graphs"),
        f"provides: [pkg/]\nfunctions: {POINTS}",
        None,
        HIDDEN,
        public={"pkg/__init__.py": "from .node import *\nfrom .walk import *"},
        secret={f"reference/{name}": text for name, text in FILES.items()},
    )
    with marker(root) as mark:
        yield mark


def test_a_right_package_earns_everything(mark):
    parts = mark(FILES)
    assert scores(parts) == FULL and not mark.result.flags


def test_a_built_in_is_not_replaced_by_the_part_of_its_name(mark):
    walk = changed(WALK, "found = [node]", "found = [node] * (id(node) > 0)")
    parts = mark(FILES | {"pkg/walk.py": walk, "pkg/operators.py": "def id(x):\n    return -1"})
    assert scores(parts) == FULL | {"id": 0}
    assert not parts["ordered"].helped_by


def test_a_stand_in_gives_back_the_very_nodes_that_it_was_given(mark):
    parts = mark(FILES | {"pkg/walk.py": changed(WALK, "return found", "return found[:1]")})
    assert scores(parts) == FULL | {"ordered": 0}
    assert parts["total"].helped_by == ["ordered"]


def test_a_graph_with_very_many_paths_crosses_to_a_stand_in(mark):
    tape = (
        "tape = [node]\n    for _ in range(40):\n        tape += [type(node)(0.0, tape[-1:] * 2)]"
    )
    walk = changed(WALK, "return found", "return found[:1]")
    walk = changed(
        walk,
        "for each in ordered(node):",
        tape + "\n    node.tape = tape\n    for each in ordered(node):",
    )
    assert mark(FILES | {"pkg/walk.py": walk})["total"].score == 1


@pytest.mark.parametrize("path", ["pkg/tensors.py", "last_year/pkg/graph/walk.py", "walk2.py"])
def test_an_answer_is_taken_from_the_file_that_the_starter_has_it_in(mark, path):
    own = changed(WALK, "def joined", "def unfinished")
    rival = "def ordered(t): return t.f\ndef total(t): return t.f\ndef joined(a, b): return a.f"
    parts = mark(FILES | {"pkg/walk.py": own, path: rival})
    assert (parts["ordered"].score, parts["total"].score) == (1, 1)
