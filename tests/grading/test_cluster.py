"""A real Dask cluster on loopback: a scheduler and workers, each a process of its own."""

import json
import subprocess
import sys

import psutil
import pytest

from tests.grading.classes import all_ended, contents, done, make_class, record, wait_until
from tests.toy import answers, autograder, body, command, write_files

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    contact = ("--scheduler-file", home / "scheduler.json")

    def dask(*arguments):
        return psutil.Popen([sys.executable, "-m", "dask", *arguments], cwd=home, **QUIET)

    scheduler = dask("scheduler", *LOOPBACK, "--port", "0", *contact)
    options = ("--no-nanny", "--nthreads", "1", "--local-directory", home)
    workers = [dask("worker", *LOOPBACK, *contact, *options) for _ in range(2)]
    try:
        wait_until(lambda: contact[1].exists() and contact[1].read_text().endswith("}"))
        address = json.loads(contact[1].read_text())["address"]
        import distributed

        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, home
    finally:
        for process in (*workers, scheduler):
            if process.poll() is None:
                process.kill()
            process.wait()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_class(tmp_path_factory.mktemp("course"), 12, pause=0.04)
    assert autograder("grade", "toy", "class", "--out", "local", cwd=root).returncode == 0
    return root


def on_cluster(address, folder, out):
    return "grade", "toy", folder, "--out", out, "--scheduler", address


def test_a_cluster_gives_the_marks_of_one_machine_and_keeps_no_suite(root, cluster, tmp_path):
    address, workers, home = cluster
    graded = autograder(*on_cluster(address, "class", tmp_path), cwd=root)
    assert graded.returncode == 0, graded.stderr
    assert contents(tmp_path) == contents(root / "local")
    assert not list(home.rglob("test_hidden.py"))
    assert not [child for worker in workers for child in worker.children()]


def test_student_code_cannot_read_the_suites_sent_to_a_worker(root, cluster, tmp_path):
    address, _, home = cluster
    peek = body("count", f"import os\nos.listdir({str(home)!r})\nreturn 3**n")
    write_files(tmp_path, {"class/peeks.py": answers(count=peek)})
    autograder(*on_cluster(address, tmp_path / "class", tmp_path / "out"), cwd=root)
    assert record(tmp_path / "out", "peeks")["exercises"][1]["parts"][0]["cause"] == "refused"


def test_a_worker_killed_in_the_middle_changes_nothing(root, cluster, tmp_path):
    address, workers, _ = cluster
    run = subprocess.Popen(command(*on_cluster(address, "class", tmp_path)), cwd=root, **QUIET)
    wait_until(lambda: done(tmp_path) >= 2 and workers[0].children())
    family = workers[0].children(recursive=True)
    workers[0].kill()
    assert done(tmp_path) < 12

    assert run.wait() == 0
    assert contents(tmp_path) == contents(root / "local")
    wait_until(lambda: all_ended(family), seconds=30)
