"""Students' and markers' text as HTML, in which nothing that they wrote can run or load."""

import keyword
import re
from collections.abc import Collection
from functools import cache, lru_cache
from html import escape

import mistune
from markupsafe import Markup

from autograder.result import Verdict

LONGEST_MARKDOWN = 4000  # characters: the time to render odd text can grow as its square
# Four kinds of token are enough here, and Pygments would take as long as the grading itself.
TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<string>"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\n]*"|'[^'\n]*')"""
    rf"|\b(?:(?P<keyword>{'|'.join(keyword.kwlist)})|(?P<digits>\d[\d.]*(?:e-?\d+)?))\b"
)


@lru_cache(maxsize=1024)
def with_code(text: str) -> Markup:
    """Escaped, with `backticks` set as code."""
    text = escape(text)
    return Markup(text if text.count("`") % 2 else re.sub("`([^`]*)`", r"<code>\1</code>", text))


def highlighted(code: str, faulty: Collection[int] = ()) -> Markup:
    """`faulty` has the lines to mark, counted from 0."""

    def coloured(token: re.Match[str]) -> str:
        start = f'<span class="{token.lastgroup}">'
        return start + token[0].replace("\n", f"</span>\n{start}") + "</span>"

    lines = TOKEN.sub(coloured, escape(code, quote=False)).split("\n")
    return Markup("\n".join(f"<mark>{x}</mark>" if i in faulty else x for i, x in enumerate(lines)))


def faulty_lines(code: str, verdict: Verdict) -> set[int]:
    """Where a verdict's locations, which count from the top of a file or a cell, are in `code`."""
    places = [finding.location for finding in verdict.mistakes if finding.location]
    lines = [line.strip()[:200] for line in code.split("\n")] if places else []
    start = verdict.defined_at
    shift = lines.index(start.text) - start.line if start and start.text in lines else 0
    found: set[int] = set()
    for place in places:
        distances = [
            (abs(i - shift - place.line), i) for i, x in enumerate(lines) if x == place.text
        ]
        found.update(i for _, i in sorted(distances)[:1])
    return found


class _Renderer(mistune.HTMLRenderer):
    def heading(self, text: str, level: int, **attrs: object) -> str:
        return f"<p><b>{text}</b></p>\n"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[{text}]"

    def inline_math(self, text: str) -> str:
        return f"<code>${escape(text)}$</code>"

    def block_math(self, text: str) -> str:
        return f"<pre>{escape(text)}</pre>\n"


@cache
def _markdown() -> mistune.Markdown:
    return mistune.create_markdown(renderer=_Renderer(escape=True), plugins=["math", "table"])


@lru_cache(maxsize=4096)
def markdown(text: str) -> Markup:
    if len(text) > LONGEST_MARKDOWN:
        return Markup('<pre class="text">%s</pre>') % text
    return Markup(_markdown()(text))
