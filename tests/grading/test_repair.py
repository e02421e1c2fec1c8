"""Where a wrong answer goes wrong, the situation that it fails in, and what a slip costs."""

import json
import subprocess
import sys

import pytest

from tests.shapes.kit import HEAD, changed, course, marker
from tests.toy import autograder, edit, write_files

RIGHT = """
    import numpy as np

    def spread(x, eps):
        return np.sqrt(((x - x.mean(axis=0)) ** 2).mean(axis=0) + eps)

    def describe(x, eps):
        ### BEGIN SOLUTION
        mean = x.mean(axis=0)
        scaled = (x - mean) / spread(x, eps)
        return scaled, mean
        ### END SOLUTION

    def crop(image, pad):
        ### BEGIN SOLUTION
        rows, columns = image.shape
        return image[pad : rows - pad, pad : columns - pad]
        ### END SOLUTION

    def total(x, rate):
        ### BEGIN SOLUTION
        result, at = 0.0, 0
        while at < len(x):
            result += rate * abs(x[at])
            at += 1
        return result
        ### END SOLUTION
"""
YAML = """
    functions:
      describe: {points: 10, returns: [scaled, mean]}
      crop: {points: 10}
      total: {points: 10, hints: [Add them up.]}
"""
CHECKS = '''
@pytest.mark.parametrize("rows", [3, 5])
def test_describe(student, reference, rng, rows):
    """A matrix."""
    x, eps = rng.normal(1, 1, size=(rows, 2)), rng.uniform(0.01, 0.02)
    assert_matches(student.describe(x, eps), reference.describe(x, eps))

@pytest.mark.parametrize(
    ("shape", "pad"),
    [
        pytest.param((7, 7), 2, marks=pytest.mark.weight(8)),
        pytest.param((3, 3), 0, marks=pytest.mark.situation("`pad` is 0")),
        pytest.param((4, 6), 1, marks=pytest.mark.situation("the image is not square")),
    ],
)
def test_crop(student, reference, rng, shape, pad):
    """An image."""
    image = rng.normal(size=shape)
    assert_matches(student.crop(image, pad), reference.crop(image, pad))

def test_total(student, reference, rng):
    """Numbers of both signs."""
    x, rate = rng.uniform(1, 2, 4) * [1, -1, -1, 1], rng.uniform(0.1, 0.4)
    assert_matches(student.total(x, rate), reference.total(x, rate))
'''
MISTAKES = """
    median: {replace: 'mean = x.mean(axis=0)', by: 'mean = np.median(x, 0)', message: The median.}
    signed: {replace: 'abs(x[at])', by: 'x[at]', message: Signs cancel., credit: 5}
    keeps_mean:
      replace: 'mean = x.mean(axis=0)'
      by: 'mean = globals().setdefault("kept", x.mean(axis=0))'
      message: The first mean is kept.
      credit: 20
"""
MEDIAN = "mean = x.mean(axis=0)", "mean = np.sort(x, 0)[len(x) // 2]"


def made(root, settings="slip_cost: 40"):
    secret = {"mistakes.yaml": MISTAKES, "notes.txt": "No suite reads this, so it is no data."}
    more = {"secret": secret, "public": {"test_public.py": HEAD + CHECKS}}
    course(root, YAML, RIGHT, CHECKS, **more)
    edit(root / "course.yaml", "title: T\n", f"title: T\n{settings}\n")
    return root


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return made(tmp_path_factory.mktemp("repair"))


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield mark


def slipped(*replacements):
    """Give the source with these slips, and the lines that they are on."""
    source, lines = changed(RIGHT, "import numpy", "import numpy"), set()
    for old, new in replacements:
        lines.add(source[: source.index(old)].count("\n") + 1)
        source = changed(source, old, new)
    return source, lines


