"""A synthetic class for the toy course, and ways to look at a run's folder."""

import json
import time

import psutil

from tests.toy import answers, body, make_course, write_files

VARIANTS = [
    {},
    {"spread": body("spread", "return x.var(0, ddof=1)")},
    {"centre": body("centre", "return x - x.mean()")},
    {"count": body("count", "return 3.0**n")},
    {"affine": body("affine", "return x @ gain")},
    {"quiz": "pick = 'a'"},
]


def make_class(root, size, pause=0.0):
    """`pause` slows each student down, so that a run can be caught in the middle."""
    make_course(root)
    slow = f"import time\ntime.sleep({pause})\nreturn x * gain, x + gain"
    for number in range(size):
        changes = {"affine": body("affine", slow)} | VARIANTS[number % len(VARIANTS)]
        write_files(root, {f"class/s{number:02}.py": answers(**changes)})
    return root


def contents(folder):
    """Every file that a run leaves, but for the one that names its folders."""
    files = (path for path in folder.rglob("*") if path.is_file())
    skipped = ("run.json", ".lock")
    return {str(p.relative_to(folder)): p.read_bytes() for p in files if p.name not in skipped}


def record(folder, student):
    return json.loads((folder / "students" / student / "result.json").read_text())


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def done(folder):
    return len(list(folder.glob("students/*/result.json")))


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))
