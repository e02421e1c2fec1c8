"""The real formgrader, on loopback, in a real browser."""

import contextlib
import json
import subprocess
import time
from pathlib import Path

from tests import toy
from tests.browser import chromium, visit
from tests.nbgrader_route.kit import BESSEL, SCRIPTS, inactive_environment

ANSWER = 'Since <img src=x onerror="alert(1)"> & $3^n$ grows.\n\n<script>alert(2)</script>'


@contextlib.contextmanager
def formgrader(root, scratch):
    """Yields the address of a Jupyter server in `root`, and its token."""
    environment = inactive_environment() | {"JUPYTER_RUNTIME_DIR": str(scratch)}
    options = ["--ip=127.0.0.1", "--port=0", "--allow-root", "--no-browser"]
    with (scratch / "server.log").open("w") as log:
        server = subprocess.Popen(
            [SCRIPTS / "jupyter-server", *options], cwd=root, env=environment, stderr=log
        )
    try:
        record, end = scratch / f"jpserver-{server.pid}.json", time.monotonic() + 180
        while not (record.exists() and record.read_text().endswith("}")):
            assert server.poll() is None and time.monotonic() < end, Path(log.name).read_text()
            time.sleep(0.1)
        info = json.loads(record.read_text())
        yield f"http://127.0.0.1:{info['port']}/formgrader", info["token"]
    finally:
        server.terminate()
        server.wait()


def press_autograde(page, address, student):
    page.goto(f"{address}/manage_submissions/toy")
    with page.expect_response(lambda response: response.url.endswith("/autograde")) as answered:
        page.locator("tr", has_text=student).locator("td.autograde a").click()
    assert answered.value.json()["success"], answered.value.json()


def open_submission(page, address, hub, student):
    with hub.gradebook() as book:
        id_ = book.find_submission_notebook("toy", "toy", student).id
    page.goto(f"{address}/submissions/{id_}/")
    page.wait_for_function("document.getElementById('centre').placeholder === '4'")


def enter(page, selector, text):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill(selector, text)
        page.locator(selector).blur()


def test_autograde_mark_by_hand_and_regrade(hub, tmp_path):
    written = f"powers_written = {ANSWER!r}\n"
    hub.hand_in("newcomer", {"work.py": toy.answers(spread=BESSEL) + written})
    with (
        chromium() as browser,
        formgrader(hub.root, tmp_path) as (address, token),
        visit(browser, address) as seen,
    ):
        page = seen.page
        page.set_default_timeout(60_000)
        page.fill("#password_input", token)
        page.click("#login_submit")
        page.wait_for_url("**/manage_assignments")
        press_autograde(page, address, "newcomer")
        assert hub.totals() == {"right": 15, "slip": 11, "newcomer": 11}

        open_submission(page, address, hub, "newcomer")
        text = page.inner_text("#notebook-container")
        assert "You divide by N - 1." in text and "x.var(axis=0, ddof=1)" in text
        assert ANSWER in text
        enter(page, "#powers_written", "1.5")
        enter(page, "#powers_written-comment", "Nearly.")

        hub.hand_in("newcomer", {"work.py": toy.answers() + written}, "2026-03-02 12:00:00 UTC")
        press_autograde(page, address, "newcomer")
        open_submission(page, address, hub, "newcomer")
        page.wait_for_function("document.getElementById('powers_written-comment').value")
        assert page.input_value("#powers_written") == "1.5"
        assert page.input_value("#powers_written-comment") == "Nearly."
        assert hub.totals()["newcomer"] == 16.5
        assert not seen.dialogs
