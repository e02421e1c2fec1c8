"""A tokeniser's checks pass and get `bytes`, and a vocabulary of a real size."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

YAML = "library: torch\nfunctions: {join: {points: 1}, index: {points: 1}, count: {points: 1}}"
RIGHT = """
    def join(ids, pieces):
        return b"".join(pieces[at] for at in ids)

    def index(words):
        return {word: at for at, word in enumerate(words)}

    def count(ids):
        return {at: ids.tolist().count(at) for at in ids.tolist()}
"""
STARTER = "".join(
    f"def {head}:\n    raise NotImplementedError\n"
    for head in ("join(ids, pieces)", "index(words)", "count(ids)")
)
CHECKS = """
    import torch

    def test_join(student, reference, rng):
        pieces, ids = {at: rng.bytes(2) for at in range(9)}, rng.permutation(9).tolist()
        assert_matches(student.join(ids, pieces), reference.join(ids, pieces))

    def test_index(student, reference, rng):
        words = [f"w{n}" for n in rng.permutation(50_257)]
        assert_matches(student.index(words), reference.index(words))

    def test_count(student, reference):
        ids = torch.randint(5, (12,))
        assert_matches(student.count(ids), reference.count(ids))
"""
MISTAKES = """
    from autograder.checks import mistake

    @mistake("join", "You sort the ids.")
    def in_order(ids, pieces):
        return b"".join(pieces[at] for at in sorted(ids))
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    more = {"public": {"starter.py": STARTER}, "secret": {"mistakes.py": MISTAKES}}
    return course(tmp_path_factory.mktemp("course"), YAML, RIGHT, CHECKS, **more)


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield mark


def test_a_right_answer_passes_also_with_a_bytearray(mark):
    assert set(scores(mark(changed(RIGHT, 'b""', "bytearray()"))).values()) == {1}


def test_wrong_bytes_are_diagnosed_also_from_the_cache(root, mark):
    wrong = changed(RIGHT, "for at in ids)", "for at in range(9))")
    assert mark(wrong)["join"].diagnosis == "in_order"
    with marker(root) as in_a_later_run:
        assert in_a_later_run(wrong)["join"].diagnosis == "in_order"


def test_text_in_place_of_bytes_is_named(mark):
    part = mark(changed(RIGHT, "for at in ids)", "for at in ids).hex()"))["join"]
    assert "the result is text, but should be bytes" in part.message


def test_a_dict_whose_keys_are_tensors_is_wrong_and_no_crash(mark):
    part = mark(changed(RIGHT, "for at in ids.tolist()", "for at in ids"))["count"]
    assert part.status == "wrong" and "does not have the expected keys" in part.message


def test_a_result_that_cannot_be_read_is_not_blamed_on_the_parameters(mark):
    unreadable = "import torch; return ids.to(torch.float8_e4m3fn); {at:"
    part = mark(changed(RIGHT, "return {at:", unreadable))["count"]
    assert part.message.startswith("The check raised") and not part.notes
