"""The first reading of a package gives what importing it gives, even with circles of imports."""

import importlib
import random
import sys

import pytest

from tests.submission.kit import call, load, notebook
from tests.toy import write_files

FILES = ("a", "b", "c")
HEAD = "import dataclasses\nfrom typing import TYPE_CHECKING\nimport pkg\n"
# Each defines `name`, whose `.get(n)` gives a number. `now` is needed at once, `later` by a call.
GET = "    @classmethod\n    def get(cls, n):\n        return cls.k + (n and {later}.get(n - 1))\n"
DEFINITIONS = [
    "class {name}:\n    k = {i}\n" + GET,
    "class {name}({now}):\n    k = {i}\n",
    "class {name}({now}):\n" + GET,
    "@dataclasses.dataclass\nclass {name}:\n    k: int = {i}\n" + GET,
    "class {name}:\n    k = {now}.get(0) + {i}\n" + GET,
    "{name} = type('Made', ({now},), dict(k={now}.get(1)))\n",
    "{name} = {now}\n",
]


SETUP = "def setup():\n    {now}.k += {i}\nsetup()\n"


def generated(rng, setups=0.0):
    """Make a package whose `__init__` imports its files in order. Methods may look ahead."""
    order = rng.sample(FILES, len(FILES))
    names = [(file, f"{file.upper()}{at}") for file in order for at in range(3)]
    files = dict.fromkeys(FILES, HEAD)
    for at, (file, name) in enumerate(names):
        (home, now), (ahead, later) = rng.choice(names[: max(at, 1)]), rng.choice(names)
        if home != file:
            files[file] += rng.choice([f"from .{home} import {now}\n", f"from .{home} import *\n"])
        if ahead != file:
            files[file] += f"if TYPE_CHECKING:\n    from .{ahead} import {later}\n"
            later = rng.choice([f"pkg.{later}", f"pkg.{ahead}.{later}"])
        template = rng.choice(DEFINITIONS[: at * 9 + 1])
        files[file] += template.format(name=name, now=now, later=later, i=rng.randrange(99))
        if setups and rng.random() < setups:
            files[file] += SETUP.format(now=now, i=rng.randrange(99))
    files[rng.choice(FILES)] += f"def double(x):\n    return pkg.{rng.choice(names)[1]}.get(x)\n"
    files["__init__"] = "".join(f"from .{file} import *\n" for file in order)
    return {f"pkg/{file}.py": text for file, text in files.items()}


def by_python(files, folder, entry="pkg"):
    sys.path.insert(0, str(write_files(folder, files)))
    try:
        return importlib.import_module(entry).double(4)
    except (AttributeError, NameError):  # a top-level call has looked ahead
        return None
    finally:
        del sys.path[0]
        for name in ("pkg", *(f"pkg.{file}" for file in FILES)):
            sys.modules.pop(name, None)


@pytest.mark.parametrize("seed", range(4))
def test_the_first_reading_gives_what_importing_gives(seed, assignment, tmp_path):
    rng, compared = random.Random(seed), 0
    for number in range(40):
        files = generated(rng)
        if (expected := by_python(files, tmp_path / str(number))) is not None:
            readings = load(files, assignment).exercises["twice"].readings["double"]
            assert call(readings.first.program, "double", 4)[0] == expected, files
            compared += 1
    assert compared > 10


@pytest.mark.parametrize("seed", range(2))
def test_some_reading_gives_it_where_files_change_each_other(seed, assignment, tmp_path):
    rng, compared = random.Random(seed), 0
    for number in range(40):
        files = generated(rng, setups=0.3)
        if (expected := by_python(files, tmp_path / str(number))) is not None:
            readings = load(files, assignment).exercises["twice"].readings["double"]
            assert expected in (call(each.program, "double", 4)[0] for each in readings), files
            compared += 1
    assert compared > 10