@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        ("describe", "(x - mean)", "(x + mean)"),
        ("describe", "(x - mean)", "(x[1 : len(x) + 1] - mean)"),
        ("describe", "+ eps)", "- eps)"),
        ("describe", " + eps)", ")"),
        ("describe", "(axis=0) + eps)", "(axis=0)) + eps"),
        ("describe", "mean = x.mean(axis=0)", "mean = x.mean()"),
        ("describe", "scaled, mean\n", "scaled, meen\n"),
        ("describe", "return scaled, mean", "return x, x[0] * 0 + mean"),
        ("total", "result += ", "result = "),
        ("total", "at < len(x)", "at < len(x) - 1"),
    ],
)
def test_one_slip_is_pointed_at_and_keeps_most_of_the_points(mark, function, old, new):
    source, lines = slipped((old, new))
    part = mark(source)[function]
    assert lines <= {place.line for place in part.places}
    assert part.places[0].model_dump().keys() == {"file", "cell", "line"}
    assert (part.score, part.status != "passed") == (6, True)
    assert "10 points, less 40% for 1 slip: 6." in mark.page and "<mark>" in mark.page


def test_the_edit_that_is_shown_really_repairs_the_code(mark):
    source, _ = slipped(("+ eps)", "- eps)"))
    part = mark(source)["describe"]
    (slip,) = part.slips
    lines = source.split("\n")
    assert lines[slip.line - 1][slip.start : slip.end] == "-"
    assert any(listing.source.startswith("def spread") for listing in part.code)
    lines[slip.line - 1] = slip.edited
    assert mark("\n".join(lines))["describe"].status == "passed"


def test_a_slip_earns_nothing_that_a_sliding_score_withholds(tmp_path):
    checks = '''
        def test_sign(student, rng):
            """A large number."""
            x = rng.uniform(10, 20)
            assert_matches(student.size(-x), x)

        @pytest.mark.weight(9)
        def test_small(student, score):
            """A small one."""
            score(float(student.size(0.5) == 0.5), "So near")
    '''
    course(tmp_path, "functions: {size: {points: 10}}", "def size(x):\n    return abs(x)", checks,
           public={"starter.py": "def size(x):\n    pass"}, slip_cost=40)  # fmt: skip
    poor = "def size(x):\n    return {}abs(x) if abs(x) > 1 else float(len(str(x)))"
    with marker(tmp_path) as mark:
        assert [mark(poor.format(sign))["size"].score for sign in ("", "-")] == [1, 0]
        assert mark("def size(x):\n    return -abs(x)")["size"].score == 6


def test_a_missing_file_is_named_as_the_cause_and_no_formula_is_blamed(mark):
    source = (
        changed(RIGHT, "rate * abs", "rate * scale * abs") + "scale = float(open('s.txt').read())"
    )
    part = mark(source)["total"]
    assert "no files of yours but your code" in part.message and not part.slips
    assert "A file is missing" in mark.result.flags[0]


def test_two_slips_are_both_found(mark):
    source, lines = slipped(("+ eps)", "- eps)"), ("return scaled, mean", "return scaled, -mean"))
    part = mark(source)["describe"]
    assert ({place.line for place in part.places}, part.score) == (lines, 2)


def test_a_slip_is_found_beside_a_known_mistake(mark):
    assert mark(slipped(MEDIAN)[0])["describe"].diagnosis == "median"
    source, _ = slipped(MEDIAN, ("+ eps)", "- eps)"))
    part = mark(source)["describe"]
    assert (part.diagnosis, [place.line for place in part.places], part.score) == ("median", [5], 2)


def test_one_slip_at_parallel_places_counts_once_and_has_its_condition(mark):
    part = mark(slipped(("rows - pad, pad : columns - pad", "-pad, pad:-pad"))[0])["crop"]
    assert (part.condition, len(part.places), part.score) == ("`pad` is 0", 1, 9)
    assert "Right, except when <code>pad</code> is 0." in mark.page


