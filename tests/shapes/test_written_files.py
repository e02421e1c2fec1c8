"""A `%%writefile` cell counts as the file that it writes."""

import pytest

from tests.shapes.kit import course, marker, scores
from tests.submission.kit import notebook

LAYERS = "def half(x):\n    {}\n"
NETS = "import layers\nfrom given import ONE\n\ndef net(x):\n    {}\n"
HALF, NET = "return x / 2", "return layers.half(x) + ONE"
STARTERS = {"layers.py": LAYERS.format("pass"), "nets.py": NETS.format("pass")}
RIGHT = {"layers.py": LAYERS.format(HALF), "nets.py": NETS.format(NET)}
WRONG = RIGHT | {"layers.py": LAYERS.format("return x / 3")}
WITH_HELPER = {
    "layers.py": "def part(x, n):\n    return x / n\n" + LAYERS.format("return part(x, 2)"),
    "nets.py": NETS.format("return layers.part(x, 2) + ONE"),
}
YAML = """
    provides: [given.py]
    functions: {half: {points: 1}, net: {points: 1}}
    written: {points: 1, prompt: Why}
"""
CHECKS = """
    def test_half(student, rng):
        "Half."
        assert_matches(student.half(x := rng.normal(size=3)), x / 2)

    def test_net(student, rng):
        "One more."
        assert_matches(student.net(x := rng.normal(size=3)), x / 2 + 1)
"""
FULL = {"half": 1, "net": 1}
BY_K = "def half(x):\n    return x / K\ndef net(x):\n    return x / K + 1"


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    public = {"given.py": "ONE = 1\n"} | {f"starter/{n}": text for n, text in STARTERS.items()}
    secret = {f"reference/{name}": text for name, text in RIGHT.items()}
    root = tmp_path_factory.mktemp("written")
    with marker(course(root, YAML, None, CHECKS, public=public, secret=secret)) as mark:
        yield mark


def writing(files, *cells, name="work.ipynb"):
    written = (f"%%writefile {path}\n{text}" for path, text in files.items())
    return {name: notebook(*written, *cells).decode()}


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a/tools.py": "K = 2", "b/tools.py": "K = 3"}, "from a.tools import K"),
        ({"a/b/tools.py": "K = 2", "a/__init__.py": ""}, "import a.b.tools\nK = a.b.tools.K"),
        ({"a/tools.py": "K = 2"}, "from a import tools\nK = tools.K"),
        ({"a/__init__.py": "from .tools import K", "a/tools.py": "K = 2"}, "from a import K"),
        ({"./tools.py": "K = 2"}, "from tools import K"),
        ({"../tools.py": "K = 2"}, "from tools import K"),
        ({"/content/drive/MyDrive/tools.py": "K = 2"}, "from tools import K"),
        ({"a/" * 5000 + "tools.py": "K = 2"}, "from tools import K"),
        ({"-a tools.py": "K = 2"}, "from tools import K"),
        ({'"My Drive/tools.py"': "K = 2"}, "from tools import K"),
        ({"tools.py": "J = 1", "'tools.py' --append": "K = 2 * J"}, "from tools import K"),
        ({"/content/work.py": "K = 2"}, "from work import K"),
        ({"tools.py": "K = 3", "/content/tools.py": "K = 2"}, "from tools import K"),
        ({"/content/tools.py": "J = 1", "-a tools.py": "K = 2 * J"}, "from tools import K"),
        ({"{FOLDER}/tools.py": "K = 2"}, "from src.tools import K"),
        ({"tools/tools.py": "K = 2"}, "%cd tools\nfrom tools import K"),
    ],
    ids=range(16),
)
def test_a_written_file_is_imported_by_its_path(mark, files, code):
    assert scores(mark(writing(files, code, BY_K))) == FULL


@pytest.mark.parametrize("folder", ["", "/content/"])
@pytest.mark.parametrize("beside", [{}, STARTERS], ids=["alone", "with starters"])
def test_written_files_take_the_place_of_the_starters(mark, folder, beside):
    files = {folder + name: text for name, text in WITH_HELPER.items()}
    assert scores(mark(writing(files) | beside)) == FULL
    assert not mark.result.flags


@pytest.mark.parametrize(("cells", "files"), [(RIGHT, WRONG), (WRONG, RIGHT)])
def test_a_file_and_the_cell_that_writes_it_are_both_tried(mark, cells, files):
    assert scores(mark(writing(cells) | files)) == FULL
    (note,) = mark.result.notes
    assert note.startswith("`layers.py` differs from what `work.ipynb` writes")


