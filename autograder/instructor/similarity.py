"""Compare short texts in any language, in time that grows about as fast as their number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

Words = tuple[str, ...]

WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+")  # Chinese has no spaces, so each character is one
MOST_WORDS = 400  # of one text that are compared
SHORTEST_MATCH = 12  # in words, or twice as many Chinese characters
LEAST_SHARE = 0.7  # of the shorter text
RUN = 3  # words in a row
FEWEST_RUNS = 3  # that two texts share, before they are compared
MOST_CANDIDATES = 3
MOST_ORDERED = 2500  # texts at once, because every pair of them is compared
DIMENSIONS = 1024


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
        candidates = (first for first, shared in likely if shared >= FEWEST_RUNS)
        first = next((first for first in candidates if nearly_same(text, texts[first])), position)
        members.setdefault(first, []).append(position)
        for some in holders if first == position else ():
            if len(some) < MOST_CANDIDATES:  # a run that many have leads to none of them
                some.append(position)
    return list(members.values())


def side_by_side(texts: Sequence[str]) -> list[int]:
    """The texts' positions, in an order in which each is followed by the most similar one left."""
    copies: dict[frozenset[str], list[int]] = defaultdict(list)
    for position, text in enumerate(texts):
        copies[frozenset(words_of(text))].append(position)
    distinct = [*copies]
    batches = (distinct[at : at + MOST_ORDERED] for at in range(0, len(distinct), MOST_ORDERED))
    return [position for batch in batches for words in _chain(batch) for position in copies[words]]


def _chain(vocabularies: Sequence[frozenset[str]]) -> Iterator[frozenset[str]]:
    """By the cosine between texts, in which a rare word weighs more than a common one."""
    vectors = np.zeros((len(vocabularies), DIMENSIONS), np.float32)
    for vector, words in zip(vectors, vocabularies, strict=True):
        vector[[crc32(word.encode()) % DIMENSIONS for word in words]] = 1
    vectors *= np.log(1 + len(vectors) / (1 + vectors.sum(axis=0)))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    likeness, used, at = vectors @ vectors.T, np.zeros(len(vectors), bool), 0
    for _ in vocabularies:
        yield vocabularies[at]
        used[at] = True
        at = int(np.where(used, -1, likeness[at]).argmax())
