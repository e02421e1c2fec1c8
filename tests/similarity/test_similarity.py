import html
import random
import re

import pytest
from typer.testing import CliRunner

from autograder.cli import build_app
from autograder.course.errors import UserError
from tests import toy
from tests.imported import kit
from tests.platforms.term import make_course, make_zip, read_csv

ODD = """
def centre(x):
    total = [0.0 for _ in range(len(x[0]))]  # </pre><script>alert(1)</script>
    for row in x:
        for at, value in enumerate(row):
            total[at] += value / float(len(x))
    return np.array([[v - total[k] for k, v in enumerate(row)] for row in x])
"""
LECTURE = """
def spread(x):
    if x.ndim == 1 or not isinstance(x, np.ndarray):
        x = np.asarray(x, dtype=float).reshape(-1, 1)
    while x.shape[0] < 1 and x.size >= 0:
        raise ValueError(x.shape, x.dtype)
    return np.sum(np.square(x - np.mean(x, axis=0, keepdims=True)), axis=0) / x.shape[0]
"""
GIVEN = """
def affine(x, gain):
    assert isinstance(gain, (int, float)) and not isinstance(gain, bool), type(gain)
    assert all(size > 0 for size in np.shape(x)) or np.ndim(x) == 0, np.shape(x)
    x = np.nan_to_num(np.asarray(x)[...], nan=0.0, posinf=1e30, neginf=-1e30)
    return x * gain, x + gain
"""
TRIPLE = """
def power(base, n):
    result, square = 1, base
    while n > 0:
        n, odd = divmod(n, 2)
        result, square = (result * square if odd == 1 else result), square * square
    return result if isinstance(result, int) else round(float(result), 9)

def count(n):
    return power(3, n)
"""
ESSAY = (
    r"Picture a tree whose every twig sprouts three buds overnight. After $n$ nights the gardener "
    r"counts $\prod_{k=1}^n 3$ tips, because yesterday's tips are forgotten once they have split, "
    "and nothing ever withers in this rather optimistic orchard."
)


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path / "course")
    both = "  both: {title: Both, exercises: [moments, powers]}\n"
    (root / "course.yaml").write_text((root / "course.yaml").read_text() + both)
    return root


def compare(course, work, *options, out="out", assignment="both"):
    """Hands in these files, and gives each match as two labels and a topic."""
    folder, out = course.parent / "class", course.parent / out
    kit.write(folder, work)
    kit.autograder("similarity", assignment, folder, "--out", out, "--course", course, *options)
    return [tuple(row[:3]) for row in read_csv(out / "similarity-pairs.csv")[1:]]


def page_of(course):
    return (course.parent / "out/similarity.html").read_text()


def marked_in(course):
    return html.unescape("\n".join(re.findall("<mark>(.*?)</mark>", page_of(course), re.DOTALL)))


def written(text):
    return toy.answers() + f"\npowers_written = {text!r}\n"


def arithmetic(function, seed, lines=12, name="v"):
    rng = random.Random(seed)
    terms = ("{0}[1:]", "abs({0})", "{0}.T", "{0}.sum(1)", "2", "(-{0})", "len({0})", "{0}.max()")
    body = [
        f"{name}{n} = "
        + " ".join(rng.choice(terms).format(name) + rng.choice("+-*/@") for _ in range(5))
        + "1"
        for n in range(lines)
    ]
    return toy.body(function, "\n".join([*body, f"return {name}0\n"]))


def test_only_the_disguised_copy_is_listed(tmp_path):
    course = make_course(tmp_path / "course")
    starter = course / "exercises/moments/starter.py"
    starter.write_text(starter.read_text().partition("def affine")[0] + GIVEN)
    disguised = (
        ODD.replace("total", "acc")
        .replace("value", "z")
        .replace("for row in x:", "for row in x:  # mine")
    )
    work = {"Original": {"centre": ODD}, "<b>Copy": {"centre": disguised}}
    work |= {f"Lecture {n}": {"spread": LECTURE} for n in range(6)}
    work |= {f"Starter {n}": {"affine": GIVEN} for n in range(2)}
    work |= {
        f"Short {n}": {"centre": "def centre(x):\n    return x - x.sum(0) / len(x)\n"}
        for n in range(2)
    }
    files = {
        f"{name}_{id_}_assignsubmission_file/work.py": toy.answers(**changed)
        for id_, (name, changed) in enumerate(work.items())
    }
    files["Empty_99_assignsubmission_file/work.pdf"] = ""
    path = make_zip(tmp_path / "class.zip", files)
    arguments = ["similarity", "week2", str(path), "--out", str(tmp_path), "--course", str(course)]
    done = CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
    assert "100%  Original (moodle-0) and <b>Copy (moodle-1)" in done.output
    assert "Pairs to look at: 1, among 13" in done.output
    page = (tmp_path / "similarity.html").read_text()
    assert "<script" not in page and "<b>" not in page and "Nothing to compare: Empty" in page
    marked = "".join(re.findall("<mark>(.*?)</mark>", page, re.DOTALL))
    assert "total[at] += value" in marked and "acc[at] += z" in marked and "x + gain" not in marked


