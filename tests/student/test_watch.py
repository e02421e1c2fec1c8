import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import psutil
import pytest

from autograder.sandbox.plain import PlainSandbox
from tests.handout.filled import filled_file
from tests.handout.kit import DIAGNOSIS, HALVE, HARD_THRESHOLD, environment, released


@contextmanager
def watching(folder):
    """Gives the process, and a function that waits for the next screen."""
    command = [sys.executable, "-m", "autograder", "check", "--watch"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env=environment(), **options) as process:

        def screen():
            lines = []
            for line in process.stdout:
                lines.append(line)
                if "Watching" in line:
                    return "".join(lines)
            pytest.fail("".join(lines))

        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            yield process, screen
        finally:
            watchdog.cancel()
            process.kill()


def save(path, text):
    """In one step, so that each save gives exactly one screen."""
    path.with_name(".saving").write_text(text)
    path.with_name(".saving").replace(path)


def children_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def test_each_save_is_checked_and_only_what_changed(course, handout, tmp_path):
    calls, l1 = tmp_path / "calls.txt", handout / "l1.py"
    counting = (
        f"def double(x):\n    print(file=open({str(calls)!r}, 'a'), flush=True)\n    return 2 * x"
    )
    double = filled_file(
        (handout / "double.py").read_text(), course.exercise("double"), {"double": counting}
    )
    (handout / "double.py").write_text(double)
    starter = l1.read_text()
    with watching(handout) as (process, screen):
        assert "2 of 5 functions" in screen()
        before, workers = calls.read_text(), children_of(process)
        save(l1, filled_file(starter, course.exercise("l1"), {"soft_threshold": HARD_THRESHOLD}))
        assert DIAGNOSIS in screen()
        save(l1, starter.replace("def l1_penalty(", "def l1_penalty(("))
        assert "SyntaxError" in screen()
        save(l1, filled_file(starter, course.exercise("l1")))
        assert "5 of 5 functions" in screen()
        assert calls.read_text() == before != ""
        assert children_of(process) == workers != []
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stdout.read()) == (0, "")
        assert not any(worker.is_running() for worker in workers)


def test_a_torch_worker_is_kept_between_saves(course, tmp_path):
    path = released(course, tmp_path, "tensors") / "halving.py"
    halve = "import torch\n\ndef halve(x):\n    {}\n    return torch.div(x, {})\n"
    with watching(tmp_path) as (process, screen):
        assert "· halve" in screen()
        workers = children_of(process)
        save(path, halve.format("torch.optim.SGD([x.clone()], lr=1)", 3))
        assert "✗ halve" in screen()
        save(path, HALVE)
        assert "✓ halve" in screen()
        assert children_of(process) == workers != []


def test_a_slip_that_alters_a_library_does_not_outlive_its_repair(handout):
    path = handout / "double.py"
    path.write_text("import numpy as np\n\ndef double(x):\n    np.multiply = 2 * x\n")
    with watching(handout) as (_, screen):
        assert "✗ double" in screen()
        save(path, "import numpy as np\n\ndef double(x):\n    return np.multiply(2, x)\n")
        assert "✓ double" in screen()


def test_an_endless_loop_ends_with_a_killed_check(handout, tmp_path):
    signal_file = tmp_path / "looping"
    loop = f"def double(x):\n    open({str(signal_file)!r}, 'w')\n    while True:\n        pass\n"
    with watching(handout) as (process, screen):
        screen()
        workers = children_of(process)
        save(handout / "double.py", loop)
        while not signal_file.exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    deadline = time.monotonic() + 60
    while any(map(is_working, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    left = list(filter(is_working, workers))
    for worker in left:
        worker.kill()
    assert workers and not left


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_grading_without_a_sandbox_still_gives_each_student_a_new_worker():
    with closing(PlainSandbox()) as sandbox:
        (first := sandbox.spawn("numpy", 512)).close()
        (second := sandbox.spawn("numpy", 512)).close()
    assert first.pid != second.pid and not psutil.pid_exists(first.pid)
