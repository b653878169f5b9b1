"""Markdown shows a line break as a space, which does not belong inside a Chinese sentence."""

import re
import unicodedata

VERBATIM = re.compile(r"(^ *```.*?^ *```|^ *~~~.*?^ *~~~|\$\$.*?\$\$)", re.M | re.S)
LIST_ITEM = re.compile(r"[ >]*([-*+]|\d+[.)]) ")
# A heading, a table's row, a rule or HTML: none runs on into another line.
ONE_LINE = re.compile(r"[ >]*(#|\||<|[-=*_]{3,} *$)")


def without_breaks_in_chinese(markdown: str) -> str:
    parts = VERBATIM.split(markdown)
    parts[::2] = map(_unwrapped, parts[::2])
    return "".join(parts)


def _unwrapped(text: str) -> str:
    lines: list[str] = []
    for line in text.split("\n"):
        rest = line.lstrip(" >" if lines and lines[-1].startswith(">") else " ")
        if lines and _runs_on(lines[-1], rest):
            lines[-1] += _joint(lines[-1], rest) + rest
        else:
            lines.append(line)
    return "\n".join(lines)


def _runs_on(before: str, after: str) -> bool:
    """Between a Chinese character and a Latin word or a number, the space is wanted."""
    ends = before.rstrip("*_")[-1:] + after.lstrip("*_[")[:1]
    if len(ends) < 2 or before.endswith(("  ", "\\")) or after.startswith(">"):
        return False
    if ONE_LINE.match(before) or ONE_LINE.match(after) or LIST_ITEM.match(after):
        return False
    is_prose = LIST_ITEM.match(before) or _is_wide(before.lstrip()[0])
    if before.startswith("    ") and not is_prose:  # indented code
        return False
    wide = [c for c in ends if _is_wide(c)]
    quoted = bool(wide) and any(c in "“”‘’—…" for c in ends)
    return len(wide) == 2 or quoted or any(map(_is_punctuation, wide))


def _joint(before: str, after: str) -> str:
    """Markdown does not close `**注意：**` directly before a letter, but does before a comment."""
    closes = before.endswith(("*", "_")) and _is_punctuation(before.rstrip("*_")[-1])
    opens = after.startswith(("*", "_")) and _is_punctuation(after.lstrip("*_")[0])
    return "<!-- -->" if closes or opens else ""


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")
