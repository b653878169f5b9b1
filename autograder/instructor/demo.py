"""A small example class, from the course's `solutions/demo.toml`."""

import json
import tomllib

from autograder.instructor.course import Course
from autograder.values import Json

ASSIGNMENT = "hw1"


def hand_in_examples(course: Course) -> None:
    students = tomllib.loads((course.root / "solutions/demo.toml").read_text(encoding="utf-8"))
    usual = students.pop("everyone")
    for student, own in students.items():
        work: Json = usual | own
        file = work.get("file", f"{ASSIGNMENT}.ipynb")
        notebook = json.loads(course.released_notebook(ASSIGNMENT))
        for cell in notebook["cells"]:
            cell["source"] = work.get(cell["id"]) or "".join(cell["source"])
        code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        text = "\n\n".join(code) if file.endswith(".py") else json.dumps(notebook, indent=1)
        folder = course.folder("submitted", student, ASSIGNMENT)
        folder.mkdir(parents=True)
        (folder / file).write_text(text[: work.get("cut-after")], encoding="utf-8")