def test_only_our_own_page_is_replaced(tmp_path):
    course, page = make_course(tmp_path / "course"), tmp_path / "out/similarity.html"
    folder = toy.write_files(tmp_path / "class", {"s1.py": toy.answers(), "s2.py": toy.answers()})

    def compare(threshold):
        options = ["--out", page.parent, "--course", course, "--threshold", threshold]
        arguments = ["similarity", "week2", *map(str, (folder, *options))]
        return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).output

    toy.write_files(page.parent, {page.name: "From another checker"})
    with pytest.raises(UserError, match=r"holds similarity\.html"):
        compare(50)
    assert page.read_text() == "From another checker"
    page.unlink()
    compare(50)
    first = page.read_text()
    assert "Kept" not in compare(30) and page.read_text() != first

    (page.parent / ".compared").unlink()  # as the first release left its folder
    second = page.read_text()
    assert "earlier-similarity.html" in compare(50)
    assert (page.read_text(), page.with_name("earlier-similarity.html").read_text()) == (
        first,
        second,
    )


def test_one_copied_exercise_is_found_with_its_helper_in_any_kind_of_file(course):
    helper, _, count = TRIPLE.replace("square", "sq").partition("def count")
    own = [arithmetic("centre", seed, lines=60) for seed in range(3)]
    cells = [kit.code(own[1]), kit.code("from tools import power"), kit.code("def count" + count)]
    work = {
        "=s1.py": toy.answers(centre=own[0], count=TRIPLE),
        "s2/work.ipynb": kit.notebook(cells),
        "s2/tools.py": helper,
        "s3.py": toy.answers(centre=own[2]) + helper,  # no answer uses it
    }
    [(first, second, topic)] = compare(course, work)
    assert (first.lstrip("'=_")[:2], second, topic) == ("s1", "s2", "powers")
    assert "sq * sq" in marked_in(course)


def test_the_starters_lines_are_not_marked_inside_a_copy(course):
    given = "    x = np.atleast_2d(x)\n"
    starter = course / "exercises/moments/starter.py"
    starter.write_text(starter.read_text().replace("centre(x):\n", "centre(x):\n" + given))
    copy = toy.answers(centre=ODD.replace("    for row in x:\n", given + "    for row in x:\n"))
    assert compare(course, {"s1.py": copy, "s2.py": copy}) == [("s1", "s2", "moments")]
    assert "for row in x" in marked_in(course) and "atleast_2d" in page_of(course)
    assert "atleast_2d" not in marked_in(course) and "def" not in marked_in(course)


def test_short_functions_of_the_courses_right_answers_are_no_evidence(course):
    usual = {
        "centre": "e = np.exp(x - x.max(axis=1, keepdims=True))\nreturn e / e.sum(1)[:, None]\n",
        "spread": "return np.where(x > 0, 1 / (1 + np.exp(-x)), np.exp(x) / (1 + np.exp(x)))\n",
        "affine": "return gain * (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5), np.abs(x).sum()\n",
    }
    same = toy.answers(**{name: toy.body(name, code) for name, code in usual.items()})
    assert compare(course, {"s1.py": same, "s2.py": same}) == [("s1", "s2", "moments")]
    (course / "solutions/moments/right_usual.py").write_text(same)
    assert compare(course, {}) == []


def test_a_partial_match_must_be_longer_and_reach_the_threshold(course):
    def work(lines):
        same = arithmetic("centre", 0, lines)
        return {f"s{n}.py": same + arithmetic("spread", n, lines * 2) for n in (1, 2)}

    assert compare(course, work(3), "--threshold", 10) == []
    assert compare(course, work(9)) == []
    assert compare(course, {}, "--threshold", 20) == [("s1", "s2", "moments")]


def test_a_reworded_answer_is_found_but_no_short_one_and_no_quoted_question(course):
    question = (
        "Say why the number of leaves in a full ternary tree grows so much faster than its depth "
        "does, and what that means for any search which has to visit each one of them in turn."
    )
    (course / "exercises/powers/statement.md").write_text(question)
    answers = [ESSAY, ESSAY.upper().replace("TWIG", "branch").replace("RATHER", "<b>very")]
    answers += ["It is multiplied by three at each step, so it is $3^n$."] * 2
    answers += [f"{question} It triples.", f"{question} It triples!"]
    work = {f"s{n}.py": written(text) for n, text in enumerate(answers)}
    assert compare(course, work) == [("s0", "s1", "powers_written")]
    assert "the gardener counts" in marked_in(course) and "<b>" not in page_of(course)


