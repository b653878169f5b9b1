"""Which functions the files of a download define. A file's name can say anything."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from autograder.platforms.archives import Entry, Unusable, unzipped_entry, without_clutter
from autograder.platforms.handin import is_work, is_zip
from autograder.submission.files import MOST_MEGABYTES

MOST_READ = 20  # files of one student's
# The text is searched and not parsed, which is a hundred times faster and enough for this.
DEFINITION = re.compile(rb"def +(\w+) *\(")


def functions(entries: Iterable[Entry], *, in_zips: bool = True) -> list[tuple[str, set[str]]]:
    """Each notebook's or script's name, and its functions. One that cannot be read has none."""
    found: list[tuple[str, set[str]]] = []
    for entry in islice(filter(is_work, entries), MOST_READ):
        names: set[str] = set()
        found.append((entry.parts[-1], names))
        with suppress(Unusable):
            if is_zip(entry) and in_zips:
                with unzipped_entry(entry) as inner:
                    found += functions(without_clutter(inner), in_zips=False)
            elif entry.size <= MOST_MEGABYTES * 2**20:
                names.update(map(bytes.decode, DEFINITION.findall(b"".join(entry.chunks()))))
    return found
