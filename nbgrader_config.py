"""This folder is an nbgrader course. Your own settings go at the end."""

from pathlib import Path

from autograder.instructor.configuration import configure

c = get_config()  # type: ignore[name-defined]  # noqa: F821
course = Path(__file__).resolve().parent
configure(c, course)

c.CourseDirectory.course_id = "linreg"

# On a shared machine, name the folder that students can reach too.
c.Exchange.root = str(course / "exchange")
