import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import venv
from pathlib import Path

import psutil
import pytest

from autograder.sandbox import landlock
from autograder.sandbox.budget import Budget
from autograder.worker import protocol
from tests.gradescope.container import python_for_nobody
from tests.grading.classes import record
from tests.toy import REPOSITORY, Grader, answers, command, make_course, write_files

NOBODY = 65534

# Stands in for a kernel without Landlock: the command and all its children get ENOSYS.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.{answer}), {call})
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def grade_under(filter_, tmp_path, *options):
    make_course(tmp_path)
    write_files(tmp_path, {"class/s.py": answers()})
    grade = command("grade", "toy", "class", "--out", "out", *options)
    return subprocess.run(
        [sys.executable, "-c", filter_, *grade], cwd=tmp_path, capture_output=True, text=True
    )


def test_without_a_sandbox_grade_stops_and_names_the_ways_out(tmp_path):
    no_seccomp = WITHOUT_LANDLOCK.format(
        answer="EINVAL", call="'prctl', pyseccomp.Arg(0, pyseccomp.EQ, 22)"
    )
    stopped = grade_under(no_seccomp, tmp_path)
    assert stopped.returncode == 2
    assert "seccomp" in stopped.stderr and "--unconfined" in stopped.stderr
    assert not (tmp_path / "out" / "students").exists()

    assert grade_under(no_seccomp, tmp_path, "--unconfined").returncode == 0
    record = (tmp_path / "out/students/s/result.json").read_text()
    assert '"confinement": "unconfined"' in record and '"score": 15.0' in record


def test_root_without_landlock_runs_code_as_another_user():
    no_landlock = WITHOUT_LANDLOCK.format(answer="ENOSYS", call=444)
    grade = [sys.executable, "-c", no_landlock, python_for_nobody(), "-m", "autograder", "grade"]
    environment = {"PYTHONPATH": f"{REPOSITORY}:{sysconfig.get_path('purelib')}"}
    with tempfile.TemporaryDirectory() as name:
        home = make_course(Path(name))
        peek = f"def count(n):\n    open('{home}/solutions/seed.txt')\n    return 3**n"
        write_files(home, {"class/honest.py": answers(), "class/peeks.py": answers(count=peek)})
        options = {"cwd": home, "env": environment, "capture_output": True, "text": True}
        home.chmod(0o755)
        open_to_all = subprocess.run([*grade, "toy", "class"], **options)
        assert open_to_all.returncode == 2 and "chmod go-rwx" in open_to_all.stderr

        home.chmod(0o700)
        assert subprocess.run([*grade, "toy", "class"], **options).returncode == 0
        records = [record(home / "runs/toy", student) for student in ("honest", "peeks")]
    assert [(r["score"], r["confinement"]) for r in records] == [(15, "user"), (12, "user")]


