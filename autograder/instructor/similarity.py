"""Compare short texts in any language, in time that grows about as fast as their number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

Words = tuple[str, ...]

WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+")  # Chinese has no spaces, so each character is one
MOST_WORDS = 400  # of one text that are compared
SHORTEST_MATCH = 12  # in words, or twice as many Chinese characters
LEAST_SHARE = 0.7  # of the shorter text
RUN = 3  # words in a row
MOST_CANDIDATES = 3


def words_of(text: str) -> Words:
    return tuple(WORD.findall(text.casefold())[:MOST_WORDS])


def length(words: Sequence[str]) -> float:
    return sum(0.5 if "一" <= word <= "鿿" else 1 for word in words)


def runs(words: Words, size: int = RUN) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def nearly_same(one: Words, other: Words) -> bool:
    """Most of the shorter is in the longer, or they are the same words in another order."""
    shorter = min(len(one), len(other))
    if LCSseq.similarity(one, other) >= LEAST_SHARE * shorter:
        blocks = LCSseq.editops(one, other).as_matching_blocks()
        shared = [word for b in blocks if b.size >= RUN for word in one[b.a : b.a + b.size]]
        if len(shared) >= LEAST_SHARE * shorter and length(shared) >= SHORTEST_MATCH:
            return True
    is_reordered = fuzz.token_sort_ratio(" ".join(one), " ".join(other), score_cutoff=92)
    return bool(is_reordered) and min(length(one), length(other)) >= SHORTEST_MATCH


def clusters(texts: Sequence[Words]) -> list[list[int]]:
    """The texts' positions, gathered so that each text is nearly the same as its cluster's first.

    A text is compared only with the few earlier ones with which it shares most runs of words.
    """
    firsts: dict[Words, list[int]] = defaultdict(list)
    members: dict[int, list[int]] = {}
    for position, text in enumerate(texts):
        holders = [firsts[run] for run in runs(text)]
        likely = Counter(first for some in holders for first in some).most_common(MOST_CANDIDATES)
        first = next((first for first, _ in likely if nearly_same(text, texts[first])), position)
        members.setdefault(first, []).append(position)
        for some in holders if first == position else ():
            if len(some) < MOST_CANDIDATES:  # a run that many have leads to none of them
                some.append(position)
    return list(members.values())


def side_by_side(texts: Sequence[str]) -> list[int]:
    """The texts' positions, in an order that puts similar ones next to each other."""
    vocabularies = [frozenset(words_of(text)) for text in texts]

    def likeness(one: int, other: int) -> float:
        shared = len(vocabularies[one] & vocabularies[other])
        return shared / (len(vocabularies[one]) + len(vocabularies[other]) - shared or 1)

    def arranged(some: list[int]) -> list[int]:
        """Line them up between two that differ most, and cut at the widest gap near the middle."""
        if len(some) < 3:
            return some
        right = min(some, key=lambda i: likeness(i, some[0]))
        left = min(some, key=lambda i: likeness(i, right))
        place = {i: likeness(i, right) - likeness(i, left) for i in some}
        line, margin = sorted(some, key=place.__getitem__), len(some) // 5
        cuts = range(margin + 1, len(line) - margin)
        cut = max(cuts, key=lambda at: place[line[at]] - place[line[at - 1]])
        return arranged(line[:cut]) + arranged(line[cut:])

    # Copies travel together, so that no cut can part them.
    copies: dict[frozenset[str], list[int]] = defaultdict(list)
    for position, vocabulary in enumerate(vocabularies):
        copies[vocabulary].append(position)
    order = arranged([same[0] for same in copies.values()])
    return [position for first in order for position in copies[vocabularies[first]]]
