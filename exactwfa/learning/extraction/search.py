"""The search for a small basis that shows all the states of a function.

A round fits an automaton, and collects prefixes and suffixes of the words that it gets wrong.
They widen the block, which is cheap. Only those that add something join the basis, where each
costs a row or a column for every letter.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from exactwfa.learning.extraction.answers import Answers, Code, largest_by_length
from exactwfa.learning.extraction.blocks import Basis, Block
from exactwfa.learning.extraction.evaluation import Trials
from exactwfa.learning.extraction.probes import Probes
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral.algorithm import Arrays

_MAX_BASIS = 200  # words on one side end the search, which keeps the decompositions quick
_MAX_ROUNDS = 40
_QUIET_ROUNDS = 2  # in a row that find no new state end the search
_SOURCES = 3  # of candidates: the shortest wrong words, the most wrong ones, and the shifts
_CANDIDATES = 16  # new prefixes, and new suffixes, from each source in a round
_LEADING_SHARE = 0.7  # of a block's rank; at full rank, a square block explains any shift
_PROBES = 600  # in a round
_DETOURS = 40_000  # before the search ends, times the share of zeros, behind which states can hide
_NEARLY_ALL = 0.9  # a share of zeros
_DETOUR_SHARE = 0.6  # at most, of the queries that are left
_SEARCHES_FOR_SUPPORT = 20  # draws of probes, before a function is taken for zero
_WRONG = 1000  # times the unit roundoff: a relative error that rounding does not explain
_ALWAYS_WRONG = 0.1  # the same for formats of very few digits
_MAX_LEVERAGE = 4.0  # the squared norm of the coefficients that give a row from those of the basis
_NEARLY_BEST = 0.25  # a shorter word is preferred if it has this share of the best leverage
_RIDGE = 1e-10  # gives a direction that the basis lacks a huge leverage, and not an infinite one


class Found(NamedTuple):
    block: Block
    widest: Block  # the last block that was tried, which holds the basis
    is_settled: bool  # whether further words showed no further states

    @property
    def basis(self) -> Basis:
        return self.block.basis


def search(answers: Answers, probes: Probes, budget: int, max_length: int | None) -> Found:
    n_probes = min(_PROBES, budget // 10)
    basis = Basis([""], [""])
    block = Block(answers, basis)
    block.shifted()  # always asked for at once, so that the budget counts them
    widest = block
    lengths = search_lengths(answers, 0, max_length)
    probes.ask(word for word in probes.shortest(n_probes) if len(word) in lengths)
    for _ in range(_SEARCHES_FOR_SUPPORT):
        if probes.nonzero() or len(answers) + 2 * n_probes > budget:
            break
        probes.draw(n_probes, lengths, block.arrays(0))
    if not probes.nonzero():
        return Found(block, widest, is_settled=True)
    n_sure = 0
    quiet_rounds = 0
    for _ in range(_MAX_ROUNDS):
        if len(answers) + n_probes > budget:
            break
        rank = widest.rank()
        arrays = block.arrays(rank)
        words = probes.draw(n_probes, search_lengths(answers, n_sure, max_length), arrays)
        if quiet_rounds:
            probes.detours(_n_detours(answers, block, budget - len(answers)), *basis)
        if rank and not quiet_rounds and not widest.has_gap_at(rank):
            candidates = _heavy_candidates(answers, basis)
        else:
            candidates = _candidates(answers, block, arrays, words + probes.nonzero())
        wider = affordable(basis, candidates, budget - len(answers), blocks=1)
        if wider == basis != candidates:
            break
        widest = Block(answers, wider)
        wanted = _spanning(widest, basis)
        basis = affordable(basis, wanted, budget - len(answers), blocks=len(answers.letters))
        block = Block(answers, basis)
        block.shifted()
        if basis != wanted or wider != candidates or max(map(len, basis)) >= _MAX_BASIS:
            break
        quiet_rounds = quiet_rounds + 1 if widest.n_sure() <= n_sure else 0
        if quiet_rounds == _QUIET_ROUNDS:
            return Found(block, widest, is_settled=True)
        n_sure = max(n_sure, widest.n_sure())
    return Found(block, widest, is_settled=False)


def search_lengths(answers: Answers, rank: int, max_length: int | None) -> range:
    """With few letters, it takes longer words to reach as many states."""
    if max_length is None:
        return range(25 + 2 * rank // len(answers.letters) ** 2)
    return range(max_length + 1)


def _n_detours(answers: Answers, block: Block, queries: int) -> int:
    """States hide behind zeros. With very many, about all detours of two letters are tried."""
    prefixes, suffixes = block.basis
    share = block.zero_share()
    wanted = _DETOURS * share
    if share > _NEARLY_ALL:
        wanted = max(wanted, len(prefixes) * len(answers.letters) ** 2 * len(suffixes))
    return int(min(wanted, _DETOUR_SHARE * queries))


def _candidates(answers: Answers, block: Block, arrays: Arrays, words: list[Code]) -> Basis:
    """The basis, and then the words that are likeliest to show a state that it lacks."""
    words = sorted(dict.fromkeys(words), key=len)
    trials = Trials(answers, words)
    errors = trials.errors(arrays).max(axis=1)
    sizes = abs(trials.values).max(axis=1)
    lengths = np.array([len(word) for word in words])
    largest = largest_by_length(lengths, sizes)
    tolerance = min(_WRONG * answers.precision().unit_roundoff, _ALWAYS_WRONG)
    is_wrong = errors > tolerance * np.where(sizes > 0, sizes, largest[lengths])
    shortest_wrong = [words[i] for i in np.argsort(~is_wrong, kind="stable")]
    # The rounding of a large value may exceed the whole of a small one that is missed.
    most_wrong = [words[i] for i in np.lexsort((-errors, ~is_wrong))]
    candidates = block.basis
    for wrong in (shortest_wrong, most_wrong):
        candidates = _with_splits(candidates, map(_splits, wrong))
    return _with_splits(candidates, _unexplained_shifts(answers, block, len(arrays.initial)))


def _heavy_candidates(answers: Answers, basis: Basis) -> Basis:
    """While no gap is in sight, the search may never finish, so the large values come first."""
    block = Block(answers, basis, evenness=0)
    rank = int(_LEADING_SHARE * block.n_above_noise())
    for _ in range(_SOURCES):
        basis = _with_splits(basis, _unexplained_shifts(answers, block, rank))
    return basis


def _splits(word: Code) -> Basis:
    cuts = range(len(word) + 1)
    return Basis([word[:cut] for cut in cuts], [word[cut:] for cut in reversed(cuts)])


def _unexplained_shifts(answers: Answers, block: Block, rank: int) -> Iterable[Basis]:
    """Where the block of a letter leaves the row space or the column space most."""
    left, _, solved, values = block.truncation.leading(rank)
    right = solved * values[:rank]
    shifted = block.shifted()
    errors = abs(shifted - left @ (left.T @ shifted @ right) @ right.T)
    prefixes, suffixes = block.basis
    errors = errors.reshape(-1, len(suffixes), errors.shape[2] // len(suffixes)).max(axis=2)
    for row in np.argsort(-errors.max(axis=1), kind="stable"):
        letter, prefix = divmod(row, len(prefixes))
        joint = answers.letters[letter]
        yield Basis([prefixes[prefix] + joint], [joint + suffixes[errors[row].argmax()]])


def _with_splits(basis: Basis, splits: Iterable[Basis]) -> Basis:
    prefixes, suffixes = map(dict.fromkeys, basis)
    for split in splits:
        prefixes.update(dict.fromkeys(split.prefixes))
        suffixes.update(dict.fromkeys(split.suffixes))
        if len(prefixes) + len(suffixes) >= sum(map(len, basis)) + 2 * _CANDIDATES:
            break
    return Basis(list(prefixes), list(suffixes))


def affordable(basis: Basis, wanted: Basis, queries: int, blocks: int) -> Basis:
    """As much of `wanted`, which starts with `basis`, as the queries pay for in so many blocks."""
    entries = len(basis.prefixes) * len(basis.suffixes) + queries // blocks
    rows, columns = map(len, wanted)
    while rows * columns > entries:
        if rows - len(basis.prefixes) > columns - len(basis.suffixes):
            rows -= 1
        else:
            columns -= 1
    return Basis(wanted.prefixes[:rows], wanted.suffixes[:columns])


def _spanning(block: Block, basis: Basis) -> Basis:
    """The basis, with those words of the block that it needs to span the block stably."""
    rank = block.rank()
    left, _, solved, values = block.truncation.leading(rank)
    prefixes, suffixes = block.basis
    right = (solved * values[:rank]).reshape(len(suffixes), len(solved) // len(suffixes), rank)
    return Basis(
        _spanning_words(prefixes, left[:, None], len(basis.prefixes)),
        _spanning_words(suffixes, right, len(basis.suffixes)),
    )


def _spanning_words(words: list[Code], vectors: Array, n_kept: int) -> list[Code]:
    """A greedy choice for the largest volume. Each word has a stack of vectors."""
    chosen = list(range(n_kept))
    rank = vectors.shape[2]
    while rank:
        spanned = vectors[chosen].reshape(-1, rank)
        inverse = np.linalg.inv(spanned.T @ spanned + _RIDGE * np.eye(rank))
        images = (vectors.reshape(-1, rank) @ inverse).reshape(vectors.shape)
        leverages = (images * vectors).sum(axis=(1, 2))
        leverages[chosen] = 0
        if leverages.max() <= _MAX_LEVERAGE:
            break
        good = np.flatnonzero(leverages >= max(_MAX_LEVERAGE, _NEARLY_BEST * leverages.max()))
        chosen.append(min(good.tolist(), key=lambda i: len(words[i])))
    return [words[i] for i in chosen]
