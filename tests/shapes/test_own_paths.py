"""An answer keeps its mark where its paths are those of its student's own machine."""

import textwrap

import pytest

from tests.shapes.kit import HEAD, course, marker, scores
from tests.toy import autograder

YAML = """
    provides: [data/, tools.py]
    collects: [offset.txt]
    functions: {scale: {points: 5}, shift: {points: 2}}
"""
REFERENCE = """
    def scale(x):
        ### BEGIN SOLUTION
        return x * float(open("data/gain.txt").read())
        ### END SOLUTION

    def shift(x):
        ### BEGIN SOLUTION
        return scale(x) + float(open("offset.txt").read())
        ### END SOLUTION
"""
HIDDEN = '''
    def test_scale(student, rng):
        """Scales."""
        x = rng.normal(size=4)
        assert_matches(student.scale(x), 3 * x)

    def test_shift(student, rng):
        """Shifts."""
        x = rng.normal(size=4)
        assert_matches(student.shift(x), 3 * x + 7)
'''
WORK = """
import os
from pathlib import Path
{top}

def scale(x):
    return float(open({gain}).read()) * x

def shift(x):
    return scale(x) + float(open({offset}).read())
"""
FULL = {"scale": 5, "shift": 2}


def work(gain='"data/gain.txt"', offset='"offset.txt"', top=""):
    return WORK.format(gain=gain, offset=offset, top=top)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    public = {"data/gain.txt": "3", "tools.py": "HOME = '/content/tools'"}
    public["test_public.py"] = HEAD + textwrap.dedent(HIDDEN)
    folder = tmp_path_factory.mktemp("paths")
    return course(folder, YAML, REFERENCE, HIDDEN, 40, public=public, secret={"offset.txt": "7"})


@pytest.fixture(scope="module")
def mark(root):
    def with_offset(source):
        parts = mark(source, collected={"offset.txt": b"7"})
        with_offset.result = mark.result
        return parts

    with marker(root) as mark:
        yield with_offset


@pytest.mark.parametrize(
    "path",
    [
        '"/content/drive/MyDrive/Deep Learning (2)/{}"',
        '"/home/data/hw/{}"',
        "r'C:\\Users\\Zoë\\hw\\{}'",
        '"C:\\\\hw\\\\{}"',
        '"../{}"',
        '"drive/MyDrive/{}"',
        'os.path.expanduser("~/hw/{}")',
        'f"{{HOME}}/{}"',
        'HOME + "/{}"',
        'HOME + "/week 3/{}"',
        'os.getcwd() + "/week 3/{}"',
        '"%s/{}" % HOME',
        '"/content/hw/" + "{}"',
        'os.path.join(HOME, "{}")',
        'os.path.join("saved", r"{}")',
        'Path.home() / "week 3" / f"{}"',
        'Path(__file__).resolve().parent.parent / "{}"',
        'os.path.dirname(__file__) + "/{}"',
        'Path(HOME)/Path(".")/"{}"',
    ],
)
def test_a_provided_and_a_collected_file_are_found_from_any_folder(mark, path):
    paths = path.format("data/gain.txt"), path.format("offset.txt")
    assert scores(mark(work(*paths, top='HOME = "/content/hw"  # it\'s on Colab'))) == FULL


@pytest.mark.parametrize(
    "gain",
    [
        '"/content/gain.txt"',
        'os.path.join("/home/data/hw", "data", "gain.txt")',
        '"Data/Gain.txt"',
        'Path("..") / "data" / "gain.txt"',
        r'r"data\gain.txt"',
        '"/content/data" + "/gain.txt"',
        '"/content/data/" + "gain.txt"',
        'os.path.join("/content/data", "gain.txt")',
        """f"/content/data/{'gain'}.txt\"""",
    ],
)
def test_a_provided_folder_is_found_however_its_path_is_put_together(mark, gain):
    assert scores(mark(work(gain))) == FULL


def test_a_file_that_is_read_at_the_top_is_found(mark):
    source = work(
        top='PATH = "/content/offset.txt"\nOFFSET = os.path.exists(PATH) and open(PATH).read()'
    )
    source = source.replace('open("offset.txt").read()', "OFFSET")
    assert scores(mark(source)) == FULL


@pytest.mark.parametrize(
    "path", ['"/tmp/best.pt"', 'f"/content/runs/best-{len(x)}.pt"', 'os.path.join("/tmp", "best")']
)
def test_a_checkpoint_goes_to_the_workers_own_folder(tmp_path, path):
    right = "def same(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
    check = 'def test_same(student):\n    "Same."\n    assert_matches(student.same([2.0]), [2.0])'
    root = course(tmp_path, "library: torch\nfunctions: {same: {points: 1}}", right, check)
    source = (
        f"import os, torch\ndef same(x):\n    torch.save(x, {path})\n    return torch.load({path})"
    )
    with marker(root) as mark:
        assert scores(mark(source)) == {"same": 1}


