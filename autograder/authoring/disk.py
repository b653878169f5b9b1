"""Write a file safely, and tell whether files have changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write unless it holds that already. A run that is killed never leaves half of a file."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.new")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def digest(paths: Iterable[Path]) -> str:
    """Of these files' contents, whichever line endings they were checked out with."""
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(paths, key=str))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]
