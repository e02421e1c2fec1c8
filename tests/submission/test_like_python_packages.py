"""The first reading of a package gives what importing it gives, even with circles of imports."""

import importlib
import random
import sys

import pytest

from tests.submission.kit import call, load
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


def generated(rng):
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
