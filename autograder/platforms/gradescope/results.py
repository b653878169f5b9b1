"""A Result as Gradescope's `results.json`, which students see at once and can try again on.

Code that has run with the private key has seen its inputs, and could put them into a print, an
error or a returned value. So that run gives only marks and the names of mistakes. All other
detail comes from a run with the public key.
"""

from dataclasses import replace
from pathlib import Path

from autograder.instructor.attempt import Attempt
from autograder.key import ExerciseKey, Key
from autograder.marking.diagnosis import example
from autograder.result import Result, Verdict
from autograder.sandbox.call import Outcome
from autograder.selfcheck.built_homework import BuiltHomework
from autograder.selfcheck.terminal import describe
from autograder.values import Json
from autograder.wording import Phrase, Wording, read_catalogue

FILES = Path(__file__).parent
# Unless told otherwise, Gradescope renders the top-level output as HTML.
DISPLAY = {
    **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def wording_for(homework: BuiltHomework) -> Wording:
    wording = homework.wording()
    own = read_catalogue(FILES / f"{wording.language}.toml")
    return replace(wording, entries={**wording.entries, **own})


def results(graded: Attempt, checked: Result, public: Key, wording: Wording) -> Json:
    """`graded` is by the private key, and `checked` by the public one."""
    result, file = graded.result, graded.result.file or ""
    if result.problem:
        return not_marked(result.problem, wording)
    self_check = checked.exercises if checked.file == file else {}
    tests = []
    for name, verdict in result.exercises.items():
        shown = _safe_to_show(verdict, self_check.get(name), public.exercises[name])
        tests.append(
            {
                "name": name,
                "score": verdict.score,
                "max_score": verdict.max_score,
                "status": "passed" if verdict.status == "passed" else "failed",
                "output": describe(name, shown, wording, None, file),
                "visibility": "visible",
                "extra_data": {"mistakes": [finding.id for finding in verdict.mistakes]},
            }
        )
    lines = [wording("feedback.marked", file=file), *map(wording.say, result.warnings)]
    for number, question in enumerate(public.questions, 1):
        entry = "answered" if graded.work[question] else "unanswered"
        lines.append(wording(f"gradescope.{entry}", number=number))
    return DISPLAY | {
        "score": result.score,
        "output": "\n".join(lines),
        "tests": tests,
        "extra_data": {"marked": True, "key": result.key, "enforced": result.enforced},
    }


def _safe_to_show(graded: Verdict, checked: Verdict | None, public: ExerciseKey) -> Verdict:
    if checked and checked.status == graded.status:
        # Only grading searches for the line. What it finds holds no text of the private run's.
        found = {finding.id: finding for finding in graded.mistakes if finding.slip}
        mistakes = [
            replace(each, location=found[each.id].location, slip=found[each.id].slip)
            if each.id in found
            else each
            for each in checked.mistakes
        ]
        return replace(checked, mistakes=mistakes)
    known = [example(public, case, Outcome()).inputs for case in range(len(public.cases))]
    shown = graded.without_student_text()
    notes = [note for note in graded.notes if note.id == "note.follow-through"]
    is_public = shown.example and shown.example.inputs in known
    return replace(shown, notes=notes, example=shown.example if is_public else None)


def not_marked(problem: Phrase, wording: Wording) -> Json:
    """The format demands a score. A hidden test keeps that 0 from being shown to the student."""
    title, cause = wording("feedback.not-marked"), wording.say(problem)
    row = {"name": title, "status": "failed", "output": cause, "visibility": "visible"}
    for_staff = {"name": wording("gradescope.for-staff"), "visibility": "hidden"}
    return DISPLAY | {
        "score": 0,
        "output": "\n".join([title, cause, wording("gradescope.no-zero")]),
        "tests": [row, row | for_staff],
        "extra_data": {"marked": False, "problem": problem.id},
    }
