"""Example downloads, named as the learning platforms' own code names them.

The builders return {path: content}. `zipped` or `unpacked` puts that on disk.
"""

import io
import json
import re
import zipfile
from dataclasses import dataclass

from tests.students import save

MONDAY, TUESDAY, FRIDAY = ((2027, 3, day, 12, 0, 0) for day in (1, 2, 5))


@dataclass(frozen=True)
class Upload:
    name: str  # "Ada Lovelace"
    id: int | str  # Canvas's user id or anonymous id, or Moodle's participant id
    files: dict  # file name -> a notebook, a script or bytes
    late: bool = False


def canvas(uploads, *, first_attachment=70001, anonymous=False):
    """A later download of new uploads needs a higher `first_attachment`."""
    files = {}
    for upload in uploads:
        *given, family = upload.name.split(" ")
        name = re.sub(r"\W", "", "".join([family, *given]).lower())
        late = ["LATE"] * upload.late
        prefix = [*late, "anon", upload.id] if anonymous else [name, *late, upload.id]
        for file, work in upload.files.items():
            files["_".join(map(str, [*prefix, first_attachment + len(files), file]))] = work
    return files


def moodle(uploads, *, joint="/"):
    """`joint` is "/" for folders, "_/" for folders before Moodle 4.1, and "_" for no folders."""
    return {
        f"{upload.name.replace('_', ' ')}_{upload.id}_assignsubmission_"
        f"{'onlinetext' if file == 'onlinetext.html' else 'file'}{joint}{file}": work
        for upload in uploads
        for file, work in upload.files.items()
    }


def blackboard(uploads, *, title="Homework 1", day=3):
    """An upload's id is its username."""
    files = {}
    for upload in uploads:
        start = f"{title}_{upload.id}_attempt_2027-01-{day:02}-11-20-00"
        files[f"{start}.txt"] = f"Name: {upload.name} ({upload.id})\nAssignment: {title}\n"
        files |= {f"{start}_{file}": work for file, work in upload.files.items()}
    return files


def brightspace(uploads, *, joint="/", time="Jan 2, 2027 1015 AM"):
    return {"index.html": "<html>"} | {
        f"3970{upload.id}-2557369 - {upload.name} - {time}{joint}{file}": work
        for upload in uploads
        for file, work in upload.files.items()
    }


def chaoxing(uploads):
    return {f"20230{u.id}-{u.name}.zip": zip_bytes(u.files) for u in uploads}


def subfolders(uploads):
    return {f"{u.name}/{file}": work for u in uploads for file, work in u.files.items()}


def loose_files(uploads):
    return {f"{u.name}_{file}": work for u in uploads for file, work in u.files.items()}


def wrapped(files, folder):
    return {f"{folder}/{name}": work for name, work in files.items()}


class _Unflagged(zipfile.ZipInfo):
    """An entry that does not say how its name is encoded."""

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), self.flag_bits


def zip_bytes(files, *, time=MONDAY, encoding=None, links=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, work in files.items():
            info = (_Unflagged if encoding else zipfile.ZipInfo)(name, time)
            if encoding:
                info.encoding = encoding
            if name in links:
                info.external_attr = 0o120777 << 16
            content = json.dumps(work) if isinstance(work, dict) else work
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def zipped(path, files, **options):
    return save(path, zip_bytes(files, **options))


def unpacked(folder, files):
    for name, work in files.items():
        save(folder / name, work)
    return folder
