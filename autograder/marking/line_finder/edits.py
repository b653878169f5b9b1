"""Every small edit of a function, with a cost that says how unlikely it is to undo the slip."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from autograder.marking.line_finder.corrections import corrected
from autograder.marking.line_finder.habits import habits
from autograder.marking.line_finder.listing import Edit, Listing, Options
from autograder.marking.line_finder.omissions import completed, with_term
from autograder.marking.line_finder.statements import rearranged, restated, supplemented

LIKELY = 4.85  # the highest cost of the edits that are tried first


def statement_edits(listing: Listing, parameters: Sequence[str]) -> Iterator[Edit]:
    """`parameters` are in the order that the caller passes them."""
    match listing.tree.body[0]:
        case ast.FunctionDef(name=name, args=given, lineno=row) as function:
            if {argument.arg for argument in given.args} <= set(parameters):
                header = f"def {name}({', '.join(parameters)}):"
                yield Edit(0, "parameters", listing.line(function), {row: header})
    yield from habits(listing)
    for statement in listing.statements:
        yield from rearranged(listing, statement)
        yield from supplemented(listing, statement)
        for cost, kind, text in restated(listing, statement):
            yield Edit(cost, kind, listing.line(statement), listing.with_text({statement: text}))


def likely_edits(
    listing: Listing, parameters: Sequence[str], known: Sequence[str]
) -> Iterator[Edit]:
    yield from statement_edits(listing, parameters)
    for node, twins in _with_twins(listing):
        options = (*corrected(listing, node, known), *completed(listing, node))
        yield from _in_place(listing, node, twins, (o for o in options if o[0] <= LIKELY))


def unlikely_edits(listing: Listing, known: Sequence[str]) -> Iterator[Edit]:
    for node, twins in _with_twins(listing):
        options = (*corrected(listing, node, known), *completed(listing, node))
        yield from _in_place(listing, node, twins, (o for o in options if o[0] > LIKELY))
        yield from _in_place(listing, node, [], with_term(listing, node))


def untidiness(listing: Listing, edit: Edit) -> float:
    """People use the variables that they make, so one that goes unused is a sign of the slip."""
    before = [name for row in edit.rows for name in listing.variables_in(listing.rows[row])]
    after = [name for text in edit.rows.values() for name in listing.variables_in(text)]
    cost = 0.0
    for name in {*before, *after} if before != after else ():
        was = listing.words[name]
        now = was - before.count(name) + after.count(name)
        cost += 2 * ((now == 1 < was) - (was == 1 < now)) - (was == 1 > now) / 2
    return cost


def _with_twins(listing: Listing) -> Iterator[tuple[ast.expr, list[list[ast.expr]]]]:
    """Each expression. The first of several alike comes with those on its row, and with all."""
    alike = defaultdict(list)
    for node in sorted(listing.expressions, key=lambda node: (node.lineno, node.col_offset)):
        if not isinstance(getattr(node, "ctx", None), ast.Store):
            alike[listing.source(node)].append(node)
    for node in listing.expressions:
        twins = [] if isinstance(node, ast.Constant) else alike[listing.source(node)]
        groups = [twin for twin in twins if twin.lineno == node.lineno], twins
        yield node, [group for group in groups if len(group) > 1 and group[0] is node]


def _in_place(
    listing: Listing, node: ast.expr, twins: Sequence[Sequence[ast.expr]], options: Options
) -> Iterator[Edit]:
    line = listing.line(node)

    def fitted(text: str, place: ast.expr) -> str:
        is_index = getattr(listing.parents[place], "slice", None) is place
        return text if is_index or isinstance(place, ast.Slice) or text == ":" else f"({text})"

    for cost, kind, text in options:
        if text != listing.source(node):
            yield Edit(cost, kind, line, listing.with_text({node: fitted(text, node)}))
            for group in twins:
                yield Edit(
                    cost + 1, kind, line, listing.with_text({n: fitted(text, n) for n in group})
                )
