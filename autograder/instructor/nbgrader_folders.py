"""Let `nbgrader autograde` start on a folder that has only a script or a PDF.

nbgrader gives up when it finds no notebook, before it makes any class that can be configured. So
this one method is wrapped, and it acts as before for every assignment but the kit's.
"""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde
from nbgrader.converters.base import BaseConverter

from autograder.authoring.homework_source import assignment_names
from autograder.instructor.course import Course


def accept_folders_without_notebooks() -> None:
    Autograde.init_notebooks = _init_notebooks


def _init_notebooks(converter: Any) -> None:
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
