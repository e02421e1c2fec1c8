"""`autograder viva`, from a graded run to the term's page."""

import re
import shutil

import pytest
from typer.testing import CliRunner

from autograder.cli import build_app
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.viva.pages import write_pages
from autograder.viva.paper import COLUMNS, ROWS, Line, Paper, Question
from tests import toy
from tests.browser import PHONE, chromium, overflowing, visit
from tests.platforms.term import read_csv, write_csv
from tests.viva import kit

MARKUP = "def affine(x, gain):\n    tag = '</pre><script>alert(1)</script>'\n"
CLASS = {
    "s1.py": toy.answers(),
    "s2.py": toy.answers(),
    "s3.py": toy.answers(affine=f"{MARKUP}    return x * gain, x - gain\n"),
    "s4.py": "pick = 'a'\n",
    "Key.py": toy.answers(),
}


def command(*arguments):
    arguments = list(map(str, arguments))
    done = CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def files_in(folder):
    return {path.name: path.read_text("utf-8-sig") for path in folder.glob("[!.]*")}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("viva")
    course, work = kit.make_course(root / "course"), toy.write_files(root / "class", CLASS)
    command("grade", "toy", work, "--out", root / "run", "--course", course, "-j", 1)
    (root / "said").write_text(command("viva", root / "run", "--out", root / "out", "-j", 1))
    return root


def test_each_student_has_a_page_or_a_reason(root):
    files = files_in(root / "out")
    (own,) = (name for name in files if name.startswith("Key-"))
    assert files.keys() == {"s1.html", "s2.html", "s3.html", own, "key.html", "viva.csv"}
    assert [len(kit.code_on(files[f"s{n}.html"])) for n in (1, 2, 3)] == [2, 2, 3]
    assert kit.code_on(files["s1.html"]) != kit.code_on(files["s2.html"])
    for text in ((root / "said").read_text(), kit.text_of(files["key.html"])):
        assert re.search("s4: [Nn]o page.*no function has passed", text)


def test_the_answers_are_in_the_key_alone_and_the_seed_is_nowhere(root):
    files = files_in(root / "out")
    assert not any(toy.SEED in text for text in files.values())
    for student in ("s1", "s2", "s3"):
        page = files[f"{student}.html"]
        key = files["key.html"].partition(f'id="{student}"')[2].partition("</article>")[0]
        right = re.search("handed in</dt><dd><pre>(.*)</pre>", key)[1]
        assert f"{right}</pre>" not in page and "The bug is in" not in page
        assert re.search(r"sheet \w{4}", key)[0] in page


def test_two_jobs_and_no_reference_give_the_same_bytes(root, tmp_path):
    course = shutil.copytree(root / "course", tmp_path / "course")
    shutil.rmtree(course / "solutions")
    options = "--course", course, "--seed", toy.SEED, "-j", 2
    command("viva", root / "run", "--out", tmp_path / "out", *options)
    assert files_in(tmp_path / "out") == files_in(root / "out")


def test_a_sample_has_the_same_pages_and_another_seed_has_others(root, tmp_path):
    out, before = shutil.copytree(root / "out", tmp_path / "out"), files_in(root / "out")
    command("viva", root / "run", "--out", out, "--sample", 2, "--student", "S3", "-j", 1)
    pages = {name: text for name, text in files_in(out).items() if "<section>" in text}
    assert len(pages) == 3 and "s3.html" in pages and pages.items() < before.items()
    command("viva", root / "run", "--out", out, "--student", "s3", "--seed", "other", "-j", 1)
    assert files_in(out).keys() == {"s3.html", "key.html", "viva.csv"}
    assert files_in(out)["s3.html"] != before["s3.html"]


