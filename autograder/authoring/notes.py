"""What a build tells an author, short of refusing."""

import json

from autograder.authoring.cells import cells_left_out
from autograder.authoring.disk import digest, write_whole
from autograder.authoring.homework_source import HomeworkSource
from autograder.authoring.stock import plain, recorded_stock


def about_left_out(assignment: HomeworkSource) -> list[str]:
    if not assignment.left_out:
        return []
    note = f"{assignment.name} leaves out {', '.join(assignment.left_out)}: not under [points]."
    if cells := cells_left_out(assignment):
        note += (
            f" So these cells are left out too: {', '.join(cells)}. See that the text still fits."
        )
    return [note]


def about_translations(assignment: HomeworkSource) -> list[str]:
    """Says once that one language's lesson was edited alone, and remembers the lessons as they are.

    The edit that then brings the other language up to date is not remarked on.
    """
    record = assignment.course / "private" / f"{assignment.name}.lessons.json"
    paths = sorted(assignment.folder.glob("lesson.*.md"))
    now = {path.name: digest([path]) for path in paths}
    if record.exists():
        before, waiting = json.loads(record.read_bytes())
        edited = [file for file in now if before.get(file, now[file]) != now[file]]
    else:
        stock, waiting = recorded_stock(assignment.course), []
        as_shipped = {p: stock.get(f"solutions/{assignment.name}/{p.name}") for p in paths}
        edited = [p.name for p in paths if as_shipped[p] not in (None, plain(p.read_bytes()))]
    behind = [file for file in now if file not in edited] if {*edited} - {*waiting} else []
    waiting = sorted({*waiting, *behind} - {*edited})
    write_whole(record, json.dumps([now, waiting]).encode())
    return [f"{assignment.name}: {edited[0]} was edited, and {file} was not." for file in behind]
