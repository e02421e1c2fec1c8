"""Syntax that a student's newer Python accepts, and the grader's does not."""

import ast
import json
import shutil
import subprocess
import sys

import pytest

from autograder.submission.newer_syntax import newer_syntax
from tests.handout.kit import environment

REFUSED = {
    'x = 1\ny = f"{row["loss"]}"': ("other kind of quotes", 2),
    "y = f'{f'{x}'}'": ("other kind of quotes", 1),
    "y = f\"{'\\n'.join(rows)}\"": ("backslash", 1),
    'y = f"""\n{x  # the loss\n}"""': ("comment", 2),
    '\ny = f"{max(a,\n  b)}"': ("one line", 2),
    'y = f"{x:{a:{b}}}"': ("nests too deeply", 1),
    'y = f"{x!r }"': ("space after `!r`", 1),
    "\n\ndef first[T](items: list[T]): pass": ("Write it another way", 3),
}
ACCEPTED = [
    "y = f\"{row['loss']:#.{digits}f}\\n\"  # a \\ in a comment",
    'y = f"""{row["#"]} {max(a,\n  b)!r}"""',
    'y = f"{x:\\t>9} {x != 1} {x[1:2]} {{ \\" }} { {1: 2}[1] = }"',
    'y = f"é\\\n{x}" "\\n"',
]
_ASK = """
import json, sys
from autograder.submission.newer_syntax import newer_syntax
print(json.dumps([newer_syntax(source, (3, 11)) for source in json.load(sys.stdin)]))
"""


def test_syntax_is_measured_against_the_graders_python():
    source = "x = 1\ntry:\n    pass\nexcept* ValueError:\n    pass\n"
    message, line = newer_syntax(source, (3, 10))
    assert message.startswith("The grader has Python 3.10") and line >= 2
    assert newer_syntax(source, (3, 11)) is None
    assert newer_syntax(source, (3, 99)) is None


@pytest.mark.parametrize("source", ["def f(:", "x = '\0'", "(" * 5000])
def test_what_no_python_accepts_is_left_to_the_loader(source):
    assert newer_syntax(source, (3, 10)) is None


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="only Python 3.11 can say")
def test_the_examples_are_what_python_3_11_refuses_and_accepts():
    for source in ACCEPTED:
        ast.parse(source)
    for source in REFUSED:
        with pytest.raises(SyntaxError):
            ast.parse(source)


@pytest.mark.parametrize("name", ["python3.12", "python3.13", "python3.14"])
def test_a_newer_python_finds_what_3_11_refuses(name):
    if not shutil.which(name) or subprocess.run([name, "-V"], capture_output=True).returncode:
        pytest.skip(f"{name} is not on the PATH")
    sources = json.dumps([*REFUSED, *ACCEPTED]).encode()
    output = subprocess.check_output([name, "-B", "-c", _ASK], input=sources, env=environment())
    found = json.loads(output)
    for (advice, line), (message, at) in zip(REFUSED.values(), found, strict=False):
        assert advice in message and at == line
    assert found[len(REFUSED) :] == [None] * len(ACCEPTED)
