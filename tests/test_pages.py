"""The feedback, the class report and formgrader, in a real browser."""

import os
import shutil
import socket
import subprocess
import sys
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.students import edit, notebook, wait_until, with_mistakes

SCRIPT = "</pre><img src=x onerror='window.hacked = 1'><script>window.hacked = 1</script>"
RAISES = f'def predict(X, theta):\n    raise ValueError("{SCRIPT}")\n'
SEQUENTIAL = with_mistakes("gradientDescent", "sequential-update")


@pytest.fixture
def page():
    """Fails the test if a page runs a student's script or reaches beyond this machine."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab, outside = browser.new_page(), []
        tab.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1:")),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield tab
        assert tab.evaluate("window.hacked") is None
        assert not outside or tab.url.startswith("http")  # formgrader asks for MathJax


@pytest.fixture
def graded(course, hand_in, grade):
    edit(course / "solutions/hw1/points.toml", "why-scale = 0", "why-scale = 5")
    hand_in("ada", notebook(gradientDescent=SEQUENTIAL))
    hand_in("bo", notebook(gradientDescent=SEQUENTIAL))
    hand_in("cy", b"%PDF-1.7")
    hand_in("eve", notebook(predict=RAISES, **{"why-scale": SCRIPT}), "<img src=x>.ipynb")
    grade()
    return course


def test_the_report_leads_to_each_students_feedback(graded, page):
    page.goto((graded / "reports/hw1.html").as_uri())
    for words in "3 of 4 submissions marked", "in PDF format", "2 of 3 students", "<img src=x>":
        expect(page.locator("body")).to_contain_text(words)

    page.get_by_role("link", name="ada").first.click()
    descent = page.locator("#gradientDescent")
    for words in "5 / 10", "not updated at the same time", "0.4267", "def gradientDescent":
        expect(descent).to_contain_text(words)
    expect(descent.get_by_role("img")).to_be_visible()

    page.goto((graded / "feedback/cy/hw1/hw1.html").as_uri())
    expect(page.locator("body")).to_contain_text("This is not a zero")
    page.goto((graded / "feedback/eve/hw1/hw1.html").as_uri())
    assert page.inner_text("body").count(SCRIPT) >= 3
    assert page.locator("img, script").count() == 0


def test_a_marker_gives_points_in_formgrader(graded, page, gradebook, grade, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--IdentityProvider.token="]
    command += ["--ip=127.0.0.1", f"--port={port}"]
    own_files = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime")}
    with gradebook() as book:
        submission = book.find_submission_notebook("hw1", "hw1", "eve").id

    def is_up():
        try:
            return urlopen(f"{address}/api").status == 200
        except OSError:
            return False

    def marked():
        with gradebook() as book:
            return book.find_grade("why-scale", "hw1", "hw1", "eve").manual_score == 4

    with subprocess.Popen(command, cwd=graded, env=own_files, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up)
            page.goto(f"{address}/formgrader/submissions/{submission}/")
            expect(page.locator("#check-predict")).to_have_attribute("placeholder", "0")
            expect(page.locator("body")).to_contain_text("your code raised an error")
            expect(page.locator("#why-scale")).to_be_enabled()
            page.fill("#why-scale", "4")
            page.keyboard.press("Tab")
            wait_until(marked)
        finally:
            server.terminate()

    assert grade()["eve"]["total"] == 64
