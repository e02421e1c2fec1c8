"""Code that starts processes gets the mark that it would get where it can."""

import subprocess
import sys
from textwrap import dedent, indent

import pytest

from tests.shapes.kit import course, marker

REFERENCE = "def total(xs):\n    ### BEGIN SOLUTION\n    return sum(xs)\n    ### END SOLUTION"
CHECK = "def test_total(student):\n    assert_matches(student.total([3, 5, 11]), 19)"
HEAD = """
import multiprocessing as mp

def run(target, xs, *args, context=mp):
    started = [context.Process(target=target, args=(x, *args)) for x in xs]
    for process in started:
        process.start()
    for process in started:
        process.join()
    return [process.exitcode for process in started]

def store(x, found):
    found.append(x)
"""
RIGHT = {
    "a queue": """
        run(lambda x, q: q.put(x), xs, q := mp.Queue())
        return sum(q.get() for _ in xs)
    """,
    "own copies": """
        q = (context := mp.get_context("fork")).Queue()
        run(lambda x, own: (own.append(x), q.put(own)), xs, [], context=context)
        return sum(sum(q.get(timeout=2)) for _ in xs)
    """,
    "a manager": """
        def add(x, found, lock):
            with lock:
                found["sum"] = found.get("sum", 0) + x
        with mp.Manager() as manager:
            run(add, xs, found := manager.dict(), manager.Lock())
            return found["sum"]
    """,
    "a manager and a pool": """
        with mp.Manager() as manager, mp.Pool(2) as pool:
            found = manager.list()
            pool.starmap(store, [(x, found) for x in xs])
            return sum(found)
    """,
    "a subclass that is terminated": """
        class Adder(mp.Process):
            def run(self):
                ready.wait()
                while True:
                    results.put(tasks.get())
                    tasks.task_done()
        tasks, results, ready = mp.JoinableQueue(1), mp.Queue(), mp.Event()
        (adder := Adder(daemon=True)).start()
        ready.set()
        for x in xs:
            tasks.put(x)
        tasks.join()
        found = sum(results.get() for _ in xs)
        adder.terminate()
        adder.join()
        return found * (not adder.is_alive())
    """,
    "a pipe that each side closes": """
        def send(x, end):
            go.wait()
            end.send(x)
            end.close()
        go, (ours, theirs) = mp.Event(), mp.Pipe(duplex=False)
        for x in xs:
            mp.Process(target=send, args=(x, theirs)).start()
        theirs.close()
        go.set()
        return sum(ours.recv() for _ in xs)
    """,
    "exit codes": """
        import sys
        return sum(run(sys.exit, xs)) * run(lambda x: 1 / x, [0])[0] + run(abs, [0])[0]
    """,
}
WRONG = {"a list that is not shared": "run(store, xs, found := [])\nreturn sum(found)"}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(tmp_path_factory.mktemp("c"), "functions: {total: {points: 1}}", REFERENCE, CHECK)
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize("name", RIGHT | WRONG)
def test_the_mark_is_that_of_real_processes(mark, name):
    source = f"{HEAD}\ndef total(xs):\n" + indent(dedent((RIGHT | WRONG)[name]), "    ")
    script = f"{source}\nprint(total([3, 5, 11]))"
    real = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert (real.stdout == "19\n") == (name in RIGHT) == mark(source)["total"].score