def test_the_courses_solutions_are_compared(course):
    (course / "solutions/powers/right_squaring.py").write_text(TRIPLE)
    (course / "solutions/powers/marking.md").write_text(f"# Guide\n\n{ESSAY}")
    work = {"s1.py": toy.answers(count=TRIPLE), "s2.py": written(ESSAY), "s3.py": toy.answers()}
    assert sorted(compare(course, work)) == [
        ("s1", "The course's powers/right_squaring.py", "powers"),
        ("s2", "The course's powers/marking.md", "powers_written"),
    ]
    leaked = {f"t{n}.py": toy.answers(count=TRIPLE) for n in range(9)}
    assert len(compare(course, leaked)) == 1
    assert re.search(r"the same in 10 submissions.*right_squaring.py has it too", page_of(course))


def test_earlier_work_is_compared_with_this_class_alone(course, monkeypatch):
    monkeypatch.chdir(course.parent)
    odd, triple = toy.answers(centre=ODD), toy.answers(count=TRIPLE)
    make_zip("2025.zip", {"a/w.py": odd, "b/w.py": odd, "=c/w.py": triple})
    run = {"assignment": "both", "course": "course", "submissions": "2024"}
    kit.write(course.parent, {"2024/d.py": written(ESSAY), "run/run.json": run, "none/e.py": ""})
    work = {"s1.py": triple, "s2.py": written(ESSAY)}
    found = sorted(compare(course, work, "--earlier", "2025.zip", "--earlier", "run"))
    assert [(one, other.partition(":")[0]) for one, other, _ in found] == [
        ("s1", "Earlier, in 2025.zip"),
        ("s2", "Earlier, in run"),
    ]
    for path, why in {"class": "overlaps", "gone": "not exist", "none": "no answer"}.items():
        with pytest.raises(UserError, match=why):
            compare(course, {}, "--earlier", path)


def test_a_name_is_no_formula_in_the_table(course):
    names = ("=1+1_1", "a;@b_2")
    work = {f"{name}_assignsubmission_file/w.py": toy.answers(centre=ODD) for name in names}
    assert compare(course, work) == [("'=1+1 (moodle-1)", "a;'@b (moodle-2)", "moments")]


@pytest.mark.parametrize(
    ("marker", "out"),
    [
        ("run/run.json", "run/students/s1"),
        ("export/.exported", "export"),
        ("handout/.both.released", "handout/more"),
        ("hub/nbgrader_config.py", "hub/feedback/s1/ps1"),
        ("course/exercises/note", "course/exercises/powers"),
    ],
)
def test_the_report_is_not_written_where_students_get_it(course, marker, out):
    kit.write(course.parent, {marker: "{}"})
    with pytest.raises(UserError, match="go to students"):
        compare(course, {"s1.py": toy.answers()}, out=out)
    assert not [*course.parent.rglob("similarity*")]


def test_a_ring_is_named_whole_and_does_not_hide_a_pair(course):
    work = {f"own{n}.py": "def count(n):\n    return 3**n\n" for n in range(300)}
    work |= {f"ring{n}.py": arithmetic("centre", 0, lines=30) for n in range(30)}
    work |= {"s1.py": TRIPLE, "s2.py": TRIPLE}
    found = compare(course, work)
    assert len(found) <= 4 * 30 + 1 and len({s for row in found for s in row[:2]}) == 32
    page = page_of(course)
    assert page.count('class="sides"') < 15 and "<bdi>s1</bdi> and <bdi>s2</bdi>" in page
    assert all(re.search(rf"\bring{n}\b", page) for n in range(30))


def test_imported_notebooks_are_compared_with_each_other_and_with_their_source(tmp_path):
    solved = f"### BEGIN SOLUTION\n{TRIPLE}\n### END SOLUTION"
    source = kit.notebook([kit.answer("f", solved), kit.by_hand("why", 1, "It triples.")])
    root = kit.make_course(tmp_path / "hub", {"work.ipynb": source})
    given = kit.released(root, "work")
    answers = {"s1": {"f": TRIPLE}, "s2": {"why": ESSAY}, "s3": {"why": f"Well. {ESSAY}"}}
    work = {f"{s}/work.ipynb": kit.filled(given, own) for s, own in answers.items()}
    assert sorted(compare(root, work, assignment="ps1")) == [
        ("s1", "The course's work.ipynb", "work"),
        ("s2", "s3", "why"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_just_the_planted_copies_are_listed_whatever_their_names_and_order(course, seed):
    rng = random.Random(seed)
    students = [f"s{n:02}" for n in range(rng.randint(4, 25))]
    one, other = sorted(rng.sample(students, 2))
    topic = rng.choice(["moments", "powers"])
    topics = {"centre": "moments", "spread": "moments", "count": "powers"}
    work = {}
    for student in students:
        functions = [
            arithmetic(
                f, f"{seed}{f}{one if (student, t) == (other, topic) else student}", name=student
            )
            for f, t in topics.items()
        ]
        work[f"{student}.py"] = "\n# mine\n".join(rng.sample(functions, 3))
    assert compare(course, work) == [(one, other, topic)]
