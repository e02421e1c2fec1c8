"""Every right answer, known mistake and form of submission in the repository, as classes.

The classes are graded through the command, so any release can grade them:

    python -m tests.safety_net.cases PATH/TO/autograder    # rewrites marks.json
"""

import ast
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.submission import forms, kit

REPOSITORY = Path(__file__).parents[2]
RECORDED = Path(__file__).with_name("marks.json")
ASSIGNMENTS = yaml.safe_load((REPOSITORY / "course.yaml").read_text())["assignments"]
CLASSES = [*ASSIGNMENTS, "examples", "forms"]


class _Renamed(ast.NodeTransformer):
    def __init__(self, names):
        self.names = names

    def visit_Name(self, node):
        return ast.Name(self.names.get(node.id, node.id), node.ctx)

    def visit_arg(self, node):
        node.arg = self.names.get(node.arg, node.arg)
        return node

    def visit_keyword(self, node):
        return self.visit_arg(self.generic_visit(node))

    def visit_Attribute(self, node):
        if ast.unparse(node.value) == "reference":
            return ast.Name(f"right_{node.attr}", node.ctx)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        if not node.col_offset:
            node.name = self.names.get(node.name, node.name)
        return node

    visit_ClassDef = visit_FunctionDef


def _prefixed(source, prefix):
    """The statements, with a prefix on the name of each function and class."""
    module = ast.parse(source)
    names = {node.name: prefix + node.name for node in module.body if hasattr(node, "name")}
    return _Renamed(names).visit(module).body


def with_each_mistake(reference, mistakes, right):
    """A right answer as a student's file, once for each mistake in place of its function."""
    shared, wrong = _prefixed(reference, "right_"), {}
    for node in _prefixed(mistakes, "wrong_"):
        text = ast.unparse(node)
        if text.startswith("from reference import"):
            shared += [ast.parse(f"{a.asname or a.name} = right_{a.name}") for a in node.names]
        elif not text.startswith(("import reference", "from autograder")):
            shared.append(node)
        if text.startswith("@mistake"):
            wrong[node.name.removeprefix("wrong_")] = node, node.decorator_list.pop(0).args[0].value
    for id_, (node, function) in wrong.items():
        own = ast.unparse(node).replace(node.name, function, 1)
        body = [
            own if getattr(item, "name", "") == function else ast.unparse(item)
            for item in ast.parse(right).body
        ]
        yield id_, function, "\n".join([*map(ast.unparse, shared), *body])


def _answers(assignment):
    for id_ in ASSIGNMENTS[assignment]["exercises"]:
        folder = REPOSITORY / "solutions" / id_
        reference = (folder / "reference.py").read_text()
        for path in (folder / "reference.py", *folder.glob("right*.py")):
            yield f"{id_}-{path.stem}.py", path.read_text()
        restyled = REPOSITORY / "tests" / "restyled" / f"{id_}.py"
        for kind, path in (("mistake", folder / "mistakes.py"), ("restyled", restyled)):
            mistakes = path.read_text() if path.exists() else ""
            for name, _, source in with_each_mistake(reference, mistakes, reference):
                yield f"{id_}-{kind}-{name}.py", source


def _forms():
    cases = {}
    for name, cells in (forms.STYLES | forms.SCRATCH).items():
        cases[f"cells, {name}"] = {"core.ipynb": kit.notebook(*cells)}
        cases[f"file, {name}"] = {"s1.py": "\n".join(cells)}
    for name, (source, _) in forms.BROKEN.items():
        cases[f"broken, {name}"] = {"s1.py": source + kit.DOUBLE}
    for name, (cell, _) in forms.NEAR.items():
        cases[f"near, {name}"] = {"core.ipynb": kit.notebook(kit.STARTER, cell)}
    for name, files in (forms.MODULES | forms.SAME).items():
        cases[f"files, {name}"] = kit.as_files(files)
    for name, files in cases.items():
        yield from ((f"{name}/{file}", content) for file, content in files.items())


def marks_of(name, command, folder, left_out=()):
    """Grade one of CLASSES, and give each student's parts that are not missing."""
    course, assignment, work = REPOSITORY, name, folder / "class"
    if name == "examples":
        assignment = "core"
        shutil.copytree(REPOSITORY / "examples" / "class", work)
    elif name == "forms":
        course, assignment = kit.write(folder / "course", kit.COURSE), "core"
        kit.write(work, dict(_forms()))
    else:
        answers = (pair for pair in _answers(name) if Path(pair[0]).stem not in left_out)
        kit.write(work, {file: source.encode() for file, source in answers})
    grade = [*command, "grade", assignment, work, "--course", course, "--out", folder / "run"]
    done = subprocess.run(grade, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    results = [json.loads(path.read_text()) for path in folder.glob("run/students/*/result.json")]
    return {result["student"]: _line(result) for result in results}


def _line(result):
    """The total, then each part that lost points, with its status and diagnosis."""
    parts = [part for exercise in result["exercises"] for part in exercise["parts"]]
    lost = [
        f"{part['function']} {part['score']:g} {part['status']} {part['diagnosis'] or '-'}"
        for part in parts
        if part["status"] not in ("passed", "missing")
    ]
    return "; ".join([f"{result['score']:g}", *lost])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        marks = {name: marks_of(name, sys.argv[1:], Path(scratch, name)) for name in CLASSES}
    RECORDED.write_text(json.dumps(marks, indent=1, sort_keys=True) + "\n")
