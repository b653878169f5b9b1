"""What a course's `nbgrader_config.py` sets up."""

import os
import sysconfig
from pathlib import Path

from traitlets.config import Config

from autograder.authoring.assignment import assignment_names, course_language, load_assignment
from autograder.authoring.build import source_files, write_source
from autograder.authoring.handout import public_key
from autograder.wording import engine_wording


def configure(c: Config, root: Path) -> None:
    wording = engine_wording(course_language(root))
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.ignore = [
        ".*_cache",
        ".ipynb_checkpoints",
        "*.pyc",
        "__pycache__",
        "feedback",
    ]
    c.ClearSolutions.code_stub = {
        "python": f"# {wording('lesson.code-stub')}\nraise NotImplementedError()"
    }
    c.ClearSolutions.text_stub = wording("lesson.answer-stub")
    c.GenerateAssignment.exporter_class = "autograder.instructor.exporters.AssignmentExporter"
    c.Autograde.exporter_class = "autograder.instructor.exporters.AutogradeExporter"
    c.GenerateFeedback.exporter_class = "autograder.instructor.exporters.FeedbackExporter"
    c.ExportApp.plugin_class = "autograder.platforms.nbgrader_export.CsvExport"

    # To create a gradebook nbgrader runs `alembic`, which an inactive environment would not find.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, path])

    # These are git-ignored, so a fresh clone lacks them.
    (root / "exchange").mkdir(exist_ok=True)
    for name in assignment_names(root):
        if not (root / "source" / name).exists():
            assignment = load_assignment(root, name)
            write_source(root, name, source_files(assignment, public_key(assignment)))
