"""Do what docs/own-exercises.md tells an instructor to do."""

import re

from tests.students import ROOT, edit, save

PAGE = (ROOT / "docs/own-exercises.md").read_text(encoding="utf-8")
SMALL_CHANGES, WORKED_EXAMPLE = PAGE.split("\n## A homework of your own\n")


def follow(text, course, linreg=None):
    """Carry out every block of this part of the page, in order."""
    for language, first, rest in re.findall(r"^```(\w+)\n(.*?)\n(.*?)^```", text, re.M | re.S):
        if language == "sh":
            for program, *arguments in map(str.split, [first, *rest.splitlines()]):
                {"linreg": linreg, "rm": lambda file: (course / file).unlink()}[program](*arguments)
            continue
        kind, file = re.match(r"(?:# |<!-- )?(---|add to|write) (\S+)", first).groups()
        if kind == "---":
            for sign, old, new in re.findall(r"^([- ])(.*\n)\+(.*\n)", rest, re.M):
                edit(course / file, old, new if sign == "-" else old + new)
        else:
            extended = kind == "add to" and (course / file).exists()
            before = (course / file).read_text(encoding="utf-8") + "\n" if extended else ""
            save(course / file, before + rest)
