"""Small edits that may undo a slip in any numerical Python program.

Each has a cost: the lower it is, the likelier that the edit undoes the slip itself, and does not
just make up for one somewhere else.
"""

import ast
from collections.abc import Iterator, Sequence

from autograder.marking.line_finder.corrections import corrected
from autograder.marking.line_finder.listing import WORD, Edit, Listing, matters
from autograder.marking.line_finder.omissions import completed
from autograder.marking.line_finder.statements import every_axis, exchanged, rearranged, restated


def edits_of(listing: Listing, parameters: Sequence[str]) -> Iterator[Edit]:
    """`parameters` are in the order that the caller passes them."""
    match listing.tree.body[0]:
        case ast.FunctionDef(name=name, args=given, lineno=row) as function:
            if {argument.arg for argument in given.args} == set(parameters):
                header = f"def {name}({', '.join(parameters)}):"
                yield Edit(0, listing.line(function), {row: header})
    for edit in _edits(listing):
        yield Edit(edit.cost + _untidiness(listing, edit), edit.line, edit.rows)


def _untidiness(listing: Listing, edit: Edit) -> float:
    """People use the variables that they make, so one that goes unused is a sign of the slip."""
    before = WORD.findall(" ".join(listing.rows[row] for row in edit.rows))
    after = WORD.findall(" ".join(edit.rows.values()))
    cost = 0
    for name in listing.variables.keys() & {*before, *after}:
        was = listing.words[name]
        now = was - before.count(name) + after.count(name)
        cost += 2 * ((now == 1 < was) - (was == 1 < now))
    return cost


def _edits(listing: Listing) -> Iterator[Edit]:
    yield from every_axis(listing)
    for node in listing.nodes:
        if isinstance(node, ast.stmt) and listing.parents[node] is not listing.tree:
            yield from rearranged(listing, node)
            yield from exchanged(listing, node)
            for cost, text in restated(listing, node):
                yield Edit(cost, listing.line(node), {node.lineno: listing.with_text(node, text)})
        elif isinstance(node, ast.expr) and matters(listing, node):
            is_bare = isinstance(node, ast.Slice) or isinstance(
                listing.parents[node], ast.Subscript
            )
            for cost, text in (*corrected(listing, node), *completed(listing, node)):
                text = text if is_bare and not _is_operand(listing, node) else f"({text})"
                yield Edit(cost, listing.line(node), {node.lineno: listing.with_text(node, text)})


def _is_operand(listing: Listing, node: ast.expr) -> bool:
    return getattr(listing.parents[node], "value", None) is node
