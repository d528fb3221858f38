"""The prefixes and suffixes of a large Hankel block that a table can fill, with its shifts."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence

from exactwfa.kernels.words import shortlex
from exactwfa.types import Symbol, Word


def sides_in_table(
    words: Collection[Word], alphabet: Sequence[Symbol], n_outputs: int
) -> tuple[list[Word], list[Word]]:
    """The block with the most room for rank, of those that a greedy search meets.

    It starts with every possible prefix, and adds the suffix that loses the fewest of them. For all
    words up to a length, that splits the length evenly. For the values of a block, it finds the
    block. Both sides are closed, and hold the empty word even if the table cannot fill that row.
    """

    def fitting(prefixes: list[Word], suffix: Word) -> list[Word]:
        for tail in [*((a, *suffix) for a in alphabet), suffix]:
            prefixes = [u for u in prefixes if u + tail in words]
        return _closed(prefixes)

    prefixes = fitting(sorted({word[:-1] for word in words}, key=len), ())
    suffixes: list[Word] = []
    best: tuple[list[Word], int] = [()], 1  # the prefixes, and how many of the suffixes
    best_room = 0, 0
    # Each suffix waits with the number of prefixes that it kept when last tried, which only falls.
    empty: Word = ()
    waiting = [(-len(prefixes), shortlex(empty), empty)]
    while waiting and -waiting[0][0] >= max(best_room[0], 1):
        count, order, suffix = heapq.heappop(waiting)
        kept = fitting(prefixes, suffix)
        if len(kept) < -count:
            heapq.heappush(waiting, (-len(kept), order, suffix))
            continue
        prefixes = kept
        suffixes.append(suffix)
        width = n_outputs * len(suffixes)
        room = min(len(prefixes), width), len(prefixes) * width
        if room > best_room:
            best = (prefixes, len(suffixes))
            best_room = room
        for longer in ((a, *suffix) for a in alphabet):
            heapq.heappush(waiting, (count, shortlex(longer), longer))
    return sorted(best[0], key=shortlex), sorted(suffixes[: best[1]] or [()], key=shortlex)


def _closed(by_length: list[Word]) -> list[Word]:
    """The words whose prefixes are all among them."""
    kept: dict[Word, None] = {}
    for word in by_length:
        if not word or word[:-1] in kept:
            kept[word] = None
    return list(kept)
