import pytest

from autograder.feedback.reports.class_report import ClassSummary, render_class_report
from autograder.feedback.reports.feedback import exercise_html, notes_html, render_feedback
from tests.browser import PHONE, chromium, overflowing, visit
from tests.reports.records import MARKUP, assignment, full_of, result

STUDENT = "a b#?%41é&<i>" + "x" * 60
UNRULY = MARKUP + "W" * 150  # with nowhere to break a line


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    record = full_of(UNRULY, STUDENT)
    summary = ClassSummary(assignment())
    summary.add(record, result(STUDENT))
    pages = {
        "report": out / "report.html",
        "feedback": out / "students" / STUDENT / "feedback.html",
    }
    pages["feedback"].parent.mkdir(parents=True)
    pages["feedback"].write_text(render_feedback(record), encoding="utf-8")
    pages["report"].write_text(render_class_report(summary, {UNRULY: [STUDENT]}), encoding="utf-8")
    return pages


@pytest.mark.parametrize(
    ("name", "fields"),
    [("feedback", ["written-answer", "loader-note"]), ("report", ["instructor-flag"])],
)
def test_markup_stays_text_on_a_phone_and_nothing_is_fetched(browser, pages, name, fields):
    with visit(browser, pages[name].as_uri(), PHONE) as seen:
        seen.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        text = seen.page.inner_text("body")
        for field in ["student-name", "printed-line", "source-line", "got-value", *fields]:
            assert field + UNRULY in text
        assert name == "report" or f"ValueError: {UNRULY}" in text
        assert seen.page.locator("script, img, i").count() == 0
        assert seen.page.locator(".ag-picture svg").first.is_visible()
        assert overflowing(seen.page) == []
        assert (len(seen.requested), seen.errors, seen.dialogs) == (1, [], [])


@pytest.mark.parametrize("name", ["feedback", "report"])
def test_the_policy_would_stop_markup_that_got_through(browser, pages, name, tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(pages[name].read_bytes() + b"<script>alert(1)</script>")
    with visit(browser, path.as_uri()) as seen:
        assert seen.dialogs == []
        assert "Content Security Policy" in seen.errors[0]


def test_the_report_links_to_a_student_with_an_awkward_id(browser, pages):
    with visit(browser, pages["report"].as_uri()) as seen:
        seen.page.click("table a")
        assert "written-answer" in seen.page.inner_text("main")


def test_the_page_follows_the_readers_colour_scheme(browser, pages):
    def red_channels(page):
        return page.evaluate("""() => {
            const style = getComputedStyle(document.documentElement);
            return [style.color, style.backgroundColor].map(colour => +colour.match(/\\d+/)[0]);
        }""")

    with visit(browser, pages["feedback"].as_uri(), color_scheme="dark") as seen:
        ink, paper = red_channels(seen.page)
        assert ink - paper > 180
        seen.page.emulate_media(color_scheme="light")
        ink, paper = red_channels(seen.page)
        assert paper - ink > 180


def test_a_fragment_leaves_its_host_as_it_was(browser, tmp_path):
    host = "<div><p><b>a</b> <code>b</code></p><pre>c</pre><ul><li>d</li></ul><svg></svg></div>"
    path = tmp_path / "host.html"
    path.write_text(f"<!doctype html><div id=host>{host}</div><div id=output></div>")
    styles = """() => [...document.querySelectorAll("#host *")].map(element => {
        const style = getComputedStyle(element);
        return [...style].map(name => style.getPropertyValue(name)).join();
    })"""
    fragments = exercise_html(full_of(UNRULY).exercises[0]) + notes_html([UNRULY])
    with visit(browser, path.as_uri(), PHONE) as seen:
        before = seen.page.evaluate(styles)
        seen.page.evaluate("html => { output.innerHTML = html }", fragments)
        assert seen.page.evaluate(styles) == before
        assert f"source-line{UNRULY}" in seen.page.inner_text("#output")
        assert seen.page.locator("script, img").count() == 0
        assert overflowing(seen.page) == []
