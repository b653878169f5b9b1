"""Store a used course and a handout as this release leaves them, for tests/test_releases.py.

Run once for each release that changes a stored format: python -m tests.releases.pin 0.1.0
"""

import shutil
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from nbgrader.api import Gradebook

from tests import downloads
from tests.manual import SMALL_CHANGES, follow
from tests.students import edit, notebook, run, save, script, with_mistakes

NO_HALF = with_mistakes("computeCost", "missing-half")
CUBED = "def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 3).mean() / 2\n"
UPLOADS = [
    downloads.Upload("Ada Lovelace", 11, {"hw1.ipynb": notebook(**{"why-scale": "A ravine."})}),
    downloads.Upload("Bo Chen", 12, {"hw1.py": script(computeCost=NO_HALF)}, late=True),
    downloads.Upload("Cy Young", 13, {"hw1.py": script(computeCost=CUBED)}),
    downloads.Upload("Di Prince", 14, {"hw1.pdf": b"%PDF-1.7"}),
]


def use(course):
    linreg = partial(run, "autograder", cwd=course)
    follow(SMALL_CHANGES, course)
    edit(course / "solutions/hw1/points.toml", "why-scale = 0", "why-scale = 5")
    edit(course / "solutions/hw1/lesson.en.md", "## 10. What you have built", "## 10. Our summary")
    linreg("build")
    linreg("grade", "hw1", downloads.zipped(course / "canvas.zip", downloads.canvas(UPLOADS)))
    with Gradebook(f"sqlite:///{course}/gradebook.db", "linreg") as book:
        marks = [book.find_grade("why-scale", "hw1", "hw1", "lovelaceada_11")]
        marks += [book.find_grade("check-predict", "hw1", "hw1", "chenbo_12")]
        marks += book.find_submission_notebook("hw1", "hw1", "princedi_14").grades
        for mark in marks:
            mark.manual_score, mark.needs_manual_grade = mark.max_score * 0.8, False
        book.find_comment("predict", "hw1", "hw1", "chenbo_12").manual_comment = "Untidy."
        book.db.commit()
    linreg("grade", "hw1")
    linreg("export", "hw1", "--out", "marks.csv")
    linreg("handout", "hw1", "--out", course.parent / "handout")
    save(course.parent / "handout/hw1.py", script(computeCost=NO_HALF))


def anonymous(member):
    if "__pycache__" not in member.name:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
    return None


def main(version):
    with tempfile.TemporaryDirectory() as temporary:
        course = Path(temporary, "course")
        run("autograder", "init", course, cwd=temporary)
        use(course)
        # hw2's generated files would treble the size. Its edited solutions stay.
        for path in [*course.glob("*/hw2*")]:
            if path.parent.name != "solutions":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz"), "w:xz") as archive:
            for name in "course", "handout":
                archive.add(Path(temporary, name), name, filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
