"""The one way to find a student in a class. It answers one, none or ambiguous."""

import pytest

from autograder.platforms.students import Matcher, Student, one_each

CLASS = Matcher(
    Student(id, name, [id, *others], numbers)
    for id, name, others, numbers in [
        ("alove", "Lovelace, Ada", ["ada@example.org"], {"canvas": "11"}),
        ("002023001", "张三", [], {}),
        ("2023002", "李四", [], {}),
        ("2023003", "张三", [], {}),
        ("lina", "Li Na", [], {"moodle": "21"}),
        ("Lina", "Li Na", [], {"moodle": "22"}),
        ("mai", "ใหม่", [], {}),
        ("mai2", "ใหม้", [], {}),
    ]
)
NONE, AMBIGUOUS = "none", "ambiguous"


def labelled(label):
    return Student(ids=[label], label=label)


def answer(match):
    return match.student.id if match.student else AMBIGUOUS if match.doubt else NONE


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (Student(name="teama", numbers={"canvas": "11"}), "alove"),
        (Student(name="Ada Lovelace", numbers={"canvas": "12"}), NONE),
        (Student(name="Ada Lovelace", numbers={"moodle": "11"}), "alove"),
        (Student(name="Na Li", numbers={"moodle": "22"}), "Lina"),
        (Student(name="Team A-Li Na", numbers={"moodle": "22"}), "Lina"),
        (Student(name="Team A", numbers={"moodle": "22"}), AMBIGUOUS),
        (Student(name="lovelaceada"), "alove"),
        (Student(name="ใหม้"), "mai2"),
        (Student("alove"), "alove"),
        (labelled("Lina"), "Lina"),
        (labelled("LINA"), AMBIGUOUS),
        (labelled("ALOVE"), "alove"),
        (labelled("2023001"), "002023001"),
        (labelled("ada"), "alove"),
        (labelled("alove@example.com"), "alove"),
        (labelled("ada@example.com"), NONE),
        (labelled("Ada Lovelace"), "alove"),
        (labelled("Li Na"), AMBIGUOUS),
        (labelled("Li Na 21"), "lina"),
        (labelled("21"), NONE),
        *((labelled(f"2023003{joint}张三"), "2023003") for joint in ("_", "-", " ", "")),
        (labelled("张三2023001"), "002023001"),
        (labelled("计科1班+2023002+李四"), "2023002"),
        (labelled("2023002_LiSi"), "2023002"),
        (labelled("2023002_张三"), AMBIGUOUS),
        (labelled("2023009_李四"), NONE),
        (labelled("2023009_Ada Lovelace"), "alove"),
    ],
    ids=lambda value: value if isinstance(value, str) else value.label or value.name,
)
def test_a_student_is_found_only_on_evidence_that_fits_nobody_else(wanted, found):
    assert answer(CLASS.find(wanted)) == found


@pytest.mark.parametrize(
    ("labels", "found"),
    [
        (["Ada Lovelace", "alove"], [AMBIGUOUS, "alove"]),
        (["Ada Lovelace", "Lovelace Ada", "李四"], [AMBIGUOUS, AMBIGUOUS, "2023002"]),
    ],
)
def test_of_several_pieces_of_work_for_one_student_only_a_surer_one_counts(labels, found):
    matches = one_each([CLASS.find(labelled(label)) for label in labels])
    assert list(map(answer, matches)) == found
