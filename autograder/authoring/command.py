"""`linreg handout`."""

from pathlib import Path

from autograder.authoring import handout
from autograder.authoring.assignment import course_language, load_assignment
from autograder.homework import STOCK_COURSE, enclosing_course
from autograder.wording import Refusal


def make_handout(name: str, out: Path, language: str | None) -> int:
    course = enclosing_course(Path.cwd()) or STOCK_COURSE
    if out.resolve() == enclosing_course(out):
        raise Refusal("That folder is a course. Give the handout a folder of its own.")
    assignment = load_assignment(course, name)
    key = handout.public_key(assignment)
    files = handout.student_files(assignment, language or course_language(course), key, bundle=True)
    if out.suffix.lower() == ".zip":
        handout.write_zip(name, files, out)
    else:
        for path in handout.write_folder(name, files, out):
            print(f"Kept {path}, which has been worked on.")
    print(f"The handout for {name} is in {out}.")
    return 0
