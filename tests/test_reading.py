"""Work that is there is found, and what cannot be read says why."""

import json
import os

import pytest

from autograder.selfcheck import saved_work
from autograder.submission.answers import written_answer
from autograder.submission.files import read
from tests import accidents
from tests.accidents import RIGHT, with_cells, with_extra
from tests.students import homework, notebook, save, script, with_mistakes

RECOVERABLE = accidents.recoverable()


def not_passed(result):
    return {name: v.status for name, v in result.exercises.items() if v.status != "passed"}


@pytest.mark.parametrize("accident", RECOVERABLE)
def test_right_work_passes_however_it_was_saved(sandbox, tmp_path, accident):
    for name, work in RECOVERABLE[accident].items():
        save(tmp_path / name, work)
    result, _ = saved_work.check(tmp_path, homework("hw1"), sandbox)
    assert (result.problem, not_passed(result), result.score) == (None, {}, 70)


@pytest.mark.parametrize(
    ("cause", "work"), accidents.unreadable().items(), ids=lambda v: str(v)[:14]
)
def test_an_unreadable_file_has_a_cause_and_no_score(check, cause, work):
    result = check(work, name="hw1.ipynb")
    assert (result.problem.id, result.score) == (f"problem.{cause}", None)


BROKEN = {
    "missing colon": ("def computeCost(X, y, theta)\n    return 1\n", 1),
    "open bracket": ("def computeCost(X, y, theta):\n    return np.sum((X @ theta - y)\n", 2),
    "open docstring": ('def computeCost(X, y, theta):\n    """The cost.\n    return 1\n', 2),
    "lost indent": ("def computeCost(X, y, theta):\n    J = 1\nreturn J\n", 3),
    "half lost indent": ("def computeCost(X, y, theta):\n    m = 1\nJ = 1\n    return J\n", 4),
    "stray space": (" def computeCost(X, y, theta):\n    return 1\n", 1),
    "tab and spaces": ("def computeCost(X, y, theta):\n    m = 1\n\treturn m\n", 3),
    "merge conflict": (
        "def computeCost(X, y, theta):\n    m = 1\n"
        "<<<<<<< HEAD\n    J = 1\n=======\n    J = 2\n>>>>>>> main\n    return J\n",
        3,
    ),
    "full-width": ("def computeCost（X, y, theta):\n    return 1\n", 1),
}


@pytest.mark.parametrize("slip", BROKEN)
def test_a_syntax_error_in_a_script_costs_only_its_function(check, slip):
    code, line = BROKEN[slip]
    documented = RIGHT["computeGradient"].replace(":\n", ':\n    """The gradient."""\n', 1)
    text = script(computeCost=code, computeGradient=documented)

    result = check(text)

    assert not_passed(result) == {"computeCost": "failed"}
    (finding,) = result.exercises["computeCost"].mistakes
    assert finding.id == "syntax-error"
    assert finding.location.line == text[: text.index(code)].count("\n") + line


def test_an_error_in_a_notebook_gives_the_cell_and_the_line(check):
    filled = notebook(predict="# mine\ndef predict(X, theta):\n    return X @ thetta\n")
    (finding,) = check(filled).exercises["predict"].mistakes
    assert filled["cells"][finding.location.cell - 1]["id"] == "predict"
    assert (finding.location.line, finding.location.text) == (3, "return X @ thetta")


def test_a_helper_that_does_not_parse_is_blamed_for_its_caller(check):
    result = check(
        with_extra(
            "def mean_square(e)\n    return 1", "HALF = 0.5", computeCost=accidents.WITH_HELPER
        )
    )
    (finding,) = result.exercises["computeCost"].mistakes
    assert (finding.id, finding.location.text) == ("syntax-error", "def mean_square(e)")


def test_the_better_of_the_checked_and_the_last_definition_counts(check):
    wrong = with_mistakes("predict", "missing-intercept")
    assert check(with_extra(wrong)).passed
    assert check(with_extra(RIGHT["predict"], predict=wrong)).passed
    assert not check(script() + wrong).passed


def test_an_old_version_kept_as_markdown_does_not_count(check):
    old = {"cell_type": "markdown", "source": with_mistakes("predict", "missing-intercept")}
    assert check(with_cells(lambda cells: [*cells, old])).passed


def test_an_old_version_inside_a_string_stays_there_when_the_file_is_broken(check):
    old = '"""\n' + with_mistakes("predict", "missing-intercept") + '"""\n'
    assert check(script() + old + "oops(\n").passed


def test_the_self_check_takes_the_newest_file_that_holds_work(sandbox, tmp_path):
    files = [
        save(tmp_path / "hw1.py", script()),
        save(tmp_path / "hw1-copy.ipynb", notebook(predict="def predict(X, theta): return 0")),
        save(tmp_path / "hw1.ipynb", accidents.untouched(".ipynb")),
    ]
    for saved, path in enumerate(files):
        os.utime(path, (saved, saved))
    assert saved_work.check(tmp_path, homework("hw1"), sandbox)[0].file == "hw1-copy.ipynb"


ANSWER = "Because the contours\nare long and thin."
LABELLED = {"why-scale": f"**Answer 1.**\n\n{ANSWER}"}
IN_SCRIPT = accidents.untouched(".py").replace(
    b"YOUR ANSWER HERE", ANSWER.replace("\n", "\n# ").encode(), 1
)
ANSWERED = {
    "as handed out": notebook(**LABELLED),
    "label deleted": notebook(**{"why-scale": ANSWER}),
    "from Colab": accidents.from_colab(**LABELLED),
    "label and metadata gone": with_cells(accidents.without_metadata, **{"why-scale": ANSWER}),
    "script": IN_SCRIPT,
    "exported": accidents.exported(notebook(**LABELLED)),
}


@pytest.mark.parametrize("saved", ANSWERED)
def test_a_written_answer_is_found_and_an_unanswered_one_is_empty(tmp_path, saved):
    prose = read(save(tmp_path / "hw1.ipynb", ANSWERED[saved])).prose
    assert written_answer(prose, "why-scale", 1) == ANSWER
    assert written_answer(prose, "why-training-statistics", 2) == ""


def test_twenty_megabytes_of_saved_plots_change_nothing(check):
    plot = {"output_type": "display_data", "data": {"image/png": "A" * 20 * 2**20}, "metadata": {}}
    filled = with_cells(lambda cells: [*cells, accidents.code_cell("") | {"outputs": [plot]}])
    assert check(json.dumps(filled), name="hw1.ipynb").passed