def test_an_answer_that_fails_an_ordinary_check_has_no_condition(mark):
    assert mark(slipped(("rows - pad,", "rows - 1,"))[0])["crop"].condition is None


def test_a_known_mistake_is_one_slip_unless_it_has_a_credit(mark):
    parts = mark(slipped(MEDIAN, ("abs(x[at])", "x[at]"))[0])
    assert (parts["describe"].score, parts["total"].score) == (6, 0.5)


@pytest.mark.parametrize("result", ["0", "rate", "x", "np.zeros(())", "np.tanh(x).prod() + 7.3"])
def test_a_placeholder_or_another_idea_earns_nothing_and_has_no_place(mark, result):
    part = mark(f"import numpy as np\ndef total(x, rate):\n    return {result}")["total"]
    assert (part.score, part.places) == (0, [])


def test_a_surplus_term_is_not_cancelled_by_another(mark):
    slips = ("scaled, mean\n", "scaled, mean + eps * mean\n"), ("(x - mean)", "(x + mean)")
    part = mark(slipped(*slips)[0])["describe"]
    assert part.slips[-1].edited.strip() == "return scaled, mean"


def test_without_the_keys_only_the_checks_count_and_no_edit_is_shown(tmp_path):
    with marker(made(tmp_path, "show_edits: false")) as mark:
        part = mark(slipped(("(x - mean)", "(x + mean)"))[0])["describe"]
    assert part.places and (part.score, part.arithmetic) == (0, "")
    assert "(x - mean)" not in mark.page + mark.result.model_dump_json()


def test_check_shows_the_place_as_its_last_hint_and_never_the_edit(root, tmp_path):
    write_files(tmp_path, {"ex.py": slipped(("result += ", "result = "))[0]})
    first, last = (
        autograder("check", "ex.py", "--hints", n, "--course", root, cwd=tmp_path).stdout
        for n in (1, 2)
    )
    assert "Hint 1 of 2" in first and "Line 23" not in first
    assert "Line 23: An assignment" in last and "result +=" not in last


def test_marks_and_places_are_the_same_with_two_jobs_on_a_busy_machine(root, tmp_path):
    slips = [("(x - mean)", "(x + mean)"), ("(x - mean)", "(mean + x)"), ("rate * ", "")]
    files = {f"class/s{n}.py": slipped(slip)[0] for n, slip in enumerate(slips)}
    write_files(tmp_path, files | {"class/s3.py": slipped(slips[0], ("+ eps)", "* eps)"))[0]})

    def graded(jobs):
        out = tmp_path / str(jobs)
        autograder("grade", "hw", tmp_path / "class", "--out", out, "--jobs", jobs, cwd=root)
        return [json.loads(p.read_text()) for p in sorted(out.glob("students/*/result.json"))]

    calm = graded(1)
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        assert graded(2) == calm and [result["score"] for result in calm[:3]] == [26] * 3
    finally:
        for process in busy:
            process.kill()
            process.wait()

    report = (tmp_path / "1/report.html").read_text()
    group = calm[0]["exercises"][0]["parts"][0]["group"]
    assert "<b>2 students</b>" in report and "(x - mean)" in report
    own = made(tmp_path / "course")
    autograder("adopt", tmp_path / "1", group, "adds_the_mean", "--course", own)
    assert "#   scaled = (x - mean)" in (own / "solutions/ex/adopted_adds_the_mean.py").read_text()


def test_verify_holds_the_weights_and_what_a_placeholder_earns(tmp_path):
    root = made(tmp_path)
    situation = 'pytest.mark.situation("`pad` is 0")'
    edit(root / "solutions/ex/test_hidden.py", situation, f"[{situation}, pytest.mark.weight(9)]")
    zeros = "def test_zeros(student):\n    'Zeros.'\n    x = np.zeros((3, 2))\n"
    zeros += "    assert_matches(student.describe(x, 1), (x, x[0]))\n\ndef test_total("
    edit(root / "solutions/ex/test_hidden.py", "def test_total(", zeros)
    said = autograder("verify", "--seeds", 1, cwd=root).stdout
    assert "weighs less than the checks for “`pad` is 0”" in said
    assert "`crop` earns 5 of 10 for returning its argument 1" in said
    assert "`describe` earns 3.33 of 10 for returning zeros of the right shape" in said
    assert "Faults: 3." in said


