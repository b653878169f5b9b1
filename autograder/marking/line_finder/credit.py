"""What a slip that the search has proved adds to a diagnosis, and what share it keeps."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.key import ExerciseKey
from autograder.marking.clues import function_in
from autograder.marking.diagnosis import Diagnosis, diagnose
from autograder.marking.line_finder.search import FULL_EFFORT, QUICK_EFFORT, Work, find_slip
from autograder.marking.line_finder.typing_slips import parsable_versions
from autograder.result import Finding
from autograder.sandbox.trials import Trial
from autograder.submission.code import Program
from autograder.submission.syntax import without_comments
from autograder.wording import Phrase

DOES_WORK = r"^(?!['\"]|print).*( [-+*/@]|(?<!len)(?<!array)\()"
MOST_VERSIONS = 30  # of code that does not parse
# No edit to the code is likely to mend these, or the line is known already.
NOT_SEARCHED = {"uses-global", "crash", "out-of-memory", "fails-on-new-inputs"}
NAMES_NO_CAUSE = {"wrong-history", "mutates-input"}


def with_slip(work: Work, *, thorough: bool) -> tuple[Diagnosis, float]:
    """The diagnosis with its line, and the share of the points that a slip keeps, or 0.

    Work whose mistakes have names has its share already, so it gets a full search only if
    `thorough`, and none at all where its one name says what to change.
    """
    key, program, outcomes, found = work.key, work.program, work.outcomes, work.found
    first = found.findings[0]
    uses_a_library = any(detail.id == "error.library" for detail in first.details)
    if first.id in NOT_SEARCHED or uses_a_library:
        return found, 0
    if first.id == "syntax-error":
        return _with_typing_slip(work)
    is_named = found.earns and len(found.findings) == 1
    effort = FULL_EFFORT if thorough or not found.earns else QUICK_EFFORT
    is_told = is_named and not thorough and first.id not in NAMES_NO_CAUSE
    if is_told or not (slip := find_slip(work, effort)):
        return _with_likely_line(key, program, found), 0
    if not slip.is_proved:  # it is one edit from a known mistake, but that may be a coincidence
        return _with_likely_line(key, program, found), _share(key, first, slip.remaining)

    def located(finding: Finding) -> Finding:
        return replace(finding, location=slip.location, slip=Phrase(f"slip.{slip.kind}"))

    if is_named or (found.earns and (slip.remaining or slip.kind == "missing")):
        mended = next(f for f in found.findings if f.id not in [r.id for r in slip.remaining])
        return replace(
            found, findings=[located(f) if f is mended else f for f in found.findings]
        ), 0
    if found.earns:  # one proved slip is likelier than several mistakes at once
        first = Finding("unrecognised")
    # The line that raised is often not the line at fault, but it is still worth knowing.
    if first.location and first.location != slip.location and outcomes[found.case or 0].error:
        raised = Phrase("error.raised-at", {"text": first.location.text})
        first = replace(first, details=[raised, *first.details])
    findings = [located(first), *slip.remaining]
    return replace(found, findings=findings, earns=False), _share(key, first, slip.remaining)


def _with_likely_line(key: ExerciseKey, program: Program, found: Diagnosis) -> Diagnosis:
    """Where no edit shows it: the line that the author points to, or the only working one."""
    block = program.definition()
    if not (block and (function := function_in(block))) or found.findings[0].location:
        return found
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    rows = {node.lineno: ast.unparse(node).partition("\n")[0] for node in statements}
    del rows[function.lineno]
    places = {"wrong-return": "^return", **key.places}
    for finding in found.findings:
        for pattern in filter(None, [places.get(finding.id), DOES_WORK]):
            lines = [
                line for line, row in rows.items() if re.search(pattern, without_comments(row))
            ]
            if len(lines) == 1 or (lines and pattern != DOES_WORK):
                located = replace(finding, location=block.location(min(lines)))
                return replace(
                    found, findings=[located if f is finding else f for f in found.findings]
                )
    return found


def _share(key: ExerciseKey, slip: Finding, remaining: Sequence[Finding]) -> float:
    own = key.keeps.get(slip.id, key.keeps.get("slip", 0))
    return own * math.prod(key.keeps.get(finding.id, 0) for finding in remaining)


def _with_typing_slip(work: Work) -> tuple[Diagnosis, float]:
    """Once it parses, it may pass, make a known mistake, or hold a second slip."""
    runner, key, program, found = work.runner, work.key, work.program, work.found
    (first,) = found.findings
    where = first.location
    broken = [b for b in program.blocks if b.kind == "broken" and where and b.cell == where.cell]
    if not (where and (block := next((b for b in reversed(broken) if b.line <= where.line), None))):
        return found, 0
    versions = parsable_versions(block.text, where.line - block.line + 1)[:MOST_VERSIONS]
    programs = [program.with_block(block, text) for text in versions]
    tried = []
    for mended in programs:
        (outcomes,) = runner.run([Trial(mended, key.calls)])
        rest = diagnose(key, outcomes, without_comments(block.text))
        tried.append((mended, outcomes, rest))
        if rest.passed or rest.ids == ["timeout"]:
            break
    if not tried:
        return found, 0
    mended, outcomes, rest = max(tried, key=lambda each: (each[2].passed, each[2].earns))
    if rest.earns:
        return replace(found, findings=[first, *rest.findings]), _share(key, first, rest.findings)
    slip = find_slip(replace(work, program=mended, outcomes=outcomes, found=rest), FULL_EFFORT // 2)
    return found, _share(key, first, ()) ** 2 if slip and not slip.remaining else 0
