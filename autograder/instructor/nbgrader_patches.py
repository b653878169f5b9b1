"""The two things in nbgrader that the kit replaces, because no setting reaches them."""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import nbgrader.api
from nbgrader.converters import Autograde
from nbgrader.converters.base import BaseConverter
from nbgrader.dbutil import ALEMBIC_DIR

from autograder.authoring.homework_source import assignment_names
from autograder.instructor.course import Course


def patch_nbgrader() -> None:
    Autograde.init_notebooks = _init_notebooks
    nbgrader.api.get_alembic_version = _gradebook_version


def _gradebook_version() -> str | None:
    """nbgrader runs `alembic heads` for this, which takes seconds and needs it on the PATH."""
    from alembic.script import ScriptDirectory

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


def _init_notebooks(converter: Any) -> None:
    """Let `nbgrader autograde` start on a folder that has only a script or a PDF.

    nbgrader gives up when it finds no notebook, before it makes any class that can be configured.
    This acts as before for every assignment but the kit's.
    """
    asked = converter.coursedir
    course = Course(Path(asked.root), converter.config, asked)
    is_ours = converter.exporter_class.__module__.startswith("autograder.")
    names = [name for name in assignment_names(course.root) if fnmatch(name, asked.assignment_id)]
    if (
        is_ours
        and names == [asked.assignment_id]
        and course.students("submitted", names[0], asked.student_id)
    ):
        converter.assignments, converter.notebooks = {}, []
    else:
        BaseConverter.init_notebooks(converter)
