"""The report groups students who share something rare, and nobody else."""

import json
import re

import pytest

from autograder.instructor.similarity import clusters, side_by_side, words_of
from tests.benchmarks.mutants import styles
from tests.students import ROOT, notebook, script, with_mistakes

ANSWER = (
    "Raw areas turn the bowl into a narrow ravine. Descent then bounces between its walls, "
    "when it ought to be walking along the floor towards the bottom."
)
CHINESE = "虽然只有一个特征，但参数有两个，等高线是很扁的椭圆，缩放以后变成圆形，收敛就快多了。"
PAIRS = {
    "a few words changed": (True, ANSWER, ANSWER.replace("narrow", "thin").replace("then", "just")),
    "other case and spaces": (True, ANSWER, ANSWER.upper().replace(" ", "\n ")),
    "padded": (True, ANSWER, f"I think that the reason is this. {ANSWER} So scaling is useful."),
    "sentences swapped": (True, ANSWER, ". ".join(reversed(ANSWER.split(", ")))),
    "Chinese": (True, CHINESE, CHINESE.replace("很扁", "狭长")),
    "the same idea": (
        False,
        ANSWER,
        "With raw areas the bowl is a narrow ravine, so descent is slow along the floor and "
        "unstable across it. Scaling makes the bowl round.",
    ),
    "the same idea in Chinese": (
        False,
        CHINESE,
        "参数有两个，不缩放时等高线又长又窄，学习率只能取得很小；缩放以后一个学习率就够用了。",
    ),
    "too short to tell": (False, "It converges faster then.", "It converges faster then."),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_nearly_the_same_text_is_told_from_the_same_idea(pair):
    are_alike, *texts = PAIRS[pair]
    assert clusters([*map(words_of, texts)]) == ([[0, 1]] if are_alike else [[0], [1]])


def test_similar_answers_end_up_side_by_side():
    paragraphs = (ROOT / "solutions/hw1/lesson.en.md").read_text(encoding="utf-8").split("\n\n")
    texts = [paragraph for paragraph in paragraphs if len(paragraph) > 200][:30]

    order = side_by_side(texts + [f"{text} Indeed." for text in texts])

    assert sorted(order) == [*range(60)]
    assert {abs(order.index(n) - order.index(n + 30)) for n in range(30)} == {1}


def with_comment(comment):
    return script(predict=f"def predict(X, theta):\n    # {comment}\n    return X @ theta\n")


def test_copies_are_grouped_and_no_student_hears_of_it(course, hand_in, grade):
    solved = json.loads((course / "source/hw1/hw1.ipynb").read_bytes())
    cells = {cell["id"]: "".join(cell["source"]) for cell in solved["cells"]}
    functions = {
        id: text for id, text in cells.items() if text.startswith("def ") and "BEGIN" in text
    }
    renamed = {id: re.sub(r"\b(errors|m|mu|slope)\b", r"my_\1", t) for id, t in functions.items()}
    question = next(text for text in cells.values() if "**Question 1.**" in text)[16:]
    odd = "def computeCost(X, y, t):\n    return np.sin(X @ t - y).sum() + np.cos(y).prod()\n"
    pairs = {
        "answer": [notebook(**{"why-scale": text}) for text in PAIRS["a few words changed"][1:]],
        "comment": [with_comment("grandma says never trust teh dot")] * 2,
        "result": [script(computeCost=odd), script(computeCost=odd.replace(" t", " w"))],
    }
    innocent_pairs = {
        "quoting": [notebook(**{"why-scale": f"{question} {word}."}) for word in ("Yes", "No")],
        "plain-comment": [with_comment("compute the prediction for each training example")] * 2,
        "known-mistake": [script(computeCost=with_mistakes("computeCost", "missing-half"))] * 2,
    }
    stock = {
        "model-answer": notebook(**{"why-scale": cells["why-scale"].replace("circles", "round")}),
        "solutions": notebook(**functions),
        "renamed": notebook(**renamed),
    }
    expected = {student: ["stock"] for student in stock}
    for kind, works in (pairs | innocent_pairs).items():
        for own, other, work in zip("12", "21", works, strict=True):
            hand_in(kind + own, work)
            expected[kind + own] = [kind + other] * (kind in pairs)
    for student, work in stock.items():
        hand_in(student, work)

    graded = grade()

    assert {student: line["alike"] for student, line in graded.items()} == expected
    assert {graded[student]["total"] for student in [*stock, "answer1", "comment1"]} == {70}
    assert "never trust teh dot" in (course / "reports/hw1.html").read_text(encoding="utf-8")
    page = (course / "feedback/answer1/hw1/hw1.html").read_text(encoding="utf-8")
    assert "answer2" not in page and "alike" not in page


@pytest.mark.parametrize("assignment", ["hw1", "hw2"])
def test_right_work_in_independent_styles_raises_nothing(hand_in, grade, assignment):
    written = {name: [*by_style.values()] for name, by_style in styles(assignment).items()}
    for number in range(max(map(len, written.values()))):
        own = {name: codes[number % len(codes)] for name, codes in written.items()}
        hand_in(f"s{number}", script(assignment, **own), "work.py", assignment)
    for student in "twin1", "twin2":
        hand_in(student, notebook(assignment), "work.ipynb", assignment)

    assert not any(line["alike"] for line in grade(assignment=assignment).values())