def test_a_python_without_o_path_and_prlimit_is_confined_too(tmp_path):
    """Some builds from conda-forge lack both. Every process of the run starts without them."""
    venv.create(tmp_path / "env")
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "lacking.pth").write_text(
        "import os, resource, site; vars(os).pop('O_PATH', 0); vars(resource).pop('prlimit', 0); "
        f"site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    lacks = "import os\ndef count(n):\n    return 0 if hasattr(os, 'O_PATH') else 3**n"
    root = write_files(make_course(tmp_path / "course"), {"class/s.py": answers(count=lacks)})
    grade = [tmp_path / "env/bin/python", "-m", "autograder", "grade", "toy", "class"]
    subprocess.run(grade, cwd=root, check=True, capture_output=True)
    result = record(root / "runs/toy", "s")
    assert (result["score"], result["confinement"]) == (15, "landlock")


def new_workers_pid(judge):
    judge.kept_alive = judge.sandbox.spawn("numpy", 64)
    return judge.kept_alive.pid


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can read a worker's memory")
def test_a_workers_memory_holds_no_secret_path(tmp_path):
    root, results = make_course(tmp_path / "course-7c1e"), tmp_path / "results-7c1e"
    results.mkdir()
    with Grader(root, secrets=[results]) as grade:
        grade(answers())
        process = Path(f"/proc/{grade.in_judge(new_workers_pid)}")
        memory = bytearray()
        with (process / "mem").open("rb", buffering=0) as file:
            for line in (process / "maps").read_text().splitlines():
                span, mode = line.split()[:2]
                start, end = (int(address, 16) for address in span.split("-"))
                if mode.startswith("rw"):
                    file.seek(start)
                    memory += file.read(end - start)
    assert b"numpy" in memory
    assert b"results-7c1e" not in memory and b"course-7c1e" not in memory


def test_the_probe_notices_a_landlock_that_only_claims_success(tmp_path):
    stopped = grade_under(
        WITHOUT_LANDLOCK.replace("errno.{answer}", "0").format(call=446), tmp_path
    )
    assert stopped.returncode == 2
    assert "could read the course" in stopped.stderr


def test_a_secret_inside_a_readable_folder_is_carved_out(tmp_path):
    write_files(tmp_path, {"lib/a.py": "", "lib/deep/b.py": "", "lib/deep/course/key": ""})
    (tmp_path / "lib/shortcut").symlink_to(tmp_path / "lib/deep")
    pieces = landlock._without(tmp_path / "lib", [tmp_path / "lib/deep/course"])
    assert sorted(pieces) == [tmp_path / "lib/a.py", tmp_path / "lib/deep/b.py"]


def test_waiting_for_a_core_is_not_charged():
    """A process at the lowest priority, beside a busy one, stands for a busy machine."""
    spin = [sys.executable, "-c", "print(flush=True)\nwhile True: pass"]
    processes = [subprocess.Popen(spin, stdout=subprocess.PIPE) for _ in range(2)]
    try:
        for process in processes:
            process.stdout.readline()
            os.sched_setaffinity(process.pid, {min(os.sched_getaffinity(0))})
        starved = psutil.Process(processes[0].pid)
        starved.nice(19)
        budget, before = Budget(10), sum(starved.cpu_times()[:2])
        for _ in range(10):
            threading.Event().wait(0.05)
            budget.tick(starved.pid, still_silent=lambda: True)
        assert budget.asleep == 0
        assert budget.cpu <= sum(starved.cpu_times()[:2]) - before + 1e-9
    finally:
        for process in processes:
            process.send_signal(signal.SIGKILL)
            process.communicate()


def wait_for_a_slow_judge(judge):
    worker, budget = judge.sandbox.spawn("numpy", 64), Budget(1)
    for _ in range(200):
        budget.next_tick = 0  # as after a long pause of the judge's
        worker.exchange(protocol.PRINTED, budget)
    return budget.asleep


def test_a_worker_that_waits_for_a_slow_judge_is_not_charged(tmp_path):
    with Grader(make_course(tmp_path)) as grade:
        assert grade.in_judge(wait_for_a_slow_judge) == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test already runs as an ordinary user")
def test_an_ordinary_user_is_confined_too():
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "capture_output": True}
    with tempfile.TemporaryDirectory() as name:
        home = make_course(Path(name))
        shutil.copytree(REPOSITORY / "autograder", home / "engine" / "autograder")
        peek = f"def count(n):\n    open('{home}/solutions/seed.txt')\n    return 3**n"
        write_files(home, {"class/honest.py": answers(), "class/peeks.py": answers(count=peek)})
        os.chown(home, NOBODY, NOBODY)
        environment = {"PYTHONPATH": f"{home}/engine:{sysconfig.get_path('purelib')}"}
        for python in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
            trial = ["/usr/bin/env", python, "-c", "import numpy, pydantic"]
            if subprocess.run(trial, env=environment, cwd=home, **as_nobody).returncode == 0:
                break
        else:
            pytest.skip("no Python with these packages can be run by the user `nobody`")
        grade = [python, "-m", "autograder", "grade", "toy", "class", "--out", "out"]
        done = subprocess.run(grade, env=environment, cwd=home, **as_nobody)
        assert done.returncode == 0, done.stderr
        rows = (home / "out/grades.csv").read_text().splitlines()[1:]
        assert [float(row.split(",")[2]) for row in rows] == [15, 12]


@pytest.mark.parametrize("folder", ["site", "course/site"])
def test_a_package_on_pythonpath_can_be_imported_and_nothing_beside_it(tmp_path, folder):
    home, site = make_course(tmp_path / "course"), tmp_path / folder
    listed = "tripled/__init__.py,,\nalone.py,,\n../../bin/tool,,\n\n"
    files = {"tripled/__init__.py": "N = 3", "alone.py": "N = 3", "beside.py": "N = 3"}
    write_files(site, files | {"tripled-1.dist-info/RECORD": listed})
    for name in ("tripled", "alone", "beside"):
        own = f"def count(n):\n    import {name}\n    return {name}.N**n"
        write_files(home, {f"class/{name}.py": answers(count=own)})
    environment = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run(command("grade", "toy", "class", "-j", 1), cwd=home, env=environment, check=True)
    marks = [record(home / "runs/toy", name)["score"] for name in ("tripled", "alone", "beside")]
    assert marks == [15, 15, 12]
