"""Weights, pictures, variables and written code, as students hand them in with the handout."""

import base64
import json
import zipfile

import pytest

from autograder.authoring.handout import handout_files
from autograder.course.model import Course
from autograder.feedback import diagnoses_file
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from autograder.submission.written import PLACEHOLDER
from tests.shapes.kit import HEAD, course
from tests.submission.kit import call, markdown, write, zipped

YAML = """
    provides: [sample/]
    collects: [w.txt]
    functions: {twice: {points: 1}}
    variables: {rate: {points: 1}, W: {points: 1}}
    written:
      loss: {points: 1, prompt: What do you see.}
      loss_curve: {points: 1, prompt: What do you see. Plot it., answer: picture}
      loop: {points: 1, prompt: Write it again., answer: code}
"""
CHECKS = """
def test_twice(student):
    assert_matches(student.twice(2), 4)

def test_rate(student):
    assert student.rate < 0.4

def test_W(student):
    assert_matches(student.W, np.eye(2))
"""
STARTER = """import numpy as np
rate = 0.5
W = np.zeros((2, 2))
def show(x):
    print(x)
show([rate])
def twice(x):
    raise NotImplementedError
"""
PICTURE = base64.b64encode(b"\x89PNG" + bytes(30_000)).decode()
LOOP = "def twice(x):\n    return sum([x, 0])"


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    public = {"starter.py": STARTER, "sample/w.txt": "0", "test_public.py": HEAD + CHECKS}
    secret = {"w.txt": "1", "mistakes.yaml": "near: {replace: '0.25', by: '0.47', message: No.}"}
    right = "rate = 0.25\nW = [[1, 0], [0, 1]]\ndef twice(x):\n    return 2 * x"
    root = course(
        tmp_path_factory.mktemp("given"), YAML, right, CHECKS, public=public, secret=secret
    )
    assignment = Course(root).assignment("hw")
    return assignment, handout_files(Course(root), assignment)


@pytest.fixture
def load(given, tmp_path):
    """Hand in the whole handout, with some cells added or changed, and with other files."""
    assignment, handout = given

    def load(changes=None, below=None, **files):
        whole = json.loads(handout["hw.ipynb"])
        cells = []
        for cell in whole["cells"]:
            cells.append(cell | {"source": (changes or {}).get(cell["id"], cell["source"])})
            cells += (below or {}).get(cell["id"], [])
        own = handout | {"hw.ipynb": json.dumps(whole | {"cells": cells})} | files
        folder = write(tmp_path / str(len(list(tmp_path.iterdir()))), own)
        return load_work(read_files([folder], collects=assignment.collects), assignment)

    return load


def texts(work):
    return [answer.text for answer in work.exercises["ex"].written.values()]


def program(work, part):
    return work.exercises["ex"].readings[part].first.program


def test_the_untouched_handout_has_no_answer_and_no_weights(load):
    work = load()
    assert (work.exercises["ex"].readings, texts(work)) == ({}, ["", "", ""])
    assert "`w.txt` was not handed in." in work.flags


def test_a_starters_value_does_not_beat_the_students(load):
    assert call(program(load({"answer-rate": "rate = 0.1"}), "rate"), "rate")[0] == 0.1
    assert call(program(load({"answer-rate": "rate = 0.5\nrate /= 2"}), "rate"), "rate")[0] == 0.25


def test_a_starters_value_that_a_library_fills_in_is_an_answer(load):
    work = load({"answer-W": "W = np.zeros((2, 2))\nnp.fill_diagonal(W, 1)"})
    assert call(program(work, "W"), "W")[0].tolist() == [[1, 0], [0, 1]]


def test_weights_in_an_old_zip_lose_to_those_beside_it(load):
    files = {"mine/w.txt": "new", "hw-submission.zip": zipped({"w.txt": "old"})}
    work = load({"answer-rate": "rate = 0.1"}, **files)
    assert program(work, "rate").collected == (("w.txt", b"new"),)


def test_pictures_and_code_in_new_cells_reach_their_questions(load):
    plot = {"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": PICTURE}}]}
    pasted = markdown(f"![](data:image/png;base64,{PICTURE})\nIt rises.")
    code = {"cell_type": "code", "source": "def again(x):\n    return x"}
    work = load(
        below={"loss_written": [pasted], "loss_curve_written": [plot], "loop_written": [code]}
    )
    assert [len(answer.pictures) for answer in work.exercises["ex"].written.values()] == [1, 1, 0]
    assert texts(work)[0].startswith("It rises.") and texts(work)[2] == code["source"]


def test_written_code_does_not_replace_a_marked_function(load):
    work = load({"answer-twice": "twice = lambda x: 2 * x", "loop_written": LOOP})
    assert (call(program(work, "twice"), "twice", 3)[0], texts(work)[2]) == (6, LOOP)
    work = load({"answer-rate": "rate = 0.1", "loop_written": "rate = 0.9"})
    assert call(program(work, "rate"), "rate")[0] == 0.1
    corrected = {"loop_written": [{"cell_type": "code", "source": "rate = 0.2"}]}
    assert call(program(load({"answer-rate": "rate = 0.9"}, corrected), "rate"), "rate")[0] == 0.2
    added = {"loop_written": [{"cell_type": "code", "source": LOOP}]}
    work = load({"answer-twice": "twice = lambda x: 2 * x"}, added)
    assert (call(program(work, "twice"), "twice", 3)[0], texts(work)[2]) == (6, LOOP)


def test_a_script_whose_answer_ends_in_a_quote_or_is_a_function(load, given):
    script = given[1]["ex.py"].decode().replace(f'{PLACEHOLDER}\n"""', 'A "hump""""', 1)
    work = load(**{"ex.py": f"{script}\ndef again(x):\n    return x\n"})
    assert texts(work) == ['A "hump"', "", "def again(x):\n    return x"]


def test_a_variables_known_mistakes_stay_out_of_the_handout(given, tmp_path):
    (wheel := tmp_path / "w.zip").write_bytes(next(v for k, v in given[1].items() if ".whl" in k))
    with zipfile.ZipFile(wheel) as files:
        assert b"0.47" not in files.read(f"autograder/handout/exercises/ex/{diagnoses_file.FILE}")
