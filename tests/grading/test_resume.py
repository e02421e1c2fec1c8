"""However a run ends, the same command then gives what an undisturbed run gives."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.grading.classes import all_ended, contents, done, make_class, wait_until
from tests.toy import autograder, command, edit, sample

SIZE = 12


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_class(tmp_path_factory.mktemp("resume"), SIZE, pause=0.04)
    assert autograder("grade", "toy", "class", "--out", "calm", cwd=root).returncode == 0
    return root


def start(root, out):
    return psutil.Popen(
        command("grade", "toy", "class", "--out", out, "--jobs", 2),
        cwd=root,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def assert_resumes(root, out):
    for path in out.glob("students/*/result.json"):
        json.loads(path.read_text())
    already = done(out)
    resumed = autograder("grade", "toy", "class", "--out", out, cwd=root)
    assert resumed.returncode == 0
    assert f"Graded now: {SIZE - already}. Unchanged: {already}." in resumed.stdout
    assert contents(out) == contents(root / "calm")


@pytest.mark.parametrize(
    ("how", "after"),
    sample([(signal.SIGKILL, 1), (signal.SIGKILL, 0), (signal.SIGINT, 3), (signal.SIGKILL, 6)]),
)
def test_a_killed_run_leaves_no_process_and_resumes(root, tmp_path, how, after):
    run = start(root, tmp_path)
    wait_until(lambda: done(tmp_path) >= after and len(run.children(recursive=True)) >= 3)
    family = run.children(recursive=True)
    run.send_signal(how)
    errors = run.communicate()[1]
    wait_until(lambda: all_ended(family), seconds=30)

    assert run.returncode != 0 and b"Traceback" not in errors
    assert done(tmp_path) < SIZE
    assert_resumes(root, tmp_path)


def test_a_run_that_cannot_write_says_so_and_resumes(root, tmp_path):
    """A cap on file size stands in for a full disk: either makes a write fail part-way."""
    sizes = sorted(path.stat().st_size for path in root.glob("calm/students/*/feedback.html"))
    stopped = autograder(
        *("grade", "toy", "class", "--out", tmp_path),
        cwd=root,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (sizes[-1] - 1,) * 2),
    )
    assert stopped.returncode == 2
    assert "File too large" in stopped.stderr and "Traceback" not in stopped.stderr
    assert not list(tmp_path.rglob("*.part"))
    assert_resumes(root, tmp_path)


@pytest.mark.parametrize("generation", ["judge", "fork server", "worker"])
def test_a_dead_process_is_replaced_and_its_student_graded_again(root, tmp_path, generation):
    run = start(root, tmp_path)
    wait_until(lambda: done(tmp_path) >= 2)
    victims = []
    while not victims:  # there is a moment between two students when no worker exists
        assert run.poll() is None
        victims = [run]
        for _ in range(["judge", "fork server", "worker"].index(generation) + 1):
            victims = [child for parent in victims for child in parent.children()]
    for victim in victims:
        try:
            victim.kill()
        except psutil.NoSuchProcess:
            continue
    run.communicate()

    assert run.returncode == 0
    assert contents(tmp_path) == contents(root / "calm")


def test_a_second_run_on_one_folder_is_turned_away(root, tmp_path):
    first = start(root, tmp_path)
    wait_until(lambda: done(tmp_path) >= 1)
    first.suspend()
    second = autograder("grade", "toy", "class", "--out", tmp_path, cwd=root)
    first.resume()
    first.communicate()

    assert second.returncode == 2 and "Another run is using" in second.stderr
    assert contents(tmp_path) == contents(root / "calm")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_unpacked_class_is_removed_at_the_latest_by_the_next_run(root, tmp_path, how):
    archive = shutil.make_archive(tmp_path / "class", "zip", root / "class")
    grade = command("grade", "toy", archive, "--out", tmp_path / "out")
    (temporary := tmp_path / "tmp").mkdir()
    options = {"cwd": root, "env": os.environ | {"TMPDIR": str(temporary)}}
    run = psutil.Popen(grade, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    wait_until(lambda: done(tmp_path / "out") >= 1)
    family = run.children(recursive=True)
    assert list(temporary.rglob("s00.py"))
    run.send_signal(how)
    run.wait()
    wait_until(lambda: all_ended(family), seconds=30)
    if how == signal.SIGKILL:
        subprocess.run(grade, check=True, capture_output=True, **options)
    assert list(temporary.iterdir()) == []


IN_A_FINALISER = """
import signal, sys, time
from autograder import cli

class Dropped:
    def __del__(self):
        signal.raise_signal(int(sys.argv[1]))

def app(prog_name):
    Dropped()
    time.sleep(20)

signal.signal(signal.SIGINT, signal.default_int_handler)
cli.build_app = lambda arguments: app
cli.main()
"""


@pytest.mark.parametrize(("how", "code"), [(signal.SIGTERM, 143), (signal.SIGINT, -2)])
def test_a_signal_during_a_finaliser_still_stops_a_command(how, code):
    ended = subprocess.run([sys.executable, "-c", IN_A_FINALISER, str(+how)], capture_output=True)
    assert ended.returncode == code and b"Exception ignored" not in ended.stderr


@pytest.mark.parametrize("options", [[], ["--unconfined"]])
def test_a_run_leaves_nothing_in_the_temporary_folder(tmp_path, options):
    root = make_class(tmp_path / "course", 1, pause=0)
    edit(root / "exercises/powers/exercise.yaml", "library:", "provides: [table.txt]\nlibrary:")
    (root / "exercises/powers/table.txt").write_text("1 3 9")
    # A judge that is stopped leaves what it had open, as this suite does.
    with (root / "solutions/powers/test_hidden.py").open("a") as suite:
        suite.write("\n__import__('tempfile').mkdtemp()\n")
    (temporary := tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    subprocess.run(
        command("grade", "toy", "class", *options), cwd=root, env=environment, check=True
    )
    assert list(temporary.iterdir()) == []