def test_a_nan_from_an_underflow_is_not_taken_for_a_known_overflow(tmp_path):
    reference = """
        import numpy as np
        def share(z):
            ### BEGIN SOLUTION
            e = np.exp(z - z.max(axis=1, keepdims=True))
            return (e / e.sum(axis=1, keepdims=True))[:, 0].sum()
            ### END SOLUTION
    """
    check = '''
        def test_share(student, reference, rng):
            """Rows that are far apart."""
            z = rng.normal(size=(2, 3)) + [[0], [2000]]
            assert_matches(student.share(z), reference.share(z))
    '''
    shift = " - z.max(axis=1, keepdims=True)"
    mistakes = {"mistakes.yaml": f"no_shift: {{replace: '{shift}', message: It overflows.}}"}
    root = course(tmp_path, "functions: {share: {points: 1}}", reference, check, secret=mistakes)
    with marker(root) as mark:
        assert mark(changed(reference, shift, " * 1"))["share"].diagnosis == "no_shift"
        part = mark(changed(reference, shift, " - z.max()"))["share"]
    assert part.diagnosis is None and part.places


def test_adopting_an_answer_that_is_no_near_miss_pays_it_nothing(tmp_path):
    root = made(tmp_path / "course")
    source, _ = slipped(("(x - mean) / spread(x, eps)", "np.tanh(x) + np.sin(x) ** 2"))
    write_files(tmp_path, {"class/s1.py": source})

    def graded():
        autograder("grade", "hw", tmp_path / "class", "--out", tmp_path / "run", cwd=root)
        result = json.loads((tmp_path / "run/students/s1/result.json").read_text())
        return result["exercises"][0]["parts"][0]

    before = graded()
    autograder("adopt", tmp_path / "run", before["group"], "squashes", "--message", "No.", cwd=root)
    after = graded()
    assert (after["diagnosis"], after["score"]) == ("squashes", before["score"])


def test_code_that_keeps_state_is_told_so_and_has_one_slip(mark):
    source, _ = slipped(
        ("def crop(image, pad):", "def crop(image, pad, seen=[]):"),
        ("rows, columns = image.shape", "seen.append(image.shape); rows, columns = seen[0]"),
        ("pad : rows - pad,", "pad : rows - pad - len(seen) + 1,"),
    )
    part = mark(source)["crop"]
    assert "passed when it was run first" in part.message
    assert (part.condition, part.example, part.places) == (None, None, [])
    kept = ("def describe(x, eps):", "def describe(x, eps, seen={}):")
    source, _ = slipped(kept, ("x.mean(axis=0)\n", "seen.setdefault(0, x.mean(0))\n"))
    part = mark(source)["describe"]
    assert (part.diagnosis, part.score) == ("keeps_mean", 5)
    source, _ = slipped(kept, ("spread(x, eps)\n", "seen.setdefault(0, spread(x, eps))\n"))
    assert mark(source)["describe"].score == 6


def test_a_missing_copy_is_not_called_a_wrong_sign(mark):
    body = "s = x\n    s[x > 0] = 1\n    s[x < 0] = -1\n    return rate * s @ kept"
    part = mark(f"import numpy as np\ndef total(x, rate):\n    kept = x + 0\n    {body}")["total"]
    assert part.slips and all(".copy()" in slip.edited for slip in part.slips)


