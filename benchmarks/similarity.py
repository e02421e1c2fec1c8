"""Times `autograder similarity` on synthetic classes, and counts the planted copies that it finds.

    python -m benchmarks.similarity --students 300 1000

Each student hands in the notebook of `core`. Their code is random array arithmetic, about as long
as the reference, and their written answers are random draws from the statement's words. So all work
is independent but for the planted copies. People's independent work is more alike than that.
"""

import argparse
import csv
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from autograder.course.model import Course, Exercise
from benchmarks.measure import measure
from benchmarks.synthetic import Generator, Student

KINDS = ("verbatim", "renamed", "reordered", "one exercise", "reworded")
EACH = 14  # planted pairs of each kind: two for each exercise
_FORMS = (
    "{} @ {}.T",
    "np.sum({} * {}, axis=0)",
    "({} - {}) / 2",
    "np.exp(-{}) + {}",
    "{}[:, None] * {}",
    "np.where({} > 0, {}, 0)",
    "{}.mean() - {} ** 2",
    "np.sqrt({} + 1) * len({})",
)


def _body(rng: random.Random, lines: int) -> list[str]:
    def term() -> str:
        return rng.choice(_FORMS).format(*(f"v{rng.randrange(9)}" for _ in range(2)))

    return [f"v{n} = {term()} {rng.choice('+-*/')} {term()}" for n in range(lines)]


def _code(exercise: Exercise, seed: str, disguise: str) -> dict[str, str]:
    """Write an exercise's functions, with about as many characters as the reference has."""
    rng, answers = random.Random(seed + exercise.id), {}
    code = re.sub(
        r'""".*?"""|#[^\n]*|def [^\n]*', "", "".join(exercise.reference_files.values()), flags=re.S
    )
    size = len("".join(code.split()))
    for name in exercise.spec.functions:
        lines = _body(rng, max(1, round(size / 40 / len(exercise.spec.functions))))
        if disguise == "reordered":
            random.Random(seed).shuffle(lines)
        text = "\n    ".join([f"def {name}(*given):", *lines, "return v0"])
        answers[name] = text if disguise == "verbatim" else re.sub(r"\bv(\d)", r"mine_\1", text)
    return answers


def _prose(exercise: Exercise, seed: str, is_reworded: bool) -> str:
    """Draw 60 words. Rewording replaces every eighth."""
    words = re.findall(r"[a-z]{2,}", exercise.statement)
    drawn = random.Random(seed + exercise.id).choices(words, k=60)
    return " ".join("changed" if is_reworded and n % 8 == 7 else w for n, w in enumerate(drawn))


def write_class(generator: Generator, folder: Path, size: int) -> dict[tuple[str, str], str]:
    """Write the notebooks, and give the kind of each planted pair. They are the first students."""
    exercises, planted = generator.assignment.exercises, {}
    asked = {item: exercise for exercise in exercises for item in exercise.written}
    for number in range(size):
        student, (pair, is_copy) = Student(f"synthetic_{number:04}"), divmod(number, 2)
        kind = KINDS[pair // EACH] if pair < EACH * len(KINDS) else ""
        if kind and is_copy:
            which = f", {exercises[pair % len(exercises)].id}" * (kind == "one exercise")
            planted[f"synthetic_{number - 1:04}", student.id] = kind + which
        copied = {"": (), "reworded": (), "one exercise": [exercises[pair % len(exercises)]]}
        for exercise in exercises:
            seed = str(pair) if exercise in copied.get(kind, exercises) else student.id
            student.answers |= _code(exercise, seed, kind if is_copy else "verbatim")
        notebook = json.loads(generator.notebook(student))
        for cell in (cell for cell in notebook["cells"] if cell["id"] in asked):
            shares = kind == "reworded" and cell["id"] == [*asked][pair % len(asked)]
            seed = str(pair) if shares else student.id
            cell["source"] = _prose(asked[cell["id"]], seed, shares and bool(is_copy))
        (folder / f"{student.id}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return planted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[300, 1000])
    course = Course.find()
    generator = Generator(course, course.assignment("core"))
    for size in parser.parse_args().students:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "class").mkdir()
            planted = write_class(generator, folder / "class", size)
            command = [sys.executable, "-m", "autograder", "similarity", "core", "class"]
            used = measure(
                [[*command, "--out", "out", "--course", course.root]], folder, os.environ
            )
            with (folder / "out/similarity-pairs.csv").open(encoding="utf-8-sig") as table:
                pairs = {(row["student"], row["alike_with"]) for row in csv.DictReader(table)}
        found = Counter(planted.get(pair) for pair in pairs)
        print(f"{size} students: {used.wall:.0f} s, {used.cpu:.0f} s of CPU, {used.peak_mb:.0f} MB")
        for kind, count in Counter(planted.values()).items():
            print(f"  {kind}: {found[kind]} of {count}")
        print(f"  other pairs: {found[None]}")


if __name__ == "__main__":
    main()
