"""Feeds the loader damaged and oversized input under a cap on memory and CPU time.

Run as `python -m tests.submission.fuzz FOLDER SEED ROUNDS`; with 0 rounds, the worst cases run.
"""

import ast
import random
import resource
import sys
from pathlib import Path

from autograder.submission.files import read_files
from autograder.worker.program import under_header
from tests.submission.forms import MODULES, SCRATCH, STYLES
from tests.submission.kit import RIGHT, assert_doubles, load, make_assignment, notebook, zipped

N = 3000
WORST = {
    "brackets": "x = " + "[" * 50_000,
    "sum": "x = " + "1+" * 50_000 + "1",
    "attributes": "x = a" + ".b" * 50_000,
    "calls": "x = a" + "()" * 900,
    "minus": "x = " + "-" * 50_000 + "1",
    "lambdas": "x = " + "lambda: " * 900 + "1",
    "elif": "if a: x = 1\n" + "elif a: x = 1\n" * 900,
    "integer": "x = " + "9" * 100_000,
    "power": "def f(): return 9**9**9**9\nfor i in range(9**9999999): pass",
    "errors": "def f(:\n" * N,
    "open brackets": "x = (\n" * N,
    "open quotes": "x = '''\ny = \"\"\"\n" * N,
    "decorators": "@a\n" * N + "1",
    "blank": " \n" * 50_000 + "%",
    "magic": "!a \\\n" * N + "(",
    "f-string": "x = f'" + "{a}" * 150_000 + "'",
    "keywords": "def g(): f(" + "".join(f"a{n}=1," for n in range(20_000)) + ")",
    "semicolons": "é = 1; " * N,
    "finally": "def f():\n"
    + "".join(f"{' ' * n}try: pass\n{' ' * n}finally:\n" for n in range(1, 19))
    + " " * 19
    + "pass",
    **{
        f"nested {opening}": "x = " + opening * 40 + "a b" + closing * 40
        for opening, closing in [
            ("(", ")"), ("[", "]"), ("{", "}"), ("f(", ")"), ("f(a=", ")"), ("{a:", "}"),
            ("(a, ", ")"), ("[a for a in ", "]"), ("(lambda: ", ")"), ("a[", "]"), ("f(*", ")"),
            ("(a if ", ")"), ("(a := ", ")"), ("print ", ""), ("{**", "}"), ("[*", "]"),
        ]
    },
}  # fmt: skip
USES_K = "def quadruple(x):\n    return 4 * x + 0 * K\n"
LONG = {
    "chain": "k0 = 0\n" + "".join(f"k{n + 1} = k{n}\n" for n in range(N)) + f"K = k{N}\n",
    "steps": "K = 0\n" + "K += 1\n" * N,
    "helpers": "".join(f"def f{n}(): return f{n + 1}\n" for n in range(N)) + "K = len([f0()])\n",
    "import list": "import " + ", ".join(f"m{n}" for n in range(N)) + "\nK = 0\n",
}
JUNK = [
    *"()[]{}'\"\\\n\t\0\x0c#%!?@:;=, é", '"""', "\n    ", "def ", "\nreturn ", "%%time\n", "double",
    "\nif K:\n ", "\ntry:\n ", "\nelse:\n ", "*", ".", "global K", "\ndel ", "\nfrom . import *\n",
]  # fmt: skip


def damaged(rng, text):
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(JUNK) + text[at + rng.choice([0, 0, 1, 5]) :]
    return text


def flipped(rng, data):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 5)):
        data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
    return bytes(data)


def check(files, assignment):
    work = load(files, assignment)
    for exercise in assignment.exercises:
        found = work.exercises[exercise.id]
        assert sorted([*found.readings, *found.unusable]) == sorted(exercise.points)
        for reading in (reading for own in found.readings.values() for reading in own):
            for statement in reading.program.statements:
                ast.parse(under_header(statement.source))
    repr(work).encode()
    return work


def fuzz(rng, folder, assignment):
    pool = [cell for cells in (STYLES | SCRATCH).values() for cell in cells]
    cells = [damaged(rng, rng.choice(pool)) for _ in range(rng.randrange(1, 12))]
    others = rng.choice(list(MODULES.values()))
    files = {
        n: damaged(rng, t) + "\n" + rng.choice(cells) for n, t in others.items() if t[:1] != b"{"
    }
    (folder / "a.zip").write_bytes(flipped(rng, zipped({"a/b.py": RIGHT, "c.zip": zipped(files)})))
    for case in (
        notebook(*cells),
        "\n".join(cells),
        files,
        flipped(rng, notebook(*cells)),
        read_files([folder / "a.zip"]).contents,
    ):
        try:
            check(case, assignment)
        except Exception as error:
            error.add_note(repr(case))
            raise


def main(folder, seed, rounds):
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    assignment = make_assignment(folder)
    rng = random.Random(seed)
    for _ in range(rounds):
        fuzz(rng, folder, assignment)
    if not rounds:
        for name, text in WORST.items():
            print(name, flush=True)
            assert_doubles(check(f"{RIGHT}{text}\n", assignment))
        for name, text in LONG.items():
            print(name, flush=True)
            assert_doubles(check(RIGHT + text + USES_K, assignment))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
