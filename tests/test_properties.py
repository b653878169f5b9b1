"""Whatever a reader is fed, it gives a result or a clear refusal."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.instructor.attempt import mark_folder
from autograder.marking.diagnosis import diagnose, example
from autograder.platforms.downloads.enrolling import give_ids
from autograder.platforms.downloads.handins import Known
from autograder.platforms.downloads.placing import write_files
from autograder.platforms.downloads.sorting import sort_out
from autograder.platforms.downloads.unpacking import Unusable, unpack
from autograder.platforms.exports.roster import read_roster
from autograder.result import as_json
from autograder.sandbox.call import Outcome
from autograder.selfcheck import terminal
from autograder.values import value_of
from autograder.wording import Refusal
from tests.downloads import Upload, blackboard, brightspace, canvas, moodle, zip_bytes
from tests.students import homework, notebook, save, script

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
NUMBERS = st.floats() | st.integers(-(10**400), 10**400) | st.complex_numbers() | st.fractions()
ARRAYS = arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0))
ODD = st.sampled_from(
    [np.ma.masked, np.ones((1, 1)).view(np.matrix), range(3), {1}, print, ..., np.array([None])]
)
RETURNED = st.recursive(
    NUMBERS | ARRAYS | ODD | JSON | st.decimals() | st.binary(),
    lambda inner: st.lists(inner, max_size=4) | st.lists(inner, max_size=3).map(tuple),
    max_leaves=6,
)
EXERCISES = [key for name in ("hw1", "hw2") for key in homework(name).key.exercises.values()]
NAMES = st.text("aB 张._-/\\,*1\0\n", min_size=1, max_size=12) | st.just("hw1.py")


@st.composite
def damaged(draw, content):
    """With some pieces cut out or replaced."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 4, 100, len(content)]))
        content = content[:start] + draw(st.binary(max_size=4)) + content[end:]
    return content


@st.composite
def odd_notebooks(draw):
    filled = notebook()
    for cell in draw(st.lists(st.sampled_from([filled, *filled["cells"]]), max_size=4)):
        cell[draw(st.sampled_from([*cell]))] = draw(JSON)
    return filled


@settings(max_examples=150)
@given(damaged(json.dumps(notebook()).encode()) | damaged(script().encode()) | odd_notebooks())
def test_a_damaged_submission_is_marked_or_has_a_cause(sandbox, work):
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "hw1.ipynb"), work)
        result = mark_folder(Path(folder), homework("hw1").key, sandbox).result

    wording = homework("hw1").wording()
    assert terminal.report(result, wording, None)
    assert (as_json(result, wording)["score"] is None) == bool(result.problem)
    assert not result.problem or result.problem.id != "problem.grader"


@settings(max_examples=400)
@given(st.sampled_from(EXERCISES), st.lists(RETURNED, min_size=1, max_size=2))
def test_an_odd_return_value_fails_with_a_message(key, returned):
    sent = (Outcome(value_of(thing)).to_json() for thing in returned)
    outcomes = [Outcome.from_json(json.loads(json.dumps(each))) for each in sent]
    outcomes = (outcomes * len(key.cases))[: len(key.cases)]

    found = diagnose(key, outcomes)

    assert found.findings
    assert example(key, found.case, outcomes[found.case]).expected


UPLOADS = [Upload("Ada L", 1, {"a.zip": zip_bytes({"hw1.py": "x"})}), Upload("Bo", 2, {"b.py": ""})]
ODD_UPLOADS = st.lists(
    st.builds(Upload, NAMES, st.integers(0, 3), st.dictionaries(NAMES, st.just("x"), max_size=2)),
    max_size=3,
)


@settings(max_examples=300)
@given(
    damaged(zip_bytes(canvas(UPLOADS)))
    | ODD_UPLOADS.map(canvas).map(zip_bytes)
    | ODD_UPLOADS.map(moodle).map(zip_bytes)
    | ODD_UPLOADS.map(blackboard).map(zip_bytes)
    | ODD_UPLOADS.map(brightspace).map(zip_bytes)
    | st.dictionaries(NAMES, st.just("x"), max_size=4).map(zip_bytes)
)
def test_an_odd_archive_is_unpacked_into_each_students_folder_or_refused(content):
    with tempfile.TemporaryDirectory() as temporary:
        root, ids = Path(temporary), []
        (root / "scratch").mkdir()
        with suppress(Unusable):
            files = unpack(save(root / "in.zip", content), root / "scratch")
            download = sort_out(files, Known("hw1", {}, lambda _: False), is_folder=False)
            ids = give_ids(download, [], {})
            for id, handin in ids.items():
                write_files(handin.files, root / "out" / id, [])

        assert len({id.casefold() for id in ids}) == len(ids)
        assert {path.name for path in root.iterdir()} <= {"in.zip", "out", "scratch"}
        assert {path.name for path in root.glob("out/*")} <= set(ids)


@settings(max_examples=300)
@given(damaged(b'Student,ID,Section\n"Lovelace, Ada",11,A\n"Li, Na",12,A\n'))
def test_a_damaged_roster_is_read_or_refused(content):
    with tempfile.TemporaryDirectory() as folder, suppress(Refusal):
        members = read_roster(save(Path(folder, "roster.csv"), content)).rows
        assert members and all(member.name or member.id for member in members)
