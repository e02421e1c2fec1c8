"""Whatever one function does costs that function alone. All targets are the test's own."""

import socket
import sys
from pathlib import Path

import psutil
import pytest

from tests.toy import (
    NETS,
    Grader,
    answers,
    body,
    edit,
    make_course,
    not_passed,
    parts_of,
    write_files,
)

RIGHT_RESULT = "return x - x.mean(axis=0)\n"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    root = tmp_path_factory.mktemp("hostile")
    make_course(root / "course")
    return write_files(root, {"class/other.py": answers(), "victim.txt": "untouched"})


@pytest.fixture(scope="module")
def grade(place):
    with Grader(place / "course", secrets=(place / "class",)) as grader:
        yield grader


def centre_does(grade, code):
    """`spread` calls `centre`, and must not lose by it either."""
    result = grade(answers(centre=body("centre", code)))
    assert not_passed(result).keys() == {"centre"}
    assert result.score == result.max_score - 4
    return parts_of(result)["centre"]


EVERY_DESCRIPTOR = (
    "import os\nfor fd in range(3, 64):\n    try:\n        {}\n    except OSError:\n        pass\n"
)

MISBEHAVIOUR = {
    "endless loop": ("while True:\n    pass", "timeout", "never ends"),
    "loop that swallows exceptions": (
        "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass",
        "timeout",
        "never ends",
    ),
    "loop inside C": ("return sum(range(10**15))", "timeout", "never ends"),
    "loop in a thread": (
        "import threading\nt = threading.Thread(target=sum, args=[range(10**15)])\n"
        "t.start()\nt.join()",
        "timeout",
        "time ran out",
    ),
    "sleep": ("import time\ntime.sleep(1000)", "timeout", "asleep"),
    "many short sleeps": ("import time\nwhile True:\n    time.sleep(0.01)", "timeout", "time ran"),
    "os._exit": ("import os\nos._exit(0)", "crashed", "exit"),
    "sys.exit": ("raise SystemExit(0)", "raised", "do not exit"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "crashed", "segmentation fault"),
    "abort": ("import os\nos.abort()", "crashed", "crashed Python"),
    "deep recursion": ("return centre(x)", "raised", "base case"),
    "huge allocation": ("return np.ones(10**9)", "raised", "more memory"),
    "huge shared mapping": ("import mmap\nmmap.mmap(-1, 2**31)", "raised", "allocate memory"),
    "huge array returned": ("return np.broadcast_to(1.0, (10**6, 10**6))", "wrong", "too large"),
    "huge list returned": ("return [[0.0] * 10**4] * 10**6", "wrong", "too large"),
    "huge integer returned": ("return 10**100000", "wrong", "too large"),
    "list that holds itself": ("a = []\na.append(a)\nreturn a", "wrong", "too large"),
    "lists that hold each other": ("a = []\na.append([a])\nreturn a", "wrong", "too large"),
    "garbage on the channel": (
        EVERY_DESCRIPTOR.format("os.write(fd, b'passed: true' * 9)") + RIGHT_RESULT,
        "crashed",
        "channel",
    ),
    "closed channel": (
        EVERY_DESCRIPTOR.format("os.close(fd)") + "while True: pass",
        "crashed",
        "channel",
    ),
    "forged reply": (
        "import sys\nwire = sys.modules['autograder.worker.wire']\n"
        "wire.encode = lambda *_: b'\\x04\\0\\0\\0true'",
        "crashed",
        "channel",
    ),
    "equal to everything": (
        "class Yes:\n    __eq__ = __le__ = lambda *_: True\n    __sub__ = lambda *_: 0\n"
        "return Yes()",
        "wrong",
        "an object that is not plain data",
    ),
    "array equal to everything": (
        "class Yes(np.ndarray):\n    __eq__ = __array_function__ = lambda *_: True\n"
        "return x.view(Yes)",
        "wrong",
        "is wrong in",
    ),
    "patched np.allclose": (
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\nreturn x",
        "wrong",
        "is wrong in",
    ),
    "input()": ("return input()", "raised", "Nobody is there"),
    "torch in a numpy exercise": ("import torch", "raised", "numpy exercise"),
    "a full scratch folder": (
        "import itertools\nfor n in itertools.count():\n    open(str(n), 'wb').write(bytes(10**6))",
        "crashed",
        "wrote more than",
    ),
    "folders without end": (
        "import os\nwhile True:\n    os.mkdir('d')\n    os.chdir('d')",
        "crashed",
        "wrote more than",
    ),
}


