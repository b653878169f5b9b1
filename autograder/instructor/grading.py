"""Grade a class. Both `linreg grade` and `nbgrader autograde` come here.

Each thread hands one student at a time to a worker. Only the calling thread writes to the
gradebook, and a student's record is saved after their marks, so a run that is killed resumes with
the first batch that it had not finished.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from queue import SimpleQueue

from nbgrader.utils import parse_utc
from tqdm import tqdm

from autograder.authoring.disk import write_whole
from autograder.instructor.autograded import autograded_notebook
from autograder.instructor.course import Course
from autograder.instructor.freshness import (
    RECEIPTS,
    current_fingerprint,
    engine_digest,
    folder_digest,
    is_current,
    read_receipts,
    receipts_digest,
)
from autograder.instructor.gradebook import save_marks, students_in
from autograder.instructor.handed_out import handout_lines
from autograder.instructor.record import FORMAT, Record, load_record, save_record
from autograder.instructor.workers import Scheme, SeparateWorker, Worker, workers_for
from autograder.key import Key
from autograder.wording import Phrase, Refusal

BATCH = 50


@dataclass(frozen=True)
class Run:
    key: Key
    records: dict[str, Record]
    regraded: dict[str, Record | None]  # those graded in this run, with their earlier record


def grade_class(
    course: Course,
    name: str,
    students: Sequence[str],
    *,
    jobs: int | None = None,
    force: bool = False,
) -> Run:
    """The caller holds the course's lock, and has made the assignment ready."""
    key, homework = course.private_key(name), course.homework(name)
    if missing := [library for library in key.libraries if not find_spec(library)]:
        raise Refusal(f"{name} allows {', '.join(missing)}, so install that before you grade.")
    wording, released = homework.wording(), json.loads(course.released_notebook(name))
    scheme = Scheme(course.root, key, homework.folder, handout_lines(course.root, name))
    workers: SimpleQueue[Worker | SeparateWorker] = SimpleQueue()

    def grade(student: str) -> tuple[Record, Record | None]:
        submitted, autograded = (
            course.folder(s, student, name) for s in ("submitted", "autograded")
        )
        notebook, previous = autograded / f"{name}.ipynb", load_record(autograded)
        may_stand = previous and student in entered and notebook.exists() and not force
        if previous and may_stand and not previous.failed and is_current(previous, submitted, key):
            return previous, previous
        # Taken first, so that a file that changes while it is marked is graded again.
        fingerprint, receipts = folder_digest(submitted), receipts_digest(submitted)
        worker = workers.get()
        try:
            attempt = worker.mark(submitted)
        finally:
            workers.put(worker)
        timestamp, warnings = _copy_receipts(submitted, autograded)
        warnings += attempt.result.warnings
        result = replace(attempt.result, student=student, warnings=warnings)
        record = Record(
            result,
            attempt.work,
            fingerprint=fingerprint,
            timestamp=timestamp,
            files=attempt.files,
            other_text=attempt.other_text,
            comments=attempt.comments,
            engine=engine_digest(),
            receipts=receipts,
        )
        if previous:  # until the new one is saved, the old record must not pass for current
            previous = replace(
                previous,
                fingerprint=current_fingerprint(previous, submitted),
                engine="",
                format=FORMAT,
            )
            save_record(previous, autograded)
        write_whole(notebook, autograded_notebook(released, record, key, wording))
        return record, previous

    run = Run(key, {}, {})
    with ExitStack() as stack:
        gradebook = stack.enter_context(course.gradebook())
        entered = students_in(gradebook, name)
        for worker in workers_for(scheme, len(students), jobs):
            workers.put(worker)
            stack.callback(worker.close)
        # A spare thread reads the next submission while the others wait for their workers.
        pool = ThreadPoolExecutor(workers.qsize() + 1)
        stack.callback(pool.shutdown, cancel_futures=True)
        outcomes = zip(students, pool.map(grade, students), strict=True)
        progress = tqdm(outcomes, f"Grading {name}", len(students), leave=False, disable=None)
        remaining: Iterator[tuple[str, tuple[Record, Record | None]]] = iter(progress)
        while batch := dict(islice(remaining, BATCH)):
            new = {student: pair for student, pair in batch.items() if pair[0] is not pair[1]}
            saved = save_marks(gradebook, key, new, wording) if new else {}
            for student, record in saved.items():
                save_record(record, course.folder("autograded", student, name))
            run.records.update({student: record for student, (record, _) in batch.items()} | saved)
            run.regraded.update({student: previous for student, (_, previous) in new.items()})
    return run


def _copy_receipts(submitted: Path, autograded: Path) -> tuple[str | None, list[Phrase]]:
    """Returns the time of submission, or a warning if there is one that cannot be read."""
    receipts = read_receipts(submitted)
    timestamp, warnings = None, []
    try:
        if text := receipts.get("timestamp.txt", b"").decode("utf-8-sig").strip():
            timestamp = parse_utc(text).isoformat()
    except (ValueError, OverflowError):
        del receipts["timestamp.txt"]
        warnings.append(Phrase("warning.timestamp"))
    for name in RECEIPTS:
        if name in receipts:
            write_whole(autograded / name, receipts[name])
        else:
            (autograded / name).unlink(missing_ok=True)
    return timestamp, warnings