def test_code_that_passes_a_second_time_by_luck_is_not_said_to_keep_state(mark):
    """The second call in any worker fails, however often the code is loaded."""
    count = "np.calls = getattr(np, 'calls', 0) + 1; mean = x.mean(axis=0) + (np.calls == 2)"
    part = mark(slipped(("mean = x.mean(axis=0)", count))[0])["describe"]
    assert part.status == "wrong" and "run first" not in part.message


def test_a_view_that_is_overwritten_is_not_called_a_wrong_sign(mark):
    body = "sums = np.zeros(2)\n    start = sums[:1]\n    sums[0] = rate * abs(x).sum()\n"
    source = f"import numpy as np\ndef total(x, rate):\n    {body}    return sums[0] + start[0]"
    assert [slip.edited for slip in mark(source)["total"].slips] == ["    start = sums[:1].copy()"]


def test_one_wrong_name_on_two_lines_is_one_slip_beside_its_right_uses(mark):
    source = """
        def describe(x, eps):
            zero, spread = 0.0, (x.var(axis=0) + eps) ** 0.5
            mean = x.mean(axis=0)
            scaled = (x - mean) / spread * (1 + eps) * (1 + zero)
            centre = mean * (1 + eps)
            return scaled, centre
    """
    part = mark(source.replace("(1 + eps)", "2**eps").replace(" * (1 + zero)", ""))["describe"]
    assert ({5, 6} <= {place.line for place in part.places}, part.score) == (True, 6)


def test_a_result_with_axes_of_size_1_is_the_slip_where_it_breaks_its_caller(mark):
    source = """
        import numpy as np
        def mean_of(x):
            return x.mean(axis=0)[:, None, None]
        def describe(x, eps):
            mean = mean_of(x)
            return (x - mean) / np.sqrt(x.var(axis=0) + eps), mean
    """
    part = mark(source)["describe"]
    assert part.score == 6
    assert "mean = mean_of(x).squeeze()" in [slip.edited.strip() for slip in part.slips]


def test_a_statement_too_many_is_named_and_not_the_edits_that_switch_it_off(mark):
    body = "kept = len(x) // 3\n    x = x[: kept * 3]\n    return rate * abs(x).sum()"
    part = mark(f"def total(x, rate):\n    {body}")["total"]
    assert [(slip.line, slip.edited.strip()) for slip in part.slips] == [(3, "pass")]


def test_a_function_that_the_starter_gives_is_never_blamed(mark):
    part = mark(slipped(("spread(x, eps)\n", "spread(x, -eps)\n"))[0])["describe"]
    assert [place.line for place in part.places] == [10]


@pytest.mark.parametrize(
    ("result", "right"), [("{'v': 0 * w}", "{'v': np.zeros(3)}"), ("'a'",) * 2]
)
def test_verify_lets_zeros_or_text_be_the_right_answer(tmp_path, result, right):
    reference = f"def start(w):\n    ### BEGIN SOLUTION\n    return {result}\n    ### END SOLUTION"
    check = f"""
        def test_start(student, rng):
            "The start."
            assert_matches(student.start(rng.normal(size=3)), {right})
    """
    root = course(tmp_path, "functions: {start: {points: 1}}", reference, check, slip_cost=40)
    assert "No faults" in autograder("verify", "--seeds", 1, cwd=root).stdout


SMOOTHING = """
    class Mean:
        EPS = 0.03

        def add(self, x):
            self.last = x

        def smoothed(self, x):
            ### BEGIN SOLUTION
            return x / (self.last + self.EPS)
            ### END SOLUTION
"""


def test_a_changed_constant_of_the_starter_is_named_and_the_example_is_not_said_to_be_new(tmp_path):
    check = """
        def test_smoothed(student, reference, rng):
            x, means = rng.uniform(1, 2), (student.Mean(), reference.Mean())
            for mean in means:
                mean.add(x)
            assert_matches(*(mean.smoothed(x) for mean in means))
    """
    with marker(
        course(tmp_path, "functions: {Mean.smoothed: {points: 1}}", SMOOTHING, check)
    ) as mark:
        part = mark(changed(SMOOTHING, "0.03", "0.07"))["Mean.smoothed"]
    assert [slip.edited.strip() for slip in part.slips] == ["EPS = 0.03"]
    assert (
        part.example.arguments["<Mean>"] == "Mean(), which the check has also used in other calls"
    )


