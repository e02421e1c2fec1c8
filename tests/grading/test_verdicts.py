"""A judge that has marked others gives the marks that running every check's body would give."""

import random
import textwrap

import pytest

from tests.toy import Grader, answers, body, make_course, parts_of, write_files

SUITE = '''
    import numpy as np
    from autograder import checks

    X = np.array([1.0, 2.0, 6.0])

    def assert_matches(got, expected):
        assert got.dtype == np.float64
        checks.assert_matches(got, expected)

    def test_direct(student, reference):
        """Direct, twice."""
        for x in (X, 2 * X):
            checks.assert_matches(student.centre(x), reference.centre(x))

    def test_tight(student, reference):
        """A tolerance of its own."""
        checks.assert_matches(student.centre(X), reference.centre(X), rtol=1e-7, atol=0)

    def test_looked_at(student, reference):
        """It looks at the result too."""
        result = student.centre(X)
        checks.assert_matches(result, reference.centre(X))
        assert result[2] <= 3

    def test_named_on_the_way(student, reference):
        """It names the result as it compares it."""
        checks.assert_matches(result := student.centre(X), reference.centre(X))
        assert result[2] >= 3

    def test_wrapped(student, reference):
        """A helper of the same name demands more."""
        assert_matches(student.centre(X), reference.centre(X))

    def test_expected_changes_later(student):
        """The expected array is used again."""
        expected = X - 3
        checks.assert_matches(student.centre(X), expected)
        expected *= 1.01

    def test_either(student):
        """Either of two results will do."""
        try:
            checks.assert_matches(student.centre(X), X - 3)
        except AssertionError:
            checks.assert_matches(student.centre(X), 3 - X)

    def test_the_others(student):
        """The other functions."""
        student.spread(X)

    def test_affine(student):
        """The last function."""
        student.affine(X, 2.0)
'''
FACTORS = ("1", "1 + 1e-9", "1 - 1e-6", "1 + 1e-6", "1 + 2e-4", "1.01", "-1", "float('nan')")
ENDINGS = (
    *["return y"] * 4,
    "return y.astype('float32')",
    "x[0] = 0\nreturn y",
    "return y if x[0] == 1 else None",
    "return y if x[0] == 1 else 1 / 0",
)


def test_marks_do_not_depend_on_who_was_marked_before(tmp_path):
    rng = random.Random(4)
    codes = [
        f"y = (x - x.mean(axis=0)) * ({rng.choice(FACTORS)})\n{rng.choice(ENDINGS)}"
        for _ in range(24)
    ]
    sources = [answers(), *(answers(centre=body("centre", code)) for code in codes)]

    def marks(name, first_line):
        root = make_course(tmp_path / name)
        files = {"solutions/moments/test_hidden.py": first_line + textwrap.dedent(SUITE)}
        # Data beside the suite rules out the search for a slip, which would take longest.
        write_files(root, files | {"solutions/moments/data.txt": "1"})
        with Grader(root) as grade:
            parts = [parts_of(grade(source))["centre"] for source in sources]
        return [(part.score, part.failed_checks, part.message, part.group) for part in parts]

    reused, never_reused = marks("reused", ""), marks("never", "import time")
    assert reused == never_reused
    assert len({score for score, *_ in reused}) >= 5


def test_a_body_that_only_compares_is_not_run_again_for_a_result_that_matches(tmp_path):
    suite = '''
        import itertools
        from autograder.checks import assert_matches

        runs = itertools.count()

        def test_count(student, score):
            """Three squared."""
            assert_matches(student.count(2), 9.0)
            score(1, str(next(runs)))
    '''
    write_files(make_course(tmp_path), {"solutions/powers/test_hidden.py": suite})
    with Grader(tmp_path) as grade:
        results = [grade(answers(count=body("count", f"return 9 + {n}e-9"))) for n in range(3)]
    assert len({parts_of(result)["count"].figures[0].text for result in results}) == 1


# A check's body, and what some students' `count` returns. The first of those is the reference.
IN_TURN = {
    "the check raises on a later result": (
        "assert_matches(student.count(1), [3.0, 4.0])\nfirst, second = student.count(2)",
        ["(3.0, 4.0)", "np.array([[3, 4]]) if n == 1 else None", "(3, 4) if n == 1 else None"],
    ),
    "a built-in uses the result": (
        "assert_matches(max(map(student.count, [2, 1]), key=len), [1.0, 1.0, 1.0])",
        ["[1.0] * (4 - n)", "np.ones((1, 3)) if n == 1 else [1.0] * (4 - n)"],
    ),
    "one check leaves a value for another": (
        "seen['right'] = False\nassert_matches(student.count(1), 3.0)\nseen['right'] = True",
        ["3.0", "0.0", "3.0 + 1e-9"],
    ),
}


@pytest.mark.parametrize("case", IN_TURN)
def test_the_last_student_gets_what_a_new_judge_would_give(tmp_path, case):
    code, results = IN_TURN[case]
    suite = (
        "from autograder.checks import assert_matches\nseen = {}\n"
        f"def test_one(student):\n{textwrap.indent(code, '    ')}\n"
        "def test_two(student):\n    student.count(5)\n    assert seen.get('right', True)\n"
    )
    functions = [body("count", f"return {result}") for result in results]
    files = {"test_hidden.py": suite, "reference.py": functions[0]}
    write_files(make_course(tmp_path), {f"solutions/powers/{n}": t for n, t in files.items()})

    def last_of(own):
        with Grader(tmp_path) as grade:
            return [parts_of(grade(answers(count=function)))["count"] for function in own][-1]

    assert last_of(functions) == last_of(functions[-1:])