def test_only_the_graded_work_is_used(root, tmp_path):
    moved = shutil.copytree(root / "class", tmp_path / "moved")
    toy.edit(moved / "s1.py", "3**n", "pow(3, n)")
    (moved / "s2.py").unlink()
    said = command("viva", root / "run", "--out", tmp_path / "out", "--submissions", moved, "-j", 1)
    assert "s1: No page. Their files are not the ones that were graded" in said
    assert "s2: No page. Their work is not among the submissions" in said
    assert {"s1.html", "s2.html", "s3.html"} & files_in(tmp_path / "out").keys() == {"s3.html"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--student", "s9"], "no result for `s9`"),
        (["--submissions", "gone"], "with --submissions"),
        (["--submissions", "."], "is among the submissions"),
        (["--student", "s4"], "No page could be made"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(root, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        command("viva", root / "run", "--out", "out", *options)
    assert not list(tmp_path.iterdir())


def test_the_key_is_kept_out_of_what_students_get(root):
    with pytest.raises(UserError, match="go to students"):
        command("viva", root / "run", "--out", root / "course/exercises/viva")


def test_an_assignment_without_functions_is_named_as_the_reason(root, tmp_path):
    run = shutil.copytree(root / "run", tmp_path / "run")
    toy.edit(run / "run.json", '"toy"', '"essay"')
    done = CliRunner().invoke(build_app(["viva"]), ["viva", str(run), "--out", str(tmp_path / "o")])
    assert "s4: No page. The assignment marks no functions" in done.output
    assert isinstance(done.exception, UserError)


def test_the_marks_reach_the_term_and_change_no_total(root, tmp_path):
    course = shutil.copytree(root / "course", tmp_path / "course")
    run = shutil.copytree(root / "run", tmp_path / "run")

    def term():
        command("export", "term", run, "--course", course, "--out", tmp_path / "term")
        header, *rows = read_csv(tmp_path / "term" / "term.csv")
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    before, (header, *rows) = term(), read_csv(root / "out" / "viva.csv")
    for row in rows:
        row[header.index("mark")] = {"s1": "9", "s3": "2.5"}.get(row[0], "")
    write_csv(course / "marks" / "toy" / "viva.csv", [header, *rows])
    after = term()
    vivas = {student: row.pop("toy (viva)") for student, row in after.items()}
    assert vivas == {"s1": "9", "s2": "", "s3": "2.5", "s4": "", "Key": ""} and after == before
    assert "viva 2.5/10" in (tmp_path / "term" / "term.html").read_text()


def test_a_sheet_that_is_filled_in_is_not_replaced(root, tmp_path):
    out = shutil.copytree(root / "out", tmp_path / "out")
    toy.edit(out / "viva.csv", "s1,,viva,,", "s1,,viva,7,")
    before = files_in(out)
    with pytest.raises(UserError, match=r"viva\.csv"):
        write_pages(Course(root / "course").assignment("toy"), [], out)
    assert files_in(out) == before


def test_the_fullest_page_prints_on_one_sheet_and_code_stays_text(root, tmp_path):
    code, prompt = [Line("W" * COLUMNS)] * (ROWS // 3), "A long question. " * 15
    given = {f"argument_{at}, shape (2, 2)": "[1, 2]" * 10 for at in range(4)}
    full = Paper("s1", "Student 1 " * 20)
    full.questions["bug"] = full.questions["slip"] = Question("f", code, prompt)
    full.questions["call"] = Question("f", code[4:], prompt, given)
    assert full.room == 0
    write_pages(Course(root / "course").assignment("toy"), [full], tmp_path)
    with chromium() as browser:
        for path in (tmp_path / "s1.html", root / "out" / "s3.html"):
            with visit(browser, path.as_uri(), width=PHONE) as seen:
                assert not (seen.errors or seen.dialogs or overflowing(seen.page))
                for paper in ("A4", "Letter"):
                    assert len(re.findall(rb"/Type\s*/Page\b", seen.page.pdf(format=paper))) == 1
                text = seen.page.inner_text("body")
    assert "<script>alert(1)</script>" in text
