"""What a course's `nbgrader_config.py` sets up."""

from contextlib import suppress
from pathlib import Path

from traitlets.config import Config

from autograder.authoring.build import source_files, write_source
from autograder.authoring.handout import public_key
from autograder.authoring.homework_source import assignment_names, course_language, load_source
from autograder.instructor.course import RUN_BY_NBGRADER
from autograder.instructor.nbgrader_patches import patch_nbgrader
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
    c.GenerateAssignment.exporter_class = "autograder.instructor.nbgrader_hooks.AssignmentExporter"
    c.Autograde.exporter_class = "autograder.instructor.nbgrader_hooks.AutogradeExporter"
    c.GenerateFeedback.exporter_class = "autograder.instructor.nbgrader_hooks.FeedbackExporter"
    c.ExportApp.plugin_class = "autograder.instructor.nbgrader_export.CsvExport"
    patch_nbgrader()

    # These are git-ignored, so a fresh clone lacks them.
    (root / "exchange").mkdir(exist_ok=True)
    for name in assignment_names(root) if RUN_BY_NBGRADER.get() else []:
        if not (root / "source" / name).exists():
            # A half-written homework must not stop work on another. Its build says what is wrong.
            with suppress(Exception):
                assignment = load_source(root, name)
                write_source(root, name, source_files(assignment, public_key(assignment)))