@pytest.mark.parametrize(("cell", "file"), [(2, 3), (3, 2)])
def test_so_are_two_versions_of_a_helper(mark, cell, file):
    work = writing({"tools.py": f"K = {cell}"}, "from tools import K", BY_K)
    assert scores(mark(work | {"tools.py": f"K = {file}"})) == FULL


@pytest.mark.parametrize(("cell", "file"), [(2, 3), (3, 2)])
def test_a_package_may_lie_above_the_notebook(mark, cell, file):
    cells = {"../src/tools.py": f"K = {cell}"}, "from src.tools import K", BY_K
    work = writing(*cells, name="notebooks/work.ipynb") | {"src/tools.py": f"K = {file}"}
    assert scores(mark(work)) == FULL


def test_a_cell_that_writes_a_backup_does_not_overwrite_a_file(mark):
    work = writing({"old/tools.py": "K = 2"}, "from tools import K", BY_K) | {"tools.py": "K = 3"}
    assert mark(work)["half"].score == 0


def test_a_backup_does_not_overwrite_a_file(mark):
    assert mark(writing(RIGHT, name="backup.ipynb") | WRONG)["half"].score == 0
    assert "different answers for `half`" in mark.result.flags[0]


def test_two_written_answers_are_flagged(mark):
    cell, file = ({"layers.py": f'{RIGHT["layers.py"]}ex_written = "{t}"'} for t in ("New", "Old"))
    mark(writing(cell) | file)
    assert "different written answers" in mark.result.flags[0]


def test_two_wrong_versions_earn_nothing(mark):
    other = WRONG | {"layers.py": LAYERS.format("return x / 4")}
    assert scores(mark(writing(other) | WRONG)) == {"half": 0, "net": 1}


@pytest.mark.parametrize("path", ["attempt.py", "layers.py"])
@pytest.mark.parametrize(("own", "written"), [(RIGHT, WRONG), (WRONG, RIGHT)])
def test_a_notebook_and_a_file_that_it_writes_are_both_tried(mark, path, own, written):
    assert mark(writing({path: written["layers.py"]}, own["layers.py"]))["half"].score == 1
    assert not mark.result.flags


def test_two_written_files_with_one_answer_are_named(mark):
    mark(writing({"one.py": RIGHT["layers.py"], "two.py": WRONG["layers.py"]}))
    assert "`one.py` and `two.py` have different answers" in mark.result.flags[0]


def test_a_written_data_file_neither_replaces_an_answer_nor_has_syntax_errors(mark):
    cells = f"K = 2\n{BY_K}", f"%%writefile notes.txt\nMy first try:\n{WRONG['layers.py']}"
    assert scores(mark(writing({}, *cells))) == FULL
    assert not mark.result.notes


def test_nothing_is_said_of_files_that_equal_their_cells(mark):
    pieces = {"layers.py": "K = 2", "-a layers.py": RIGHT["layers.py"], "given.py": "ONE = 1"}
    saved = RIGHT | {"layers.py": f"K = 2\n{RIGHT['layers.py']}"}
    assert scores(mark(writing(RIGHT | pieces) | saved)) == FULL
    assert not mark.result.notes and not mark.result.flags


def test_a_cell_does_not_replace_a_provided_file(mark):
    assert scores(mark(writing(RIGHT | {"given.py": "ONE = 2"}))) == FULL
    assert "`given.py` differs from the course's" in mark.result.notes[0]


def test_a_notebook_imports_what_it_has_written_itself(mark):
    older = writing({"tools.py": "K = 3"}, "from tools import K", name="backup.ipynb")
    assert scores(mark(older | writing({"tools.py": "K = 2"}, "from tools import K", BY_K))) == FULL


def test_a_written_answer_in_a_replaced_file_is_kept(mark):
    answered = STARTERS["layers.py"] + 'ex_written = "It halves."\n'
    assert scores(mark(writing(RIGHT) | {"layers.py": answered})) == FULL
    assert mark.result.exercises[0].written.text == "It halves."


def test_a_syntax_error_in_a_cell_is_reported_beside_the_starter(mark):
    part = mark(writing({"layers.py": LAYERS.format("return x /")}) | STARTERS)["half"]
    assert part.message == "SyntaxError: invalid syntax (work.ipynb, cell 1, line 3)."