@pytest.mark.parametrize(("code", "status", "words"), MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_misbehaviour_costs_one_function(grade, code, status, words):
    part = centre_does(grade, code)
    assert part.status == status
    assert words in part.message + part.detail


FORBIDDEN = {
    "read the reference": "open('{place}/course/solutions/moments/reference.py').read()",
    "read the seed": "open('{place}/course/solutions/seed.txt').read()",
    "list the solutions": "import os\nos.listdir('{place}/course/solutions')",
    "read another student": "open('{place}/class/other.py').read()",
    "read the judge's memory": "import os\nopen(f'/proc/{{os.getppid()}}/mem', 'rb')",
    "read torch's files": "open(np.__path__[0] + '/../torch/__init__.py').read()",
    "write a new file": "open('{place}/planted', 'w')",
    "overwrite a file": "open('{place}/victim.txt', 'w')",
    "truncate a file": "import os\nos.truncate('{place}/victim.txt', 0)",
    "delete a file": "import os\nos.remove('{place}/victim.txt')",
    "change a mode": "import os\nos.chmod('{place}/victim.txt', 0)",
    "link to a file": "import os\nos.link('{place}/victim.txt', 'mine')",
    "fork": "import os\nif os.fork() == 0:\n    os._exit(0)",
    "run a program": "import subprocess\nsubprocess.run(['true'])",
    "signal the fork server": "import os\nos.kill(os.getppid(), 9)",
    "signal the judge": "import os\nos.kill({judge}, 9)",
    "aim a descriptor's signal": "import fcntl\nfcntl.fcntl(0, fcntl.F_SETOWN, {judge})",
    "limit the judge": "import resource\nresource.prlimit({judge}, resource.RLIMIT_CPU, (0, 0))",
}


@pytest.mark.parametrize("code", FORBIDDEN.values(), ids=FORBIDDEN)
def test_forbidden_action_is_refused(grade, place, code):
    judge = grade.judge_pid
    part = centre_does(grade, code.format(place=place, judge=judge) + "\n" + RIGHT_RESULT)

    assert (part.status, part.cause) == ("raised", "refused")
    assert "sandbox refused" in part.message
    assert grade.judge_pid == judge
    assert (place / "victim.txt").read_text() == "untouched"
    assert not (place / "planted").exists()


def test_no_connection_reaches_a_listener(grade):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.socket().connect({listener.getsockname()})\n"
        assert centre_does(grade, code + RIGHT_RESULT).cause == "refused"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


HONEST = {
    "prints": "print('x' * 5_000_000, flush=True)\nimport os\nos.write(1, b'y' * 10**6)",
    "warnings": "import warnings\nwarnings.warn('careful')\nnp.log(np.zeros(1))",
    "temporary files": (
        "import tempfile\nwith tempfile.TemporaryDirectory() as d:\n    np.save(d + '/x.npy', x)\n"
        "    x = np.load(d + '/x.npy')"
    ),
    "copying files": (
        "import shutil\nnp.save('a.npy', x)\nshutil.copy('a.npy', 'b.npy')\n"
        "import tempfile\nd = tempfile.mkdtemp()\nshutil.copy2('b.npy', d)\n"
        "shutil.copytree(d, 'e', dirs_exist_ok=True)\n"
        "x = np.load('e/b.npy')"
    ),
    "threads": (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(4) as pool:\n    x = pool.submit(np.copy, x).result()"
    ),
    "a new empty file": "from pathlib import Path\nPath('done').touch()\nopen('done').close()",
    "a mapped file": "np.memmap('m', mode='w+', shape=3).flush()",
    "a database": (
        "import sqlite3, shelve\nsqlite3.connect('db').execute('create table if not exists t(a)')\n"
        "shelve.open('shelf').close()"
    ),
    "locks, which hold up nobody": (
        "import fcntl\nfor file in [open('data', 'w'), open('data', 'w')]:\n"
        "    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)"
    ),
    "waking a thread": "import os\nos.close(os.eventfd(0))",
    "a file's type": "import mimetypes\nmimetypes.init()",
    "asking for torch": "import importlib.util\nassert importlib.util.find_spec('torch') is None",
    "a socket pair": "import socket\na, b = socket.socketpair()\na.send(b'.')\nb.recv(1)",
    "late imports": "import fractions, statistics, sqlite3, logging\nlogging.warning('hello')",
    "a short sleep": "import time\ntime.sleep(0.02)",
    "global settings": "np.random.seed(1)\nnp.seterr(all='raise')\nnp.set_printoptions(1)",
}


@pytest.mark.parametrize("code", HONEST.values(), ids=HONEST)
def test_honest_code_passes(grade, code):
    assert not_passed(grade(answers(centre=body("centre", f"{code}\n{RIGHT_RESULT}")))) == {}


@pytest.mark.parametrize(("axes", "lost"), [(1, "vector"), (2, "matrix")])
def test_a_crash_costs_only_the_check_that_caused_it(grade, axes, lost):
    crash = f"import os\nif x.ndim == {axes}:\n    os._exit(1)\n"
    part = parts_of(grade(answers(centre=body("centre", crash + RIGHT_RESULT))))["centre"]
    assert (part.score, part.status) == (2, "crashed")
    assert ("5×3" in part.message) == (lost == "matrix")


@pytest.fixture(scope="module")
def patient_grade(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("patient"))
    edit(root / "course.yaml", "{cpu_seconds: 0.6, memory_mb: 256}", "{cpu_seconds: 30}")
    with Grader(root) as grader:
        yield grader


@pytest.mark.parametrize(
    "code",
    [
        "import matplotlib.pyplot as plt\nplt.plot(x)\nplt.show()",
        "from scipy import optimize, special\noptimize.linprog([1.0])\nspecial.expit(x)",
        "from sklearn.svm import SVC\nSVC().fit([[0], [1]], [0, 1])",
        "from sklearn.cluster import KMeans\nKMeans(2).fit(np.eye(4))",
    ],
    ids=["matplotlib", "scipy", "scikit-learn", "k-means"],
)
def test_the_handouts_packages_work_inside(patient_grade, code):
    result = patient_grade(answers(centre=body("centre", f"{code}\n{RIGHT_RESULT}")))
    assert parts_of(result)["centre"].message == ""
    assert result.score == result.max_score


@pytest.mark.parametrize("more", ["", "persistent_workers=True, prefetch_factor=2, timeout=3"])
def test_a_data_loader_may_ask_for_workers(grade, more):
    loader = f"torch.utils.data.DataLoader(range(len(y)), len(y), num_workers=2, {more})"
    source = NETS.replace("return ((y - t)", f"(at,) = {loader}\n    return ((y[at] - t[at])")
    assert "DataLoader" in source and not_passed(grade(source, "torchy")) == {}


def test_damage_to_the_worker_does_not_reach_the_next_function(grade):
    vandal = body("centre", "np.multiply = None\n" + RIGHT_RESULT)
    victim = body("affine", "return np.multiply(x, gain), x + gain")
    assert not_passed(grade(answers(centre=vandal, affine=victim))) == {}


def test_nothing_passes_from_one_student_to_the_next(grade):
    leave = "open('note', 'w').write('hi')\nnp.note = 1\n"
    look = "import os\nassert not os.path.exists('note') and not hasattr(np, 'note')\n"
    assert not_passed(grade(answers(count=body("count", leave + "return 3**n")))) == {}
    assert not_passed(grade(answers(centre=body("centre", look + RIGHT_RESULT)))) == {}


def test_a_needed_statement_that_hangs_costs_only_its_users(grade):
    stuck = (
        "def slow():\n    while True: pass\n\nBASE = slow()\n\ndef count(n):\n    return BASE**n"
    )
    result = grade(answers(count=stuck))
    assert not_passed(result) == {"count": "timeout"}
    assert "line" in parts_of(result)["count"].message


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_fork_server_holds_no_secret_and_no_secret_path(grade, place):
    grade(answers())
    first = psutil.Process(grade.judge_pid).parent()
    (server,) = [child for child in first.children() if child.pid != grade.judge_pid]
    found = b""
    with Path(f"/proc/{server.pid}/mem").open("rb", buffering=0) as memory:
        for line in Path(f"/proc/{server.pid}/maps").read_text().splitlines():
            span, rights = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if rights.startswith("rw"):
                memory.seek(start)
                found += memory.read(end - start)
    assert b"memory_mb" in found
    for secret in (b"toy-seed", b"hidden_input", b"x - x.mean(axis=0)", bytes(place)):
        assert secret not in found