BASE = "class Base:\n    k = 2\n"
QUADRUPLE = "def quadruple(x):\n    return 4 * x\n"
# In each of these, `a` has the answer.
PACKAGES = {
    "imports itself by name": {
        "__init__": "from pkg import b\n",
        "a": "from . import b\ndef double(x):\n    return b.Base.k * x\n",
        "b": BASE,
    },
    "a file's full name beside a star import": {
        "__init__": "from .c import *\n",
        "a": "import pkg.b\ndef double(x):\n    return pkg.b.Base.k * x\n",
        "b": BASE,
        "c": "",
    },
    "a second name for a file": {
        "a": "import pkg.b\nF = pkg.b\ndef double(x):\n    return F.TABLE['k'] * x\n",
        "b": "TABLE = dict(k=2)\n",
    },
    "a star import brings a name back": {
        "__init__": BASE + "from .a import *\n",
        "a": "from pkg import Base\ndef double(x):\n    return Base.k * x\n",
    },
    "two files import all of each other": {
        "a": "from .b import *\ndef double(x):\n    return Base.k * x\n",
        "b": BASE + "from .c import *\n",
        "c": "from .b import *\n",
    },
    "an import under try, in a circle": {
        "__init__": "from .b import *\n",
        "a": "import pkg.b as b\n" + BASE + "class Mid(Base):\n    other = b.Early\n"
        "def double(x):\n    return b.Last.k * x\n",
        "b": "class Early:\n    def last(self) -> 'Last':\n        return Last\n"
        "try:\n    from .a import Mid\nexcept ImportError:\n    Mid = None\n"
        "class Last:\n    k = Mid.other().last and Mid.k\n",
    },
    "a line that never runs lacks an import": {
        "__init__": "from . import b\n",
        "a": "from .b import K\nL = K\ndef double(x):\n    return L * x\n"
        + QUADRUPLE.replace("4", "L * L"),
        "b": "def two(x):\n    return 2 if x else quadruple(x)\nK = two(1)\n",
    },
    "a helper does nothing in one branch": {
        "a": "if not __name__:\n    from .b import log\nelse:\n    def log(x):\n        pass\n"
        "def double(x):\n    return log(x) or 2 * x\n",
        "b": "def log(x):\n    return 1\n",
    },
    "another answer is only a type": {
        "__init__": "from . import b\n",
        "a": "from .b import Two\nclass Own(Two):\n    pass\n"
        "def double(x):\n    return Own().of(x)\n" + QUADRUPLE.replace("4 * x", "Own().of(x)"),
        "b": "from __future__ import annotations\nimport typing\n"
        "if typing.TYPE_CHECKING:\n    from .a import quadruple\n"
        "class Two:\n    def of(self, x) -> quadruple:\n        return 2 * x\n",
    },
}


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_that_python_runs_is_read_alike(name, assignment, tmp_path):
    files = {f"pkg/{file}.py": text for file, text in PACKAGES[name].items()}
    first = load(files, assignment).exercises["twice"].readings["double"].first
    assert call(first.program, "double", 4)[0] == by_python(files, tmp_path, "pkg.a") == 8
    assert bool(first.notes) == ("lacks an import" in name)


SETTING = "class Rate:\n    k = 1\n"
BY_RATE = "from .b import Rate\ndef double(x):\n    return Rate.k * x\n"
# In each of these, `a` needs something that none of its names leads to.
UNSEEN = {
    "a third file's setup()": {
        "__init__": "from . import c\n",
        "a": BY_RATE,
        "b": SETTING,
        "c": "import pkg.b\ndef setup():\n    pkg.b.Rate.k = 2\nsetup()\n",
    },
    "__all__ keeps a name back": {
        "__init__": "",
        "a": "from .b import *\nfrom .c import *\ndef double(x):\n    return K * x\n",
        "b": "K = 2\n",
        "c": "__all__ = ['L']\nK = L = 3\n",
    },
    "a class registers itself": {
        "__init__": "from . import c\n",
        "a": BY_RATE,
        "b": SETTING + "    def __init_subclass__(cls):\n        Rate.k += 1\n",
        "c": "from .b import Rate\nclass Unused(Rate):\n    k = 0\n",
    },
    "a file that an import saves": {
        "__init__": "from . import b\n",
        "a": "def double(x):\n    with open('k.txt') as f:\n        return int(f.read()) * x\n",
        "b": "with open('k.txt', 'w') as f:\n    f.write('2')\n",
    },
}


@pytest.mark.parametrize("name", UNSEEN)
def test_the_last_reading_runs_all_that_an_import_runs(name, assignment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {f"pkg/{file}.py": text for file, text in UNSEEN[name].items()}
    *_, last = load(files, assignment).exercises["twice"].readings["double"]
    assert call(last.program, "double", 4)[0] == by_python(files, tmp_path, "pkg.a") == 8


def test_it_leaves_out_a_notebook_s_own_work_and_what_no_import_runs(assignment):
    ran = "import sys\nsys.trace.append(1)\n"
    files = {f"pkg/{file}.py": text for file, text in UNSEEN["a third file's setup()"].items()}
    files["pkg/a.py"] = "if __name__ == '__main__':\n    from . import train\n"
    files["pkg/train.py"] = files["train.py"] = f"from pkg.b import Rate\n{ran}"
    files["hw.ipynb"] = notebook("import pkg.a", BY_RATE.replace(".b", "pkg.b"), "print(1 / 0)")
    *_, last = load(files, assignment).exercises["twice"].readings["double"]
    assert call(last.program, "double", 4) == (8, False)
    assert not any("1 / 0" in statement.source for statement in last.program.statements)
