"""The files that a lesson's code opens, and a digest of all that decides whether it runs."""

import ast
import hashlib

from autograder import __version__
from autograder.authoring.cells import code_cells, nodes_of
from autograder.authoring.homework_source import DIRECTIVE, HomeworkSource, read_text
from autograder.authoring.stock import plain
from autograder.wording import LANGUAGES, Refusal


def lesson_files(assignment: HomeworkSource) -> dict[str, bytes]:
    """Its pictures, and its own files of `data/`.

    Those are the files that its code names in quotes, and any that points.toml lists. The others,
    such as held-out labels, stay with the instructor.
    """
    path, data = assignment.folder / "pictures.py", assignment.course / "data"
    pictures = read_text(path) if path.exists() else ""
    placed = {"setup", *(name for code in LANGUAGES for name in running_order(assignment, code))}
    cells = [code for name, code in code_cells(assignment).items() if name in placed]
    nodes = [node for code in (pictures, *cells) for node in nodes_of(code)]
    named = {*assignment.data, *(node.value for node in nodes if isinstance(node, ast.Constant))}
    files = {p.name: p.read_bytes() for p in sorted(data.glob("*.*")) if p.name in named}
    if missing := ", ".join({*assignment.data} - files.keys()):
        raise Refusal(f"{assignment.name}: points.toml lists {missing}, which is not in {data}.")
    return files | ({f"{assignment.name}_pictures.py": pictures.encode()} if pictures else {})


def running_order(assignment: HomeworkSource, language: str) -> tuple[str, ...]:
    """The code cells and exercises that this language's lesson places."""
    placed = DIRECTIVE.findall(assignment.lesson(language))
    return tuple(name for kind, name in placed if kind != "question")


def lesson_digest(assignment: HomeworkSource) -> str:
    """The lesson's prose, its points and its mistakes are no part of it."""
    made_from = [
        __version__,
        [running_order(assignment, language) for language in LANGUAGES],
        code_cells(assignment),
        [source.standalone() for source in assignment.sources.values()],
        sorted(id for id in assignment.wording("en").entries if id.startswith("lesson.")),
        {name: plain(content) for name, content in lesson_files(assignment).items()},
    ]
    return hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]
