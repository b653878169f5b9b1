"""Bring the installed kit's stock into a course, and keep the instructor's edits.

The merged course is built and proved in a temporary folder, so that a failure changes nothing.
"""

import codecs
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.build import Build, refuse_newer_files
from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import assignment_names
from autograder.authoring.merge import merge
from autograder.authoring.merge_lines import Conflict
from autograder.authoring.stock import RECORD, as_record, installed_stock, plain, recorded_stock
from autograder.instructor.course import Course
from autograder.wording import Refusal

MOST_SHOWN = 6  # lines of each side of a conflict
IN_A_CONFLICT = """\
Nothing was changed. Edit those lines to read as the kit's do, and upgrade again. Or choose:
  linreg upgrade --prefer mine    your lines stay wherever both changed
  linreg upgrade --prefer kit     the kit's lines replace them, and yours are saved in private/"""
Changes = Mapping[str, bytes | None]  # by path in the course; None deletes the file


@dataclass(frozen=True)
class Upgraded:
    changed: list[str]
    merged: list[str]  # those that the instructor had edited too
    overruled: list[str]  # the places of conflicts that `prefer` decided
    backup: Path
    kept: list[Path]  # generated files that were left alone, because someone has worked in them


def upgrade(course: Course, prefer: str | None = None) -> Upgraded:
    """`prefer` is "mine" or "kit". Without it, a conflict is refused."""
    root, base, kit = course.root, recorded_stock(course.root), installed_stock()
    for name in assignment_names(root):
        refuse_newer_files(root, name)
    changes: dict[str, bytes | None] = {}
    merged, conflicts = [], []
    for name in sorted(n for n in base | kit if base.get(n) != kit.get(n)):
        if _was_deleted(root, name, base):
            continue
        saved = (root / name).read_bytes() if (root / name).exists() else b""
        old, mine, new = base.get(name, b""), plain(saved), kit.get(name, b"")
        if mine not in (old, new):
            result = merge(name, old, mine, new, prefer_kit=prefer == "kit")
            new = result.content
            merged.append(name)
            conflicts += [(name, conflict) for conflict in result.conflicts]
        if new != mine or not saved:
            changes[name] = _saved_like(saved, new) if new or name in kit else None
    if conflicts and not prefer:
        places = "\n".join(_describe(name, conflict) for name, conflict in conflicts)
        raise Refusal(f"you and the kit have changed the same lines.\n\n{places}\n{IN_A_CONFLICT}")

    # The record comes last, so that an upgrade which is cut short can be run again.
    builds = _rehearse(course, changes | {RECORD: as_record(kit)})
    backup = _back_up(root, changes)
    _apply(root, changes | {RECORD: as_record(kit)})
    kept = course.install(builds, upgraded=True)
    overruled = [f"{name}, line {conflict.line}" for name, conflict in conflicts]
    return Upgraded(list(changes), merged, overruled, backup, kept)


def _was_deleted(root: Path, name: str, base: Mapping[str, bytes]) -> bool:
    """Whether the instructor took out this file, or the whole homework that it is new in."""
    folder = "/".join(name.split("/")[:2])
    place = name if name in base else folder
    return any(f"{n}/".startswith(f"{place}/") for n in base) and not (root / place).exists()


def _saved_like(saved: bytes, content: bytes) -> bytes:
    """With the line endings and the BOM that the instructor's editor gave the file."""
    content = content.replace(b"\n", b"\r\n") if b"\r\n" in saved else content
    return codecs.BOM_UTF8 * saved.startswith(codecs.BOM_UTF8) + content


def _describe(name: str, conflict: Conflict) -> str:
    told = f"{name}, line {conflict.line}\n"
    for label, side in ("was", conflict.base), ("yours", conflict.mine), ("kit's", conflict.kit):
        lines = side.decode(errors="replace").splitlines() or ["(nothing)"]
        shown = "\n".join(lines[:MOST_SHOWN] + ["..."] * (len(lines) > MOST_SHOWN))
        told += f"  {label:5}  {textwrap.indent(shown, ' ' * 9)[9:]}\n"
    return told


def _rehearse(course: Course, changes: Changes) -> list[Build]:
    root = course.root
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary).resolve()
        copied = ["solutions/**/*", "data/*", "assignments/*/*.json", "private/*.key.json"]
        for path in (p for pattern in copied for p in root.glob(pattern) if p.is_file()):
            write_whole(stage / path.relative_to(root), path.read_bytes())
        _apply(stage, changes)
        try:
            builds = course.prove(assignment_names(stage), stage)
        except Refusal as refusal:
            raise Refusal(
                f"with the kit's changes merged in, the course does not build.\n"
                f"{str(refusal).replace(str(stage), str(root))}\n"
                "Nothing was changed. Correct that edit, or take it out until after the upgrade."
            ) from refusal
    return [replace(made, assignment=replace(made.assignment, course=root)) for made in builds]


def _back_up(root: Path, changes: Changes) -> Path:
    path = root / "private" / time.strftime("before-upgrade-%Y-%m-%d-%H%M%S.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in [*changes, RECORD]:
            if (root / name).exists():
                archive.write(root / name, name)
    return path


def _apply(root: Path, changes: Changes) -> None:
    for name, content in changes.items():
        if content is None:
            (root / name).unlink(missing_ok=True)
        else:
            write_whole(root / name, content)
