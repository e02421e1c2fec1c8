"""The toy course with an exercise of other shapes, and a reader of the pages."""

import html
import re

from tests import toy

TOOLS = {
    "step": "def step(w, grad, lr):\n    w -= lr * (grad + 2 * w)\n",
    "noisy": "def noisy(x):\n    return x + 2 * np.random.default_rng().uniform(1, 2, x.shape)\n",
    "squash": "def squash(z):\n    return 1 / (1 + np.exp(-2 * z))\n",
    "Scale": (
        "class Scale:\n    def __init__(self, gain):\n        self.gain = gain\n\n"
        "    def apply(self, x):\n        return self.gain * (x - x.min())\n"
    ),
}
_CHECKS = '''
    import numpy as np
    from autograder.checks import assert_matches

    def test_step(student):
        """One step."""
        w = np.array([1.5, -2.0])
        student.step(w, np.array([3.0, 7.0]), 0.1)
        assert_matches(w, [0.9, -2.3])

    def test_noisy(student):
        """Adds noise."""
        assert (student.noisy(np.array([1.0, 5.0])) >= [3, 7]).all()

    def test_squash(student):
        """Squashes."""
        assert_matches(student.squash(np.array([0.5, -2.0])), [0.731059, 0.017986])

    def test_apply(student):
        """Scales."""
        assert_matches(student.Scale(3.0).apply(np.array([2.0, 6.0])), [0.0, 12.0])
'''
_FILES = {
    "course.yaml": """
        title: Toy
        limits: {cpu_seconds: 0.6, memory_mb: 256}
        assignments:
          toy: {title: Toy, exercises: [moments, powers]}
          tools: {title: Tools, exercises: [tools]}
          essay: {title: Essay, exercises: [essay]}
    """,
    "exercises/essay/exercise.yaml": """
        title: Essay
        library: numpy
        quiz: {half: {points: 1, prompt: How much}}
    """,
    "exercises/essay/statement.md": "Answer.",
    "solutions/essay/key.yaml": "half: {answer: 0.5, tolerance: 0.01}",
    "exercises/tools/exercise.yaml": """
        title: Tools
        library: numpy
        functions:
          step: {points: 1, in_place: true}
          noisy: {points: 1}
          squash: {points: 1}
          Scale.apply: {points: 1}
    """,
    "exercises/tools/statement.md": "Write them.",
    "exercises/tools/starter.py": re.sub(
        r"(?m)^( +)(return|w -=).*", r"\1raise NotImplementedError", "\n".join(TOOLS.values())
    ),
    "exercises/tools/test_public.py": _CHECKS,
    "solutions/tools/test_hidden.py": _CHECKS,
    "solutions/tools/reference.py": "import numpy as np\n" + "\n".join(TOOLS.values()),
}


def make_course(root):
    return toy.write_files(toy.make_course(root), _FILES)


def text_of(markup):
    return html.unescape(re.sub("<[^>]+>", "", markup.partition("<body")[2] or markup))


def code_on(page):
    """The code of each question on a page."""
    return [
        "\n".join(map(html.unescape, re.findall("</span><pre>(.*)</pre>", section)))
        for section in page.split("<section>")[1:]
    ]
