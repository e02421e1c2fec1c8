import re

import pytest
from typer.testing import CliRunner

from autograder.cli import build_app
from autograder.course.errors import UserError
from tests import toy
from tests.platforms.term import make_course, make_zip

pytest.importorskip("copydetect")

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
    assert "<script" not in page and "<b>" not in page and "No code to compare: Empty" in page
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