def test_the_student_is_told_and_sees_their_own_code(mark):
    part = mark(work('"/content/data/gain.txt"'))["scale"]
    assert part.notes == [
        "This was marked with the path `data/gain.txt` in place of `/content/data/gain.txt`."
    ]
    assert not mark.result.flags


def test_a_slip_beside_such_a_path_costs_what_it_costs_elsewhere(mark):
    source = work('"/content/drive/data/gain.txt"')
    source = source.replace("* x", "/ x")
    parts = mark(source)
    assert scores(parts) == {"scale": 3, "shift": 2}
    (slip,), (listing,) = parts["scale"].slips, parts["scale"].code
    line = listing.source.split("\n")[slip.line - listing.first_line]
    assert "/content/drive" in line and line[slip.start : slip.end] == "/"


def test_a_file_that_the_grader_lacks_is_still_flagged(mark):
    parts = mark(work('"/content/mine.txt"'))
    assert (parts["scale"].score, parts["scale"].cause, parts["scale"].notes) == (0, "file", [])
    assert mark.result.flags == ["A file is missing, or cannot be written, for `scale`."]


@pytest.mark.parametrize("path", ['"{}/offset.txt"', 'os.path.join("{}", "offset.txt")'])
def test_reaching_for_the_references_file_stays_refused_and_flagged(root, mark, path):
    part = mark(work(offset=path.format(root / "solutions/ex")))["shift"]
    assert (part.score, part.cause) == (0, "refused")
    assert mark.result.flags == ["The sandbox refused something that `shift` tried."]


def test_text_that_only_looks_like_a_path_stays_as_it_is(mark):
    source = work(top='WORD = "/ab"')
    source = source.replace('float(open("data/gain.txt").read())', "len(WORD)")
    parts = mark(source)
    assert scores(parts) == FULL and not parts["scale"].notes


def test_a_path_in_a_provided_file_is_left_alone(mark):
    source = work('"/content/data/gain.txt"', top="from tools import HOME")
    source = source.replace("* x", "* x * (len(HOME) == 14)")
    assert scores(mark(source)) == FULL


@pytest.mark.parametrize("leaves", ["scale", "shift"])
def test_check_writes_over_no_file_of_the_students(root, tmp_path, leaves):
    (tmp_path / "notes.txt").write_text("mine")
    source = """
import os
def scale(x):
    return 3 * x
def shift(x):
    open("/no/such/folder/notes.txt", "w").close()
"""
    leave = f"os.chdir(bytes.fromhex({bytes(tmp_path).hex()!r}))"
    source = source.replace(f"def {leaves}(x):", f"def {leaves}(x):\n    {leave}")
    (tmp_path / "ex.py").write_text(source)
    assert "shift" in autograder("check", tmp_path / "ex.py", cwd=root).stdout
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("path", ['os.path.join("saved", "data" "/gain.txt")', 'f"{1/data/2}"'])
def test_a_string_that_cannot_be_rewritten_fails_as_it_is(mark, path):
    part = mark(work(f"typo + {path}", top="data = 1"))["scale"]
    assert "NameError" in part.message and not part.notes


@pytest.mark.parametrize("files", ["", "provides: [notes.txt]"], ids=["no files", "a file"])
def test_a_wrong_result_that_is_a_path_earns_nothing(tmp_path, files):
    right = "def name(n):\n    ### BEGIN SOLUTION\n    return f'run-{n}.pt'\n    ### END SOLUTION"
    check = 'def test_name(student):\n    "Names."\n    assert student.name(3) == "run-3.pt"'
    yaml, public = "functions: {name: {points: 1}}\n" + files, {"notes.txt": "a"} if files else {}
    with marker(course(tmp_path, yaml, right, check, public=public)) as mark:
        assert scores(mark(right)) == {"name": 1}
        assert scores(mark(right.replace("run-", "/saved/run-"))) == {"name": 0}


def test_code_may_write_beside_a_provided_file_whose_path_it_has_resolved(mark):
    source = work().replace(
        "def scale(x):\n",
        "def scale(x):\n    (Path('tools.py').resolve().parent / 'log.txt').write_text('ran')\n",
    )
    assert scores(mark(source)) == FULL and not mark.result.flags
    assert mark(source.replace(".parent / 'log.txt'", ""))["scale"].cause == "refused"
