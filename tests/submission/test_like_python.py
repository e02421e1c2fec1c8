"""Some reading of a file gives what Python gives when it runs the file from top to bottom."""

import random
import sys
import textwrap

import pytest

from tests.submission.kit import call, load, notebook

NUMBERS, TABLES, FUNCTIONS = ("A", "B", "C"), ("T", "U"), ("f", "g")
OPENING = ["import math", "A = 1", "B = 2", "C = 3", "T = [4, 5]", "U = [6]"]
OPENING += [f"def {name}(x):\n    return x" for name in FUNCTIONS]
OPENING += ["class Box:\n    k = 7\n    def put(self, k):\n        self.k = k", "box = Box()"]

# n and m are numbers, t and u tables, h a function, e an expression and i a small integer.
SIMPLE = [
    "{n} = {i}",
    "{n} = {e}",
    "{n} += {e}",
    "{n}, {m} = {e}, {i}",
    "{n}: int = {e}",
    "print({n} := {e})",
    "{t} = [{e}, {i}]",
    "{t} = {u}",
    "{t} = [v + {n} for v in {u}]",
    "{t}[0] = {e}",
    "{t}.append({e})",
    "{t} += [{i}]",
    "{t}.__setitem__(0, {e})",
    "list.insert({t}, 0, {e})",
    "rows = [{t}, {u}]\nrows[1][0] += {i}",
    "for {n} in range({i}):\n    {m} += {n}",
    "for row in ({t}, {u}):\n    row[-1] += {i}",
    "while {n} < {i}:\n    {n} += 2",
    "def {h}(x):\n    return x + {p}",
    "def {h}(x, k={e}):\n    return x * k",
    "{h} = lambda x: x - {p}",
    "{h} = (lambda old: lambda x: old(x) + {i})({h})",
    "def fill(table):\n    table[0] = {e}\nfill({t})",
    "def grow():\n    {t}.append({e})\ngrow()",
    "def setup():\n    global {n}\n    {n} = {e}\nsetup()",
    "def setup():\n    global {t}\n    {t} = [{i}]\ndef start():\n    setup()\nstart()",
    "def keep(made):\n    {t}.append({i})\n    return made\n@keep\ndef unused():\n    return 0",
    "box.put({e})",
    "box = Box()",
    "Box.k = {e}",
    "setattr(box, 'k', {e})",
    "math.extra = {e}",
    "print({e})",
    "check('twice')",
]
BLOCKS = [
    "if {e} % 2:\n{body}",
    "if {e} % 2:\n    pass\nelse:\n{body}",
    "try:\n{body}\nexcept ImportError:\n    A = 0",
    "try:\n    import nowhere\nexcept ImportError:\n{body}",
    "with open(__import__('os').devnull):\n{body}",
    "if __name__ == '__main__':\n{body}",
]
PLAIN = ["{n}", "{t}[0]", "{t}[-1]", "len({t})", "box.k", "getattr(math, 'extra', 0)"]


def filled(rng, template, **more):
    names = {
        **dict(zip("nm", rng.sample(NUMBERS, 2), strict=True)),
        **dict(zip("tu", rng.sample(TABLES, 2), strict=True)),
        "h": rng.choice(FUNCTIONS),
        "i": rng.randrange(2, 9),
    }
    plain, other = (rng.choice(PLAIN).format(**names) for _ in range(2))
    calls = f"{rng.choice(FUNCTIONS)}({other})"
    expression = f"({plain} + {rng.choice([other, calls, names['i']])})"
    return template.format(**names, p=plain, e=expression, **more)


def generated(rng):
    def statement():
        simple = filled(rng, rng.choice(SIMPLE))
        if rng.random() < 0.8:
            return simple
        return filled(rng, rng.choice(BLOCKS), body=textwrap.indent(simple, "    "))

    cells = [statement() for _ in range(rng.randrange(3, 14))]
    answer = filled(rng, "def double(x):\n    return x, {e}, ") + filled(rng, "{e}")
    cells.insert(rng.randrange(len(cells) + 1), answer)
    return OPENING + cells + ["print(double(1))"] * rng.randrange(2)


def fresh_math():
    vars(sys.modules["math"]).pop("extra", None)


def by_python(cells, name):
    fresh_math()
    scope = {"__name__": name, "check": print}
    exec("\n".join(cells), scope)
    return scope["double"](21)


@pytest.mark.parametrize("seed", range(8))
def test_some_reading_gives_what_python_gives(seed, assignment, capsys):
    rng = random.Random(seed)
    for _ in range(60):
        cells = generated(rng)
        files = notebook(*cells) if rng.random() < 0.5 else "\n".join(cells)
        results = []
        for reading in load(files, assignment).exercises["twice"].readings["double"]:
            fresh_math()
            results.append(call(reading.program, "double", 21)[0])
        for name in ("imported", "__main__"):
            assert by_python(cells, name) in results, "\n".join(cells)
    fresh_math()
