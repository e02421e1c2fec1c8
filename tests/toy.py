"""A small course for the engine's tests, so that they do not depend on the real one."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from autograder.course.model import Course
from autograder.grading.engine import Engine
from autograder.grading.job import Conditions, Job, grade_job
from autograder.submission.work import Files, Upload

SEED = "toy-seed-3f9c1a"

RIGHT = {
    "centre": "def centre(x):\n    return x - x.mean(axis=0)\n",
    "spread": "def spread(x):\n    return (centre(x) ** 2).mean(axis=0)\n",
    "affine": "def affine(x, gain):\n    return x * gain, x + gain\n",
    "count": "def count(n):\n    return 3**n\n",
}
QUIZ = 'pick = "b"\nratio = 0.75\n'

NETS = """
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.layer = nn.Linear(inputs, outputs)

    def forward(self, x):
        return torch.tanh(self.layer(x))


def error(y, t):
    return ((y - t) ** 2).mean()


def step(model, optimiser, x, t):
    optimiser.zero_grad()
    loss = error(t=t, y=model(x))
    loss.backward()
    optimiser.step()
    return loss.item()
"""

FILES = {
    "course.yaml": """
        title: Toy
        limits: {cpu_seconds: 0.6, memory_mb: 256}
        assignments:
          toy: {title: Toy, exercises: [moments, powers]}
          torchy: {title: Torchy, exercises: [nets]}
    """,
    "solutions/seed.txt": SEED,
    "exercises/moments/exercise.yaml": """
        title: Moments
        library: numpy
        functions:
          centre: {points: 4}
          spread: {points: 4}
          affine: {points: 2, returns: [scaled, shifted], curve: x}
    """,
    "exercises/moments/statement.md": "Write `centre`, `spread` and `affine`.",
    "exercises/moments/starter.py": """
        import numpy as np

        def centre(x):
            raise NotImplementedError

        def spread(x):
            raise NotImplementedError

        def affine(x, gain):
            raise NotImplementedError
    """,
    "exercises/moments/test_public.py": '''
        import numpy as np
        from autograder.checks import assert_matches

        def test_centre(student):
            """Centres a vector."""
            assert_matches(student.centre(np.array([1.0, 2.0, 6.0])), [-2.0, -1.0, 3.0])

        def test_spread(student):
            """Spread of a vector."""
            assert_matches(student.spread(np.array([1.0, 5.0])), 4.0)

        def test_affine(student):
            """Both results."""
            assert_matches(student.affine(np.array([1.0, 5.0]), 3.0), ([3.0, 15.0], [4.0, 8.0]))
    ''',
    "solutions/moments/reference.py": "\n".join(RIGHT[f] for f in ("centre", "spread", "affine")),
    "solutions/moments/test_hidden.py": '''
        import pytest
        from autograder.checks import assert_matches

        @pytest.fixture(params=[(6,), (5, 3)], ids=["vector", "matrix"])
        def hidden_input(request, rng):
            return rng.normal(size=request.param) + 0.25

        def test_centre(student, reference, hidden_input):
            """Each column loses its mean."""
            assert_matches(student.centre(hidden_input), reference.centre(hidden_input))

        def test_spread(student, reference, hidden_input):
            """Each column's variance."""
            assert_matches(student.spread(hidden_input), reference.spread(hidden_input))

        @pytest.mark.parametrize("shape", [(8,), (4, 3)])
        def test_affine(student, reference, rng, shape):
            """Scales and shifts."""
            x, gain = rng.uniform(1, 2, shape), rng.uniform(2.5, 2.9)
            x.flat[::2] *= -1
            assert_matches(student.affine(x, gain), reference.affine(x, gain))
    ''',
    "solutions/moments/mistakes.py": """
        import reference
        from autograder.checks import mistake

        @mistake("spread", "You divide by N - 1.")
        def bessel(x):
            return reference.spread(x) * len(x) / (len(x) - 1)
    """,
    "exercises/powers/exercise.yaml": """
        title: Powers
        library: numpy
        functions:
          count: {points: 3}
        quiz:
          pick: {points: 1, prompt: Which, choices: {a: The first, b: The second}}
          ratio: {points: 1, prompt: How much}
        written: {points: 2, prompt: Why}
    """,
    "exercises/powers/statement.md": "Write `count`.",
    "exercises/powers/starter.py": "def count(n):\n    raise NotImplementedError",
    "exercises/powers/test_public.py": '''
        from autograder.checks import assert_matches

        def test_count(student):
            """Three squared."""
            assert_matches(student.count(2), 9)
    ''',
    "solutions/powers/reference.py": RIGHT["count"],
    "solutions/powers/marking.md": "Any reason.",
    "solutions/powers/key.yaml": """
        pick: {answer: b, wrong: {a: Think of order.}}
        ratio: {answer: 3/4, tolerance: 0.001, wrong: {0.25: That is the rest.}, otherwise: Count.}
    """,
    "solutions/powers/test_hidden.py": '''
        from autograder.checks import assert_matches

        def test_small(student, reference, rng):
            """Small powers."""
            n = int(rng.integers(4, 20))
            assert_matches(student.count(n), reference.count(n))

        def test_huge(student):
            """Past what a float holds."""
            assert_matches(student.count(50), 717897987691852588770249)
    ''',
    "exercises/nets/exercise.yaml": """
        title: Nets
        library: torch
        limits: {cpu_seconds: 3}
        functions: {Net: {points: 2}, error: {points: 2}, step: {points: 2}}
    """,
    "exercises/nets/statement.md": "Write `Net`, `error` and `step`.",
    "exercises/nets/starter.py": """
        class Net:
            def __init__(self, inputs, outputs):
                raise NotImplementedError

            def forward(self, x):
                raise NotImplementedError

        def error(y, t):
            raise NotImplementedError

        def step(model, optimiser, x, t):
            raise NotImplementedError
    """,
    "exercises/nets/test_public.py": "",
    "solutions/nets/reference.py": NETS,
    "solutions/nets/test_hidden.py": '''
        import pytest
        import torch
        from torch import nn
        from autograder.checks import *

        def test_net(student, reference):
            """A layer, then tanh."""
            ours, theirs, x = reference.Net(3, 2), student.Net(3, 2), torch.randn(4, 3)
            set_parameters(theirs, parameters_of(ours))
            theirs.eval()
            assert fetch(theirs.training) is False
            assert_matches(layers_of(theirs)[:1], ["Linear"])
            assert_matches(theirs(x), ours(x))
            for net in (ours, theirs):
                net.kept(x).sum.kept().backward()
            assert_matches(gradients_of(theirs), gradients_of(ours), label="the gradients")

        @pytest.mark.parametrize("rows", [4, 5])
        def test_error(student, reference, rows):
            """Its value."""
            y, t = torch.randn(2, rows, 3)
            assert_matches(student.error(y, t), reference.error(y, t))

        def test_error_gradient(student, reference):
            """Its gradient."""
            y, t = torch.randn(2, 4, 3)
            assert_matches(student.error.gradient(y, t), 2 * (y - t) / 12)

        def test_step(student, reference):
            """Two steps."""
            model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Linear(4, 2, bias=False))
            x, t = torch.randn(5, 3), torch.randn(5, 2)

            def trained(side):
                net = keep(side, model)
                optimiser = build(side, "torch.optim.SGD", net.parameters(), lr=0.3)
                return [side.step(net, optimiser, x, t) for _ in range(2)], parameters_of(net)

            assert_matches(trained(student), trained(reference), label="the losses and weights")
    ''',
}


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return root


def make_course(root):
    return write_files(root, FILES)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def answers(**changed):
    """A whole submission: right, but for the definitions given."""
    parts = RIGHT | {"quiz": QUIZ} | {k: textwrap.dedent(v) for k, v in changed.items()}
    return "import numpy as np\n\n" + "\n".join(parts.values())


def body(function, code):
    """`function`'s signature over this body."""
    return RIGHT[function].split("\n")[0] + "\n" + textwrap.indent(textwrap.dedent(code), "    ")


def parts_of(result):
    return {part.function: part for exercise in result.exercises for part in exercise.parts}


def not_passed(result):
    return {name: part.status for name, part in parts_of(result).items() if part.status != "passed"}


def _own_pid(judge):
    return os.getpid()


class Grader:
    """Grades source text with one warm judge."""

    def __init__(self, root, confinement="landlock", secrets=()):
        self.course = Course(root)
        self.confinement = confinement
        self.engine = Engine(root, confinement, secrets, jobs=1)

    def graded(self, files, assignment="toy", **more):
        """`files` is the text of one file, or the bytes of each file by name."""
        chosen = self.course.assignment(assignment)
        conditions = Conditions.of(chosen, self.course.seed(), self.confinement)
        contents = {"work.py": files.encode()} if isinstance(files, str) else files
        job = Job(conditions, Upload("s", ()), Files(contents, receipt="r", **more))
        return self.engine.run(job.libraries(chosen), grade_job, job)

    def in_judge(self, function, *arguments):
        return self.engine.run(["numpy"], function, *arguments)

    @property
    def judge_pid(self):
        return self.in_judge(_own_pid)

    def __call__(self, source, assignment="toy"):
        return self.graded(source, assignment).result

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.engine.close()


def command(*arguments):
    return [sys.executable, "-m", "autograder", *map(str, arguments)]


def autograder(*arguments, cwd=None, **options):
    """Runs a command, with one judge unless more are asked for: each takes time to start."""
    if arguments[:1] in (("grade",), ("verify",)) and not {"--jobs", "-j"} & {*arguments}:
        arguments += ("--jobs", 1)
    environment = os.environ | {"COLUMNS": "200"}
    return subprocess.run(
        command(*arguments), cwd=cwd, env=environment, capture_output=True, text=True, **options
    )


REPOSITORY = Path(__file__).parents[1]


def sample(cases, step=2):
    """Every `step`th of some slow cases that take one route, or all of them with ALL_CASES=1."""
    return list(cases)[:: 1 if os.environ.get("ALL_CASES") else step]
