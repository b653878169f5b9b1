"""Grading a class, on nbgrader's folders and gradebook."""
