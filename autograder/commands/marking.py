"""`linreg marking`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from tqdm import tqdm

from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import load_source
from autograder.commands.grade import grade_everyone, renew_report
from autograder.commands.paths import near
from autograder.instructor.course import Course, opened_course
from autograder.instructor.marking_sheet.loading import has_unloaded_rows, load_entries, read_sheet
from autograder.instructor.marking_sheet.rows import waiting_rows
from autograder.instructor.notices import moved_marks
from autograder.instructor.pages import write_feedback
from autograder.instructor.questions import questions
from autograder.instructor.record import refuse_newer_records
from autograder.instructor.standing import standings
from autograder.wording import Refusal

SUFFIXES = (".xlsx", ".csv")


def run(arguments: argparse.Namespace) -> list[str]:
    """Both ways begin by grading what is new, so that nobody marks an answer that is outdated."""
    name = arguments.assignment
    if arguments.load and arguments.split:
        raise Refusal("--split goes with --out. To load several sheets, name them all.")
    with opened_course() as course:
        refuse_newer_records(course, name)
        course.make_ready(name)
        if arguments.load:
            return _load(course, name, arguments.load)
        return _write(course, name, arguments.out, arguments.split or 1)


def _write(course: Course, name: str, out: Path, markers: int) -> list[str]:
    # Here, because openpyxl is slow to import and loading a CSV file needs none of it.
    from autograder.instructor.marking_sheet.writing import as_csv, as_workbook

    _check_place(course, out)
    graded = grade_everyone(course, name)
    key, class_list = graded.key, standings(course, graded.key, graded.records)
    if graded.regraded:
        write_feedback(course, key, [s for s in class_list if s.student in graded.regraded])
        renew_report(course, key, class_list)
    asked = questions(load_source(course.root, name))
    rows = waiting_rows(key, class_list, asked, course.homework(name).wording("en"))

    # In unbroken runs, so that one person marks a question, and similar answers, throughout.
    count = max(min(markers, len(rows)), 1)
    shares = [rows[a:b] for a, b in pairwise(len(rows) * n // count for n in range(count + 1))]
    paths = [out.with_stem(f"{out.stem}-{n + 1}") for n in range(count)] if markers > 1 else [out]
    for path in paths:
        _refuse_to_overwrite_marks(course, name, path)
    told = moved_marks(graded.regraded, class_list)
    as_file = as_csv if out.suffix.lower() == ".csv" else as_workbook
    for path, share in zip(paths, tqdm(shares, "Writing", leave=False, disable=None), strict=True):
        write_whole(path, as_file(share, asked))
        items = ", ".join(f"{i} ({n})" for i, n in Counter(row.item for row in share).items())
        told.append(f"Wrote {path}: {items or 'nothing waits for a marker'}.")
    if unmarked := [id for id, points in key.questions.items() if not points]:
        told.append(
            f"Left out, as they carry no points in solutions/{name}/points.toml: "
            f"{', '.join(unmarked)}."
        )
    files = " ".join(map(str, paths))
    return told + [f"When it is filled in: linreg marking {name} --load {files}"] * bool(rows)


def _check_place(course: Course, out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES or out.is_dir():
        raise Refusal("A marking sheet is an .xlsx or a .csv file. Give --out such a name.")
    given_out = [course.folder(step, ".", "") for step in ("source", "release", "feedback")]
    for folder in [*given_out, course.root / "assignments", course.root / "data"]:
        if out.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"Students get what is in {near(folder)}. Put the sheet elsewhere.")


def _refuse_to_overwrite_marks(course: Course, name: str, path: Path) -> None:
    try:
        if not path.exists() or not has_unloaded_rows(course, name, path):
            return
    except Refusal:
        raise Refusal(f"{path} exists, and is no marking sheet. Choose another name.") from None
    raise Refusal(f"{path} has marks or comments that are not loaded. Choose another name.")


def _load(course: Course, name: str, paths: Sequence[Path]) -> list[str]:
    entries = [entry for path in dict.fromkeys(paths) for entry in read_sheet(path)]
    graded = grade_everyone(course, name)
    key, class_list = graded.key, standings(course, graded.key, graded.records)
    told = moved_marks(graded.regraded, class_list)
    loaded = load_entries(course, key, class_list, entries)

    if touched := {student for student, _ in loaded.changes} | {*graded.regraded}:
        class_list = standings(course, key, graded.records)
        write_feedback(course, key, [s for s in class_list if s.student in touched])
        renew_report(course, key, class_list)
    waiting = sum(standing.total is None for standing in class_list)
    told += [
        f"Rows loaded: {len(loaded.changes)}. Already in the gradebook: {len(loaded.unchanged)}.",
        f"Students with a total: {len(class_list) - waiting}. Still waiting: {waiting}.",
    ]
    if loaded.refused:
        told += ["", "Not applied:", *(f"  {line}" for line in loaded.refused)]
    return told
