"""Empirical Hankel blocks and tensors, as exact sparse counts."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, kron

from exactwfa.errors import InputError, require_choice, to_count
from exactwfa.kernels.words import to_words
from exactwfa.learning.hankel.contexts import Contexts, Side, frequent_contexts
from exactwfa.learning.hankel.samples import Array, Sample, Words, alphabet_of, count_tasks
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.matrix import positions
from exactwfa.types import FloatArray, Symbol, Word, WordLike

# Whether the left and the right contexts are anchored at the edges of the word.
STATISTICS = {
    "string": (True, True),
    "prefix": (True, False),
    "suffix": (False, True),
    "substring": (False, False),
}


class Counts(NamedTuple):
    """One task. Row a * P + u of `shifted` is that of the prefix u and the letter a."""

    block: csr_array
    shifted: csr_array
    of_rows: Array  # how often each context occurs by itself
    of_columns: Array
    size: int


def sides_of(statistic: str) -> tuple[Side, Side]:
    require_choice(statistic, STATISTICS, "statistic")
    left, right = STATISTICS[statistic]
    return Side(True, left), Side(False, right)


def count_pairs(sample: Sample, rows: Contexts, columns: Contexts) -> Counts:
    """Places with the same two nodes are counted together, so each place is touched once."""
    left, to_rows = rows.of_places(sample)
    right, to_columns = columns.of_places(sample)
    m = to_rows.shape[0]
    n = to_columns.shape[0]
    k = sample.k
    nodes = csr_array((sample.weights, (left, right)), (m, n))
    # A shift pairs the left node before a letter with the right node after it.
    next_letters = sample.letters[1:-1]
    before = (next_letters < k).nonzero()[0]
    places = (next_letters[before] * np.int64(m) + left[before], right[before + 1])
    across = csr_array((sample.weights[before], places), (k * m, n))
    # From nodes to contexts, in the block of each letter.
    shifted = kron(eye_array(k, dtype=np.int64), to_rows.T, "csr") @ across @ to_columns
    of_rows = to_rows.T @ nodes.sum(axis=1)
    of_columns = to_columns.T @ nodes.sum(axis=0)
    return Counts(to_rows.T @ nodes @ to_columns, shifted, of_rows, of_columns, sample.size)


@dataclass(frozen=True)
class EmpiricalHankel:
    """Integer counts on one basis, from `empirical_hankel`.

    Attributes
    ----------
    statistic, alphabet, prefixes, suffixes
    sizes : tuple of int
        The number of words of each task. Divided by it, the counts estimate the task's function.
    counts, shifted : tuple
        `counts[i]` is the sparse block of task i, and `shifted[i][symbol]` is one of its shifts.

    Examples
    --------
    >>> empirical_hankel(["a", "a", ""]).counts[0].toarray().tolist()
    [[1, 2], [2, 0]]
    """

    statistic: str
    alphabet: tuple[Symbol, ...]
    prefixes: tuple[Word, ...]
    suffixes: tuple[Word, ...]
    sizes: tuple[int, ...]
    counts: tuple[csr_array, ...]
    shifted: tuple[dict[Symbol, csr_array], ...]

    def to_numpy(self) -> tuple[FloatArray, FloatArray]:
        """The frequencies in float64, in the shapes (P, tasks, S) and (k, P, tasks, S).

        Examples
        --------
        >>> [x.shape for x in empirical_hankel(["a"]).to_numpy()]
        [(2, 1, 2), (1, 2, 1, 2)]
        """
        shape = (len(self.alphabet), len(self.prefixes), len(self.sizes), len(self.suffixes))
        require_at_most(MAX_ENTRIES, (shape[0] + 1) * math.prod(shape[1:]), "entries in blocks")
        block = np.stack([x.toarray() for x in self.counts], 1)
        sizes = np.array(self.sizes)[:, None]
        shifts = [np.stack([task[a].toarray() for task in self.shifted], 1) for a in self.alphabet]
        return block / sizes, np.reshape(shifts, shape) / sizes


def empirical_hankel(
    words: Words,
    related: Iterable[Words] = (),
    *,
    statistic: str = "string",
    prefixes: Iterable[WordLike] | None = None,
    suffixes: Iterable[WordLike] | None = None,
    basis_size: int = 200,
    max_length: int = 4,
) -> EmpiricalHankel:
    """Count, for each task, how often each prefix followed by each suffix occurs.

    Parameters
    ----------
    words : iterable of words, or mapping from words to counts
    related : iterable of samples
        Further tasks, which may differ in their alphabets.
    statistic : {"string", "prefix", "suffix", "substring"}
        Whether uv is counted as a whole word, or as that part of one.
    prefixes, suffixes : iterable of words, optional
    basis_size, max_length : int
        A side that is not given has the `basis_size` commonest words of up to `max_length` letters,
        with each task weighing the same, and the empty word first.

    Returns
    -------
    EmpiricalHankel

    Raises
    ------
    InputError
        If a sample is empty, or a side lists a word twice.

    Examples
    --------
    >>> empirical_hankel(["ab", "a"]).prefixes
    ((), ('a',), ('a', 'b'))
    """
    counts = count_tasks(words, related)
    given = [None if side is None else to_words(side) for side in (prefixes, suffixes)]
    alphabet = alphabet_of(counts, {a for side in given for word in side or () for a in word})
    samples = [Sample.of(task, alphabet) for task in counts]
    pooled = Sample.pooled(samples, [1] * len(samples))
    size, length = to_count(basis_size, "basis_size", 1), to_count(max_length, "max_length")
    rows, columns = (
        frequent_contexts(pooled, side, size, length, with_marks=False)
        if listed is None
        else _given(side, listed, alphabet)
        for side, listed in zip(sides_of(statistic), given, strict=True)
    )
    tasks = [count_pairs(sample, rows, columns) for sample in samples]
    height = len(rows.paths)
    shifts = (
        {symbol: task.shifted[a * height : (a + 1) * height] for a, symbol in enumerate(alphabet)}
        for task in tasks
    )
    left = rows.words(alphabet)
    right = columns.words(alphabet)
    sizes, blocks = tuple(task.size for task in tasks), tuple(task.block for task in tasks)
    return EmpiricalHankel(statistic, alphabet, left, right, sizes, blocks, tuple(shifts))


def _given(side: Side, words: Sequence[Word], alphabet: Sequence[Symbol]) -> Contexts:
    if len(set(words)) < len(words):
        raise InputError("a basis lists a word twice")
    number = positions(alphabet)
    paths = [tuple(number[a] for a in word[:: side.step]) for word in words]
    return Contexts(side, len(alphabet), paths)
