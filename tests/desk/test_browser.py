"""The real command, used by keyboard in Chromium."""

import base64
import io
from urllib.parse import urlsplit

import pytest
from PIL import Image

from autograder.grading.folder import RunFolder
from tests.browser import chromium, overflowing, visit
from tests.desk.kit import WRITTEN, Marker, app_of, exported, handle, page_of, served
from tests.desk.test_prose import HOSTILE


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def press(page, *keys):
    """Press keys, of which the last brings another page or answer."""
    page.evaluate("document.querySelector('main').dataset.old = 1")
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_function(
        "() => document.readyState == 'complete' && document.querySelector('main:not([data-old])')"
    )


def sign_in(page, name):
    page.fill("[name=marker]", name)
    press(page, "Enter")


def shown(page):
    texts = {"triples": "pupil1", "grows": "pupil2", "rule": "pupil4", "idea": "pupil5"}
    return next(student for word, student in texts.items() if word in page.inner_text("#answer"))


def test_two_markers_an_edit_an_undo_and_a_killed_desk(term, browser):
    with visit(browser, "about:blank") as one, visit(browser, "about:blank") as two:
        a, b = one.page, two.page
        with served(term.run) as address:
            for page, name in ((a, "marker-a"), (b, "Märker b")):
                page.goto(address)
                sign_in(page, name)
                press(page, "Enter")
            first, second = shown(a), shown(b)
            press(a, "2", "1", "4", "Enter")  # 1 takes the place of 2
            assert a.inner_text("#said").startswith("Saved 1.5 of 2")
            press(b, "f", "c", *"Good1", "Enter")
            third, fourth = shown(a), shown(b)
            assert len({first, second, third, fourth}) == 4

            press(a, "s", "Enter")
            assert "Other markers have the last 1 answer" in a.inner_text("#done")
            press(a, "u")
            assert shown(a) == third and a.inner_text("output") == "1.5"
            press(a, "0", "Enter")

            b.keyboard.press("e")
            b.wait_for_selector("dialog [name=words]:focus")
            press(b, "Control+a", *"Triples", "Tab", *"0.75", "Enter")
            for key in ("1", "c", *"Kept"):
                b.keyboard.press(key)
            assert not one.errors and not two.errors

        b.keyboard.press("Enter")
        b.wait_for_selector("#problem:has-text('Not saved')")
        assert b.input_value("[name=comment]") == "Kept" and not b.inner_text("#said")
        with served(term.run, urlsplit(address).port) as address:
            b.goto(address)
            press(b, "Enter")
            assert shown(b) == fourth and b.input_value("[name=comment]") == "Kept"
            press(b, "Enter")
            assert b.inner_text("#done") == "Every answer is marked."

    expected = {first: 1.25, second: 1.75, third: 0, fourth: 0.75, "pupil6": 0}
    assert exported(term) == expected | {"pupil3": expected["pupil2"]}
    assert "<b>1.75 of 2</b><span>Triples (+0.75).\nKey point 2 is made (+1).\nGood1" in page_of(
        term, second
    )
    assert "<b>0.75 of 2</b><span>Triples (+0.75).\nKept" in page_of(term, fourth)


def test_enter_alone_saves_no_override(term, browser):
    Marker(app_of(term.run), "b").open("pupil2", "count", alone=1).save(points="1", comment="Why")
    with visit(browser, "about:blank") as one, served(term.run) as address:
        one.page.goto(address)
        sign_in(one.page, "a")
        for student in ("pupil2", "pupil3"):
            one.page.goto(address.replace("/?", f"/answer/count/{handle(student)}?"))
            press(one.page, "Enter")
    assert [path.name for path in term.course.glob("marks/a/*.csv")] == ["by-b.csv"]


def rewrite(term, student, **fields):
    folder = RunFolder(term.run)
    result = folder.result(student)
    result.name = HOSTILE[0]
    result.exercises[0].written = result.exercises[0].written.model_copy(update=fields)
    folder.store(result, "", None)


def test_nothing_of_a_students_acts_and_every_page_fits_a_tablet(term, browser):
    Image.new("RGB", (3000, 20)).save(png := io.BytesIO(), "PNG")
    pictures = ["data:image/png;base64," + base64.b64encode(png.getvalue()).decode()]
    pictures += ["http://example.org/a.png", "data:image/svg+xml,<svg onload='alert(1)'/>"]
    rewrite(term, "pupil1", text="\n\n".join(HOSTILE))
    rewrite(term, "pupil4", text=HOSTILE[0], kind="code", output=HOSTILE[1], pictures=pictures)
    with served(term.run) as address, visit(browser, address, width=768) as seen:
        page = seen.page
        sign_in(page, "<i>marker</i>")
        page.focus("#names button")
        press(page, "Enter")

        def go(path):
            assert page.goto(address.replace("/?", f"{path}?")).ok
            assert not overflowing(page), path
            assert not page.query_selector(".work :is(a, script, style, [style], [href]), nav i")

        go(f"/answer/{WRITTEN}/{handle('pupil1')}")
        assert HOSTILE[0] in page.inner_text(".work") and page.query_selector(".work math")
        go(f"/answer/{WRITTEN}/{handle('pupil4')}")
        assert HOSTILE[1] in page.inner_text(".work")
        assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)") == [3000]
        for path in ("/", "/students", f"/answers/{WRITTEN}", f"/student/{handle('pupil1')}"):
            go(path)
        go(f"/files/{handle('pupil1')}")
        assert "return 3**n" in page.inner_text(".work")
        go("/next/count")
        press(page, *"1.5", "Enter", *"Close", "Enter")
        assert page.inner_text("#said") == "Saved 1.5 of 3 for 2 students."
        assert not (seen.errors or seen.dialogs or seen.refused)
