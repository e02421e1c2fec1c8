import pytest

from tests import toy
from tests.desk import kit
from tests.platforms.conftest import one_judge  # noqa: F401
from tests.platforms.term import Term


@pytest.fixture(scope="module")
def graded(tmp_path_factory, one_judge):  # noqa: F811
    term = Term(tmp_path_factory.mktemp("desk"))
    toy.make_course(term.course)
    course = "title: T\nassignments: {a: {title: A, exercises: [powers]}}"
    toy.write_files(term.course, {"course.yaml": course, "solutions/powers/marking.md": kit.GUIDE})
    kit.hand_in(term, **kit.CLASS)
    return term


@pytest.fixture
def term(graded, tmp_path):
    term = graded.copy(tmp_path)
    for folder in ("course", "class"):
        toy.edit(term.run / "run.json", str(graded.root / folder), str(term.root / folder))
    return term
