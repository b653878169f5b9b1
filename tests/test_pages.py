"""The feedback, the class report and formgrader, in a real browser."""

import os
import shutil
import socket
import subprocess
import sys
from datetime import date
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.students import edit, notebook, run, save, script, suite, wait_until, with_mistakes

SCRIPT = "</pre><img src=x onerror='window.hacked = 1'><script>window.hacked = 1</script>"
RAISES = f'def predict(X, theta):\n    raise ValueError("{SCRIPT}")\n'
SEQUENTIAL = with_mistakes("gradientDescent", "sequential-update")
NO_MEAN = "def computeGradient(X, y, theta):\n    return X.T @ (X @ theta - y)\n"
CLASS = {
    ("ada", "hw1.ipynb"): notebook(gradientDescent=SEQUENTIAL),
    ("bo", "hw1.ipynb"): notebook(gradientDescent=SEQUENTIAL, **{"why-scale": "A **ravine**."}),
    ("cy", "hw1.ipynb"): b"%PDF-1.7",
    ("di", "hw1.pdf"): b"%PDF-1.7",
    ("eve", "<img src=x>.ipynb"): notebook(predict=RAISES, **{"why-scale": SCRIPT}),
    ("fay", "hw1.py"): script(computeCost=with_mistakes("computeCost", "missing-mean")),
    ("gus", "hw1.py"): script(computeGradient=NO_MEAN),
}
TOKEN = "for-this-test"
SLOW = 120_000  # milliseconds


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
            lambda url: not url.startswith(("file:", "blob:", "http://127.0.0.1:")),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield tab
        assert tab.evaluate("window.hacked") is None
        assert not outside or tab.url.startswith("http")  # formgrader asks for MathJax


@pytest.fixture(scope="module")
def graded(made_once, fresh_course):
    def make(course):
        shutil.copytree(fresh_course, course, dirs_exist_ok=True)
        edit(course / "solutions/hw1/points.toml", "why-scale = 0", "why-scale = 5")
        for (student, file), work in CLASS.items():
            save(course / "submitted" / student / "hw1" / file, work)
        marks = [
            "student,item,mark,comment",
            "bo,gradientDescent,10,",
            "bo,why-scale,4,Mind the *tilt*.",
            *(f"di,{item},5," for item in [*suite("hw1")["correct"], "why-scale"]),
        ]
        sheet = save(course / "marks.csv", "\n".join(marks))
        run("autograder", "marking", "hw1", "--load", sheet, cwd=course)

    return made_once("pages", make)


def test_the_report_counts_each_mistake_in_its_own_exercise_and_work_marked_by_hand(graded, page):
    page.goto((graded / "reports/hw1.html").as_uri())

    def students_with(words):
        return page.locator("tr", has_text=words).first.get_by_role("link").all_inner_texts()

    assert students_with("missing-mean in computeCost") == ["fay"]
    assert students_with("missing-mean in computeGradient") == ["gus"]
    assert students_with("sequential-update in gradientDescent") == ["ada"]
    for words in "6 of 7 submissions marked", "in PDF format", "<img src=x>", f"{date.today():%Y}-":
        expect(page.locator("body")).to_contain_text(words)
    # di's PDF was marked by hand.
    assert page.locator("tr:has(.stack)", has_text="predict").inner_text().split()[1:] == [*"4110"]


def test_the_report_leads_to_each_students_feedback(graded, page):
    page.goto((graded / "reports/hw1.html").as_uri())
    page.get_by_role("link", name="ada").first.click()

    descent = page.locator("#gradientDescent")
    for words in "5 / 10", "not updated at the same time", "def gradientDescent":
        expect(descent).to_contain_text(words)
    expect(descent.get_by_role("img")).to_be_visible()
    expect(page.locator("#predict pre")).to_be_hidden()
    expect(page.locator("tr", has_text="Question 1")).to_contain_text("0 / 5")


def test_feedback_shows_what_a_marker_did_and_what_could_not_be_read(graded, page):
    def visit(student):
        page.goto((graded / f"feedback/{student}/hw1/hw1.html").as_uri())
        return page.inner_text("body")

    assert "not updated at the same time" not in visit("bo")
    expect(page.locator("#gradientDescent")).to_have_css("border-left-color", "rgb(21, 128, 61)")
    assert page.locator("#why-scale :is(strong, em)").all_inner_texts() == ["ravine", "tilt"]
    assert "This is not a zero" in visit("cy")
    assert "40 / 75" in visit("di") and "No answer." not in visit("di")

    assert visit("eve").count(SCRIPT) >= 3
    assert page.locator("img, script").count() == 0
    expect(page.locator("#predict mark")).to_contain_text("raise ValueError")
    expect(page.locator("#predict mark .keyword")).to_have_text("raise")


def test_the_pages_fit_a_phone(graded, page):
    page.set_viewport_size({"width": 320, "height": 640})
    for path in graded / "reports/hw1.html", *graded.glob("feedback/*/hw1/hw1.html"):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


@pytest.fixture
def lab(course, tmp_path):
    """The address of a JupyterLab in the course, with a token as instructors have it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser"]
    command += ["--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={TOKEN}"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    own_files = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("RUNTIME", "CONFIG")}

    def is_up():
        try:
            return urlopen(f"{address}/api").status == 200
        except OSError:
            return False

    options = {"cwd": course, "env": os.environ | own_files, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **options) as server:
        try:
            wait_until(is_up)
            yield address
        finally:
            server.terminate()


def test_an_instructor_grades_marks_and_reads_the_report_in_jupyterlab(
    course, lab, page, hand_in, gradebook, grade
):
    def press(button, student, outcome):
        page.goto(f"{lab}/formgrader/manage_submissions/hw1")
        page.locator("tr", has_text=student).locator(f"td.{button} a").click()
        expect(page.locator(".modal-content")).to_contain_text(outcome, timeout=SLOW)

    def is_marked():
        with gradebook() as book:
            return book.find_grade("why-scale", "hw1", "hw1", "eve").manual_score == 4

    page.set_default_timeout(SLOW)
    page.goto(f"{lab}/lab/tree/reports/hw1.html?token={TOKEN}")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    report.get_by_role("button", name="ada").first.click()
    expect(report.locator(":popover-open")).to_contain_text("def gradientDescent")
    assert report.get_by_role("link").count() == 0

    hand_in("script", script(), "hw1.py")
    hand_in("scan", b"%PDF-1.7", "hw1.pdf")
    press("autograde", "script", "Successfully autograded")
    press("autograde", "scan", "in PDF format")

    with gradebook() as book:
        submission = book.find_submission_notebook("hw1", "hw1", "eve").id
    page.goto(f"{lab}/formgrader/submissions/{submission}/")
    expect(page.locator("body")).to_contain_text("ValueError")
    expect(page.locator("#why-scale")).to_be_enabled(timeout=SLOW)
    page.fill("#why-scale", "4")
    page.keyboard.press("Tab")
    wait_until(is_marked)
    press("generate-feedback", "eve", "Successfully generated")

    assert "64 / 75" in (course / "feedback/eve/hw1/hw1.html").read_text(encoding="utf-8")
    graded = grade()
    assert (graded["eve"]["total"], graded["script"]["total"]) == (64, 70)
    assert not any(line["regraded"] for line in graded.values())
