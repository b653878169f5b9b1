"""The baseline: a stock nbgrader course with eight functions, assert cells and three plots."""

import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

SETUP = """import numpy as np
import matplotlib.pyplot as plt
x = np.linspace(0, 10, 100)
y = 2.5 * x + 1.2 + np.random.default_rng(42).normal(size=100)
X, t = np.c_[np.ones(100), x], np.array([1.0, 2.0])
best = np.linalg.lstsq(X, y, rcond=None)[0]"""

DESCENT = """history = []
    for _ in range(n):
        theta = theta - alpha * gradient(X, y, theta)
        history.append(cost(X, y, theta))
    return theta, history"""

EXERCISES = [  # signature, solution, a call, its expected value
    ("predict(X, theta)", "return X @ theta", "predict(X, t)", "1 + 2 * x"),
    ("cost(X, y, theta)", "return np.mean((X @ theta - y) ** 2) / 2", "cost(X, X @ t + 2, t)", "2"),
    ("gradient(X, y, theta)", "return X.T @ (X @ theta - y) / len(y)", "gradient(X, y, best)", "0"),
    ("descend(X, y, theta, alpha, n)", DESCENT, "descend(X, y, t, 0.01, 1500)[0]", "best"),
    ("scale(x)", "return (x - x.mean()) / x.std()", "scale(x).std()", "1"),
    ("restore(t, mu, s)", "return [t[0] - t[1] * mu / s, t[1] / s]", "restore(t, 1, 2)", "[0, 1]"),
    ("solve(X, y)", "return np.linalg.pinv(X) @ y", "solve(X, y)", "best"),
    ("rmse(a, b)", "return np.sqrt(np.mean((a - b) ** 2))", "rmse(y, y + 3)", "3"),
]

PLOTS = [
    "theta, history = descend(X, y, np.zeros(2), 0.01, 1500)\nplt.plot(x, y, 'x', x, X @ theta);",
    "plt.plot(history);",
    "a, b = np.linspace(-10, 10, 50), np.linspace(-1, 4, 50)\n"
    "plt.contour(a, b, [[cost(X, y, np.array([p, q])) for p in a] for q in b], 20);",
]


def graded_cell(source: str, grade_id: str, **flags: object) -> nbformat.NotebookNode:
    defaults = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    return new_code_cell(source, metadata={"nbgrader": defaults | {"grade_id": grade_id} | flags})


def source_notebook() -> nbformat.NotebookNode:
    cells = [new_code_cell(SETUP)]
    for i, (signature, body, call, expected) in enumerate(EXERCISES):
        solution = f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
        test = f"assert np.allclose({call}, {expected}, atol=0.05)"
        cells += [
            new_markdown_cell("Lesson text. " * 80),
            graded_cell(solution, f"answer{i}", solution=True),
            graded_cell(test, f"test{i}", grade=True, locked=True, points=5),
        ]
    cells += [new_code_cell(plot) for plot in PLOTS]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def write(notebook: nbformat.NotebookNode, folder: Path) -> None:
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "hw.ipynb")


def make(course: Path, students: int) -> None:
    source = source_notebook()
    write(source, course / "source/hw")
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'plain'\n")
    generate = [sys.executable, "-m", "nbgrader", "generate_assignment", "hw"]
    subprocess.run(generate, cwd=course, check=True, capture_output=True)
    submission = nbformat.read(course / "release/hw/hw.ipynb", 4)
    for cell, solved in zip(submission.cells, source.cells, strict=True):
        cell.source = solved.source
    for i in range(students):
        write(submission, course / f"submitted/s{i}/hw")
