"""A student checks their work in a handout, with nothing of the kit installed."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from autograder.selfcheck.terminal import closing_line
from tests.students import homework, notebook, run, save, script, with_mistakes

SEQUENTIAL = with_mistakes("gradientDescent", "sequential-update")


def test_an_untouched_handout_says_where_to_start(handout):
    printed = run("pytest", cwd=handout(), status=1).stdout

    assert printed.count("not started") == 7
    assert printed.endswith("0 of 7 done. Next: predict.\n")


@pytest.mark.parametrize("assignment", ["hw1", "hw2"])
def test_solved_work_passes_in_either_form(handout, assignment):
    folder = handout(assignment)
    for file, work in (".py", script(assignment)), (".ipynb", notebook(assignment)):
        save(folder / (assignment + file), work)
        printed = run("pytest", cwd=folder).stdout
        assert f"Checking {assignment}{file}, saved 20" in printed
        assert printed.endswith("hand it in.\n")


def test_a_failure_is_named_with_an_example_and_no_traceback(handout):
    folder = handout()
    save(folder / "hw1.py", script(gradientDescent=SEQUENTIAL))

    printed = run("pytest", "--junitxml=out.xml", cwd=folder, status=1).stdout
    hinted = run("pytest", "--hint", cwd=folder, status=1).stdout

    for words in "not updated at the same time", "[0.2, 0.4267]", "[0.2, 0.4667]", "pytest --hint":
        assert words in printed
    assert "Traceback" not in printed and "assert" not in printed
    assert "Hint: " in hinted and "Hint: " not in printed
    (failure,) = ElementTree.parse(folder / "out.xml").iterfind(".//testcase/failure/..")
    assert failure.get("name") == "test_gradientDescent"
    assert "not updated at the same time" in failure[0].text


def test_k_selects_and_x_stops(handout):
    folder = handout()
    save(folder / "hw1.py", script(gradientDescent=SEQUENTIAL))

    selected = run("pytest", "-k", "computeCost", cwd=folder).stdout
    stopped = run("pytest", "-x", cwd=folder, status=1).stdout

    assert "1 passed, 6 deselected" in selected and "gradientDescent" not in selected
    assert "1 failed, 3 passed" in stopped and "featureNormalize" not in stopped


def test_pytest_checks_the_file_that_it_is_given(handout):
    folder = handout()
    save(folder / "hw1.ipynb", notebook())
    save(folder / "hw1.py", script(gradientDescent=SEQUENTIAL))

    assert "Checking hw1.ipynb" in run("pytest", "hw1.ipynb", cwd=folder).stdout
    assert "at the same time" in run("pytest", "hw1.py", cwd=folder, status=1).stdout


def test_pytest_in_the_folder_above_checks_both_homeworks(handout, tmp_path):
    for name in "hw1", "hw2":
        save(handout(name) / f"{name}.py", script(name))

    printed = run("pytest", cwd=tmp_path).stdout

    assert [printed.count(words) for words in ("Checking hw", "7 of 7", "9 of 9")] == [2, 1, 1]


@pytest.mark.parametrize("command", [["pytest", "--hint"], ["autograder", "check", "--hint"]])
def test_a_chinese_handout_needs_no_flag_and_survives_any_console(handout, command):
    folder = handout(language="zh")
    full_width = "def predict(X, theta):\n    return np.dot(X，theta)\n"
    save(folder / "hw1.py", script(predict=full_width, gradientDescent=SEQUENTIAL))

    def printed(encoding):
        console = os.environ | {"PYTHONIOENCODING": encoding}
        return run(*command, cwd=folder, status=1, env=console)

    assert "同时更新" in printed("utf-8").stdout and "全角" in printed("utf-8").stdout
    assert "0.4267" in printed("cp1252").stdout and not printed("cp1252").stderr


def test_json_is_one_line_for_each_file_and_the_exit_status_is_the_worst(tmp_path):
    works = {"a.py": script(), "b.ipynb": notebook("hw2", rmse=""), "c.ipynb": b"{"}
    paths = [save(tmp_path / name, work) for name, work in works.items()]

    for count in 1, 2, 3:
        done = run("autograder", "check", *paths[:count], "--json", cwd=tmp_path, status=count - 1)

    right, partial, damaged = map(json.loads, done.stdout.splitlines())
    assert (right["schema"], right["student"], right["file"], right["score"]) == (
        1,
        None,
        "a.py",
        70,
    )
    assert partial["assignment"] == "hw2"
    assert partial["exercises"]["rmse"]["status"] == "not_started"
    assert damaged["score"] is None and "cut short" in damaged["problem"]


def test_marks_do_not_depend_on_the_language(tmp_path):
    save(tmp_path / "hw1.py", script(gradientDescent=SEQUENTIAL))
    english, chinese = (
        json.loads(run("autograder", "check", "--json", *flag, cwd=tmp_path, status=1).stdout)
        for flag in ([], ["--lang", "zh"])
    )
    mistakes = [r["exercises"]["gradientDescent"]["mistakes"][0] for r in (english, chinese)]
    assert english["score"] == chinese["score"] == 65
    assert mistakes[0]["id"] == mistakes[1]["id"] and "同时更新" in mistakes[1]["message"]


def test_watch_checks_again_at_each_save(handout):
    folder = handout()
    command = [sys.executable, "-m", "autograder", "check", "--watch", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as watching:
        try:
            before = json.loads(watching.stdout.readline())
            save(folder / ".new", script()).replace(folder / "hw1.py")
            after = json.loads(watching.stdout.readline())
        finally:
            watching.terminate()
    assert (before["score"], after["score"]) == (0, 70)


def test_pytest_given_a_file_never_runs_a_test_of_the_students_own(handout):
    folder = handout()
    save(folder / "hw1.ipynb", notebook())
    for name in "test_a.py", "test_z.py":
        save(folder / name, "def test_mine():\n    assert False")

    assert "7 of 7" in run("pytest", "hw1.ipynb", cwd=folder).stdout


def test_a_handout_keeps_its_language_inside_a_course_of_another(handout, course):
    folder = shutil.copytree(handout(language="zh"), course / "mine")
    assert "尚未开始" in run("autograder", "check", cwd=folder, status=1).stdout


def test_a_console_without_greek_gets_the_letters_spelt_out(handout):
    folder = handout()
    save(folder / "hw1.py", script(computeGradient=with_mistakes("computeGradient", "missing-x")))
    console = os.environ | {"PYTHONIOENCODING": "cp1252"}

    printed = run("pytest", "--hint", cwd=folder, status=1, env=console).stdout

    assert "missing its x^i" in printed and "Raising theta_1 by 1" in printed


def test_an_optional_exercise_does_not_hold_up_handing_in(check):
    result = check(script(predict=""))
    optional = {**result.exercises, "predict": replace(result.exercises["predict"], max_score=0)}

    line = closing_line(replace(result, exercises=optional), homework("hw1").wording(), 7)

    assert line.startswith("6 of 6 done. Answer")
