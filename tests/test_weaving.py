"""What the build writes into a lesson: examples that run, and Chinese without stray spaces."""

import ast
import json
import re
import textwrap

import numpy as np
import pytest

from autograder.authoring.cells import lesson_cells
from autograder.authoring.docstring import as_code
from autograder.authoring.homework_source import load_source
from autograder.authoring.line_breaks import without_breaks_in_chinese
from autograder.values import pack
from tests.students import ROOT, suite


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_every_docstrings_example_runs_when_pasted(name):
    source, namespace = load_source(ROOT, name), {"np": np}
    exec("\n\n".join(suite(name)["correct"].values()), namespace)
    cells = lesson_cells(source, "en", solved=False, script=False)
    stubs = {cell.grade_id: cell.text for cell in cells}

    for exercise in source.exercises.values():
        stub = ast.parse(stubs[exercise.name]).body[0]
        exec(textwrap.dedent(ast.get_docstring(stub).rpartition("Example:\n")[2]), namespace)

        pasted = [namespace[parameter.arg] for parameter in stub.args.args]
        assert repr(pack(pasted)) == repr(pack(exercise.examples[exercise.documented]))


@pytest.mark.parametrize(
    "value",
    [
        np.array([np.nan, np.inf, -np.inf]),
        np.arange(30) / 7,
        {0.1: np.ones((1, 2))},
        [1, "a", None],
    ],
)
def test_an_example_is_written_whole_and_exactly(value):
    assert repr(pack(eval(as_code(value)))) == repr(pack(value))


@pytest.mark.parametrize(
    ("wrapped", "shown"),
    [
        ("一句话\n没有完，\n`X` 也是。\n$m$ 个", "一句话没有完，`X` 也是。$m$ 个"),
        ("叫作\n**监督学习**\n。", "叫作**监督学习**。"),
        ("叫作\n“回归”", "叫作“回归”"),
        ("1. 第一\n   行\n2. 第二\n    - 里面\n      一层", "1. 第一行\n2. 第二\n    - 里面一层"),
        ("> 引用\n> 两行", "> 引用两行"),
        ("**注意：**\n这里", "**注意：**<!-- -->这里"),
    ],
)
def test_a_line_break_leaves_no_space_in_chinese(wrapped, shown):
    assert without_breaks_in_chinese(wrapped) == shown


@pytest.mark.parametrize(
    "text",
    [
        "Two\nlines, “quoted”\n— and more",
        "调用\nNumPy\n即可",
        "一段。\n\n另一段。",
        "## 标题\n正文。\n### BEGIN SOLUTION\n答案",
        "如下：\n| 甲 |\n| 乙 |",
        "如下：\n- 甲。\n- 乙。\n> 丙",
        "如下：\n```\n# 甲。\n乙\n```\n完。",
        "如下：\n$$\n甲\n乙\n$$\n完。",
        "代码：\n\n    x = 1  # 甲。\n    y = 2",
        "硬换行。  \n下一行",
    ],
)
def test_other_line_breaks_stay(text):
    assert without_breaks_in_chinese(text) == text


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_the_chinese_notebooks_break_no_sentence(handout, name):
    cells = json.loads((handout(name, "zh") / f"{name}.ipynb").read_bytes())["cells"]
    prose = "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")

    assert not re.findall(r"^[^#\n].*[一-鿿，。；：]\n *[一-鿿].*", prose, re.M)
