"""Parse code as the oldest supported Python does, so that every machine reads it alike."""

import ast
import io
import re
import sys
import tokenize
from functools import lru_cache

OLDEST = 3, 11
# An f-string as that Python sees one: a plain string, which ends at its own kind of quote.
STRING = re.compile(r"""(?s)\w+('''|\"\"\"|'|")(?:\\.|(?!\1)[^\\])*\1""")


def parse_portably(text: str) -> ast.Module:
    tree = ast.parse(text, feature_version=OLDEST)
    if sys.version_info >= (3, 12) and re.search(r"""(?i)(f|fr)['"]""", text):
        _refuse_newer_f_strings(text)  # `feature_version` lets these through
    return tree


def _refuse_newer_f_strings(text: str) -> None:
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    opened: list[int] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind, (row, column) = tokenize.tok_name[token.type], token.end
        if kind == "FSTRING_END":
            whole = text[opened.pop() : starts[row - 1] + column]
            is_old = bool(STRING.fullmatch(whole))
        else:
            in_braces = bool(opened) and not (kind == "FSTRING_MIDDLE" and len(opened) == 1)
            is_old = not (in_braces and ("\\" in token.string or kind == "COMMENT"))
        if kind == "FSTRING_START":
            opened.append(starts[row - 1] + token.start[1])
        if not is_old:
            raise SyntaxError("f-string: this needs Python 3.12", ("", row, column, token.line))


@lru_cache(maxsize=256)
def without_comments(text: str) -> str:
    """Nor docstrings. It is for searching, and works on code that does not parse."""
    return re.sub(r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|#[^\n]*""", "", text)
