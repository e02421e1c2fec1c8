"""A right caller keeps its mark however it reaches a helper, be that helper right or wrong."""

import subprocess
import sys
import textwrap

import pytest

from tests.shapes.kit import course, marker, scores

REFERENCE = """
    def double(x):
        ### BEGIN SOLUTION
        return 2 * x
        ### END SOLUTION

    def double_all(items):
        ### BEGIN SOLUTION
        return [double(item) for item in items]
        ### END SOLUTION
"""
HIDDEN = '''
    def test_double(student, rng):
        """Doubles."""
        x = rng.normal()
        assert_matches(student.double(x), 2 * x)

    def test_double_all(student, rng):
        """Doubles each."""
        items = rng.normal(size=40).tolist()
        assert_matches(student.double_all(items), [2 * item for item in items])
'''
BESIDE = """
import copy, functools, inspect, multiprocessing, pickle, sys
from concurrent import futures

class Layer:
    def __init__(self):
        self.activation = double

def spoil(state, x):
    state["calls"] += 1
    return double(x) * state["calls"]

def set_gain(value):
    global GAIN
    GAIN = value

def gained(x):
    return GAIN * double(x)
"""
POOL = "with multiprocessing.Pool(2) as pool:\n    return "
EXECUTOR = "with futures.ProcessPoolExecutor(max_workers=2) as pool:\n    return "
WAYS = {
    "a deep copy": "return [*map(copy.deepcopy(Layer()).activation, items)]",
    "a pickle": "return [*map(pickle.loads(pickle.dumps(Layer())).activation, items)]",
    "a cache": "return [*map(functools.lru_cache(double), items)]",
    "its names": "assert double.__qualname__ == 'double'\nreturn [*map(double, items)]",
    "its type": "assert inspect.isfunction(double)\nreturn [*map(double, items)]",
    "its docstring": "assert double.__doc__ is None\nreturn [*map(double, items)]",
    "its source": "assert 'return' in inspect.getsource(double)\nreturn [*map(double, items)]",
    "a lock": "with multiprocessing.Lock(), multiprocessing.RLock():\n"
    "    return [*map(double, items)]",
    "its signature": "(name,) = inspect.signature(double).parameters\n"
    "return [double(**{name: x}) for x in items]",
    "threads": "sys.setswitchinterval(1e-6)\nwith futures.ThreadPoolExecutor(4) as pool:\n"
    "    found = [*pool.map(double, items * 20)]\n"
    "assert found == found[:40] * 20\nreturn found[:40]",
    "a process pool": POOL + "pool.map(double, items)",
    "a lazy map": POOL + "[*pool.imap(func=double, iterable=items, chunksize=3)]",
    "jobs": POOL + "[job.get() for job in [pool.apply_async(double, (x,)) for x in items]]",
    "own arguments": "state = {'calls': 0}\n"
    + POOL
    + "pool.starmap(spoil, [(state, x) for x in items], chunksize=1)",
    "an initializer": "with multiprocessing.get_context('fork').Pool(2, set_gain, (1,)) as pool:\n"
    "    return pool.map(gained, items)",
    "an executor": EXECUTOR + "[*pool.map(double, items, chunksize=3)]",
    "an executor's own arguments": "state = {'calls': 0}\n"
    + EXECUTOR
    + "[pool.submit(spoil, state, x=x).result() for x in items]",
}


def work(way, gain):
    helper = f"def double(x):\n    return {gain} * x\n"
    return helper + BESIDE + "def double_all(items):\n" + textwrap.indent(way, "    ")


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml = "functions: {double: {points: 1}, double_all: {points: 2}}"
    with marker(course(tmp_path_factory.mktemp("ways"), yaml, REFERENCE, HIDDEN)) as mark:
        yield mark


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_right_caller_passes(mark, way):
    assert scores(mark(work(way, 2))) == {"double": 1, "double_all": 2}
    assert scores(mark(work(way, 3))) == {"double": 0, "double_all": 2}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_plain_python_agrees_that_the_caller_is_right(way, tmp_path):
    check = "\nassert double_all([*range(40)]) == [*range(0, 80, 2)]"
    (tmp_path / "work.py").write_text(work(way, 2) + check)
    subprocess.run([sys.executable, tmp_path / "work.py"], check=True)


NET = """
import copy, io, torch

def double(x):
    return 3 * x

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.activation = double

    def forward(self, x):
        return self.activation(x)

def double_all(items):
    torch.save(copy.deepcopy(Net()), best := io.BytesIO())
    best.seek(0)
    with torch.multiprocessing.Pool(2) as pool:
        return pool.map(torch.load(best, weights_only=False), items)
"""


def test_a_torch_model_that_holds_a_wrong_helper_can_be_copied_and_saved(tmp_path):
    yaml = "library: torch\nfunctions: {double: {points: 1}, double_all: {points: 2}}"
    with marker(course(tmp_path, yaml, REFERENCE, HIDDEN)) as mark:
        assert scores(mark(NET)) == {"double": 0, "double_all": 2}


def test_a_slip_costs_the_same_in_a_pool(tmp_path):
    yaml = "functions: {double: {points: 1}, double_all: {points: 2}}"
    task = "\ndef task(x):\n    return -2 * x\n"
    with marker(course(tmp_path, yaml, REFERENCE, HIDDEN, slip_cost=25)) as mark:
        for way in ("return [*map(task, items)]", POOL + "pool.map(task, items)"):
            assert scores(mark(work(way, 2) + task)) == {"double": 1, "double_all": 1.5}


@pytest.mark.parametrize("pool", [POOL, EXECUTOR], ids=["pool", "executor"])
def test_a_task_that_no_process_could_be_sent_earns_nothing(mark, pool):
    source = work(pool + "[*pool.map(lambda x: double(x), items)]", 2)
    assert scores(mark(source)) == {"double": 1, "double_all": 0}


@pytest.mark.parametrize("name", ["ex (1).py", "ex.v2.py", "hw1.final/ex.py"])
@pytest.mark.parametrize("way", ["a pickle", "own arguments"])
def test_a_files_name_does_not_stop_a_pickle(mark, name, way):
    for gain in (2, 3):
        assert mark({name: work(WAYS[way], gain)})["double_all"].score == 2


def test_a_caller_that_goes_round_its_helper_s_cache_is_helped(mark):
    source = "import functools\n@functools.cache\n" + work(
        "return [*map(double.__wrapped__, items)]", 3
    )
    assert scores(mark(source)) == {"double": 0, "double_all": 2}
