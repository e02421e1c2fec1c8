"""A real browser for tests.

@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser

def test_page(browser, tmp_path):
    with visit(browser, path.as_uri(), width=PHONE) as seen:
        assert seen.page.title() and not seen.refused and not overflowing(seen.page)
"""

import contextlib
import shutil
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest

PHONE, DESKTOP = 360, 1100

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextlib.contextmanager
def chromium():
    """Playwright keeps an event loop in this thread until the block ends, so keep it short."""
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if path is None:
        pytest.skip("there is no `chromium` on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


@dataclass
class Visit:
    page: object
    requested: list[str] = field(default_factory=list)  # every URL, the page's own included
    refused: list[str] = field(default_factory=list)  # neither a file nor loopback: never sent
    errors: list[str] = field(default_factory=list)  # of scripts, and breaches of the page's CSP
    dialogs: list[str] = field(default_factory=list)


@contextlib.contextmanager
def visit(browser, url, width=DESKTOP, **options):
    """Open a file or a loopback address. `options` go to Playwright's `new_context`."""
    with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
        page = context.new_page()
        seen = Visit(page)

        def is_remote(address):
            parts = urlsplit(address)
            return parts.scheme != "file" and parts.hostname not in ("127.0.0.1", "localhost")

        context.route(is_remote, lambda r: (seen.refused.append(r.request.url), r.abort()))
        page.on("request", lambda request: seen.requested.append(request.url))
        page.on("pageerror", lambda error: seen.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and seen.errors.append(line.text))
        page.on("dialog", lambda dialog: (seen.dialogs.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        yield seen


def overflowing(page):
    """What reaches past the window's right edge, other than inside a box that scrolls."""
    return page.evaluate("""() => {
        const edge = document.documentElement.clientWidth;
        const scrolls = e => e && e !== document.body
            && (getComputedStyle(e).overflowX === "auto" || scrolls(e.parentElement));
        const found = [...document.body.querySelectorAll("*")]
            .filter(e => e.getBoundingClientRect().right > edge + 1 && !scrolls(e.parentElement))
            .map(e => e.outerHTML.slice(0, 80));
        return document.documentElement.scrollWidth > edge ? ["the page", ...found] : found;
    }""")
