"""Answers in one file of a repository, which only call what its other files define."""

import pytest

from tests.shapes.kit import course, marker, scores

REFERENCE = """
    def pack(x):
        ### BEGIN SOLUTION
        return 2 * x
        ### END SOLUTION

    def unpack(x):
        ### BEGIN SOLUTION
        return x / 2
        ### END SOLUTION
"""
CHECKS = """
    def test_pack(student, rng):
        assert_matches(student.pack(x := rng.normal(size=3)), 2 * x)

    @pytest.mark.marks("unpack")
    def test_unpack(student, rng):
        assert_matches(student.unpack(student.pack(x := rng.normal(size=3))), x)
"""
HOME = "tests/checkpoint.py"
ADAPTERS = """
    def pack(x):
        from lib.store import grow
        return grow(x)

    def unpack(x):
        from lib.store import shrink
        return shrink(x)
"""
STORE = "def grow(x):\n    return x + x\n\ndef shrink(x):\n    return 0.5 * x\n"
FULL = {"pack": 1, "unpack": 1}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml, secret = (
        "functions: {pack: {points: 1}, unpack: {points: 1}}",
        {f"reference/{HOME}": REFERENCE},
    )
    root = course(tmp_path_factory.mktemp("course"), yaml, None, CHECKS, 40, secret=secret)
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize("source", ["lib.inner", ".inner"])
def test_two_parts_reach_their_helpers_through_one_star_import(mark, source):
    files = {HOME: ADAPTERS, "lib/store.py": f"from {source} import *", "lib/inner.py": STORE}
    assert scores(mark(files)) == FULL


@pytest.mark.parametrize("top", ["", "repo/"])
def test_the_starters_own_path_does_not_set_a_file_aside(mark, top):
    files = {HOME: ADAPTERS, "lib/store.py": STORE, "script.py": "def pack(x):\n    return [x, x]"}
    files[f"old/{HOME}"] = ADAPTERS.replace("grow(x)", "x")
    assert scores(mark({top + name: text for name, text in files.items()})) == FULL


@pytest.mark.parametrize(
    "call", ["from lib.store import grow", "from lib import store; grow = store.grow"]
)
@pytest.mark.parametrize("place", ["{}\ndef pack(x):", "def pack(x):\n    {}"])
def test_an_error_in_another_file_is_shown_where_it_is(mark, call, place):
    files = {HOME: place.format(call) + "\n    return grow(x)"}
    part = mark(files | {"lib/store.py": STORE.replace("x + x", "x +")})["pack"]
    assert part.cause == "syntax_error" and "lib/store.py, line 2" in part.message


def test_a_missing_file_is_named_and_not_its_package(mark):
    part = mark({HOME: ADAPTERS, "lib/other.py": STORE})["pack"]
    assert part.message.startswith("`lib.store` was not handed in")


@pytest.mark.parametrize(("home", "name"), [(HOME, "lib.store"), (f"lib/{HOME}", "..store")])
def test_a_file_of_a_package_is_found_in_another_letter_case(mark, home, name):
    files = {home: ADAPTERS.replace("lib.store", name), "lib/Store.py": STORE}
    assert scores(mark(files)) == FULL
    assert scores(mark(files | {"lib/store.py": STORE.replace("x + x", "x")}))["pack"] == 0


def test_a_slip_is_found_beside_helpers_that_would_use_up_the_search(mark):
    lines = "".join(f"    y = y + (x - x) * {n} + abs(x - x)\n" for n in range(2, 40))
    helpers = "".join(f"def step{n}(x):\n    y = x\n{lines}    return y\n" for n in range(3))
    own = "from lib import *\ndef pack(x):\n    return step0(x) + 3 * step1(x) + 2 * step2(x)\n"
    files = {HOME: own, "lib.py": helpers}
    assert (HOME, 3) in [(place.file, place.line) for place in mark(files)["pack"].places]
