"""This course's handouts can be read on a phone."""

import pytest

from tests.browser import PHONE, chromium, overflowing, visit
from tests.handout.kit import REPOSITORY, released

# A formula that is too wide scrolls inside its own box, so the page's width does not show it.
CUT_OFF = """boxes => boxes
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .map(box => `${box.closest("section").id}: ${box.textContent.trim()}`)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("assignment", REPOSITORY.spec.assignments)
def test_every_formula_is_whole_and_the_page_fits(browser, tmp_path, assignment):
    page = released(REPOSITORY, tmp_path / "handout", assignment) / f"{assignment}.html"
    exercises = REPOSITORY.assignment(assignment).exercises
    with visit(browser, page.as_uri(), width=PHONE) as seen:
        formulas = seen.page.locator("div.math")
        assert formulas.count() == sum(each.statement.count("$$") for each in exercises) / 2
        assert formulas.evaluate_all(CUT_OFF) == []
        assert overflowing(seen.page) == []
        # The converter prints the alignment marks of an environment that it does not know.
        assert "&" not in "".join(formulas.all_text_contents())