def test_a_condition_that_the_starter_gives_is_never_blamed(tmp_path):
    right = """
        def scaled(x, by):
            if by == 0:
                return x
            ### BEGIN SOLUTION
            return x * (1 + by)
            ### END SOLUTION
    """
    check = "def test(student, rng):\n    x = rng.normal(size=3)\n"
    check += "    assert_matches(student.scaled(x, 1e-9), x)"
    with marker(course(tmp_path, "functions: {scaled: {points: 1}}", right, check)) as mark:
        part = mark(changed(right, "x * (1 + by)", "x.cumsum() ** 3 / 7.5"))["scaled"]
    assert part.status == "wrong" and 3 not in [place.line for place in part.places]


def test_a_students_own_condition_is_repaired_where_the_starter_has_one_like_it(tmp_path):
    right = """
        def scaled(x, mode):
            if mode == "train":
                print("training")
            ### BEGIN SOLUTION
            if mode != "train":
                return x * 0.5
            return x - x.mean()
            ### END SOLUTION
    """
    check = """
        @pytest.mark.parametrize("mode", ["train", "test"])
        def test(student, reference, rng, mode):
            x = rng.normal(size=4)
            assert_matches(student.scaled(x, mode), reference.scaled(x, mode))
    """
    with marker(course(tmp_path, "functions: {scaled: {points: 1}}", right, check)) as mark:
        part = mark(changed(right, "!=", "=="))["scaled"]
    assert [slip.edited.strip() for slip in part.slips] == ['if mode != "train":']


def test_a_very_long_formula_withholds_no_mark(tmp_path):
    right = "def f(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    check = "def test(student, rng):\n    x = rng.uniform(1, 2)\n"
    check += "    assert_matches(student.f(x), 2 * x)"
    long = "+".join("x" * 600)
    work = f"def g(x):\n    return {long}\ndef f(x):\n    if {long}:\n        return g(x)"
    with marker(course(tmp_path, "functions: {f: {points: 1}}", right, check)) as mark:
        assert mark(work)["f"].status == "wrong"


def test_an_edit_of_a_formula_on_two_lines_points_at_those_lines(tmp_path):
    right = """
        import numpy as np

        def weights(x, bias):
            ### BEGIN SOLUTION
            raised = np.exp(x + bias - (x + bias).max())
            return raised / raised.sum()
            ### END SOLUTION
    """
    check = """
        def test(student, reference, rng):
            x, bias = rng.normal(900, 1, size=(2, 4))
            assert_matches(student.weights(x, bias), reference.weights(x, bias))
    """
    with marker(course(tmp_path, "functions: {weights: {points: 1}}", right, check)) as mark:
        part = mark(changed(right, "x + bias - (x + bias).max()", "x\n        + bias"))["weights"]
    assert {place.line for place in part.places} in ({6}, {6, 7})


def test_a_sign_that_can_be_undone_elsewhere_is_named_with_its_alternative(tmp_path):
    right = """
        def change(g):
            ### BEGIN SOLUTION
            m = g / 2
            return -m
            ### END SOLUTION
    """
    # So many calls that proving the first repair uses up the search's trials.
    check = """
        @pytest.mark.parametrize("size", range(2, 70))
        def test(student, rng, size):
            rows = rng.normal(size=(10, size))
            assert_matches([student.change(g) for g in rows], [*(-rows / 2)])
    """
    with marker(course(tmp_path, "functions: {change: {points: 1}}", right, check)) as mark:
        slips = mark(changed(right, "-m", "m"))["change"].slips
    assert [(slip.line, slip.alternative) for slip in slips] == [(4, True), (5, True)]
