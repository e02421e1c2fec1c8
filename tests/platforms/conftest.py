from unittest import mock

import pytest

from autograder.grading.engine import Engine, best_confinement
from tests import toy


@pytest.fixture(scope="module")
def one_judge(tmp_path_factory):
    """Lets each `grade` of the toy course in this process use one judge, as it starts slowly."""
    root = toy.make_course(tmp_path_factory.mktemp("judge"))
    ids = ("a", "b", "c", "hw1", "hw2", "hw3", "hw4")
    lines = (f"  {id_}: {{title: T, exercises: [powers]}}" for id_ in ids)
    (root / "course.yaml").write_text("title: T\nassignments:\n" + "\n".join(lines))
    engine = Engine(root, best_confinement(), (root,), 1)
    shared = mock.Mock(capacity=1, run=engine.run)
    with mock.patch("autograder.grading.run.Engine", return_value=shared):
        yield
    engine.close()
