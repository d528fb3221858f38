"""Empirical Hankel blocks and tensors, as exact sparse counts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, kron

from exactwfa.errors import InputError, require_choice, to_count
from exactwfa.kernels.words import Symbol, Word, to_words
from exactwfa.learning.contexts import Contexts, Side, frequent_contexts
from exactwfa.learning.samples import Array, Sample, alphabet_of, count_tasks
from exactwfa.limits import MAX_ENTRIES, require_at_most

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
    (left, to_rows), (right, to_columns) = rows.of_places(sample), columns.of_places(sample)
    (m, _), (n, _), k = to_rows.shape, to_columns.shape, sample.k
    nodes = csr_array((sample.weights, (left, right)), (m, n))
    before = (sample.letters[1:-1] < k).nonzero()[0]
    places = (sample.letters[before + 1] * np.int64(m) + left[before], right[before + 1])
    across = csr_array((sample.weights[before], places), (k * m, n))
    shifted = kron(eye_array(k, dtype=np.int64), to_rows.T, "csr") @ across @ to_columns
    of_rows, of_columns = to_rows.T @ nodes.sum(axis=1), to_columns.T @ nodes.sum(axis=0)
    return Counts(to_rows.T @ nodes @ to_columns, shifted, of_rows, of_columns, sample.size)


@dataclass(frozen=True)
class EmpiricalHankel:
    """Integer counts on one basis: `counts[i]` is task i's block, `shifted[i][symbol]` a shift.

    Divided by `sizes[i]`, they estimate the task's function for the statistic.
    """

    statistic: str
    alphabet: tuple[Symbol, ...]
    prefixes: tuple[Word, ...]
    suffixes: tuple[Word, ...]
    sizes: tuple[int, ...]
    counts: tuple[csr_array, ...]
    shifted: tuple[dict[Symbol, csr_array], ...]

    def to_numpy(self) -> tuple[Array, Array]:
        """The frequencies in float64, in the shapes (P, tasks, S) and (k, P, tasks, S)."""
        shape = (len(self.alphabet), len(self.prefixes), len(self.sizes), len(self.suffixes))
        require_at_most(
            MAX_ENTRIES, (shape[0] + 1) * math.prod(shape[1:]), "entries in full blocks"
        )
        sizes = np.array(self.sizes)[:, None]
        shifts = [np.stack([task[a].toarray() for task in self.shifted], 1) for a in self.alphabet]
        return np.stack([x.toarray() for x in self.counts], 1) / sizes, np.reshape(
            shifts, shape
        ) / sizes


def empirical_hankel(
    words: Any,
    related: Any = (),
    *,
    statistic: str = "string",
    prefixes: Any = None,
    suffixes: Any = None,
    basis_size: int = 200,
    max_length: int = 4,
) -> EmpiricalHankel:
    """Count, for each task, how often uv is a word, a "prefix", a "suffix" or a "substring" of one.

    A side that is not given has the `basis_size` commonest words of up to `max_length` letters,
    with each task weighing the same, and the empty word first. Tasks may differ in their alphabets.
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
    tasks, height = [count_pairs(sample, rows, columns) for sample in samples], len(rows.paths)
    shifts = (
        {symbol: task.shifted[a * height : (a + 1) * height] for a, symbol in enumerate(alphabet)}
        for task in tasks
    )
    basis = (
        tuple(tuple(alphabet[a] for a in path[:: x.side.step]) for path in x.paths)
        for x in (rows, columns)
    )
    return EmpiricalHankel(
        statistic,
        alphabet,
        next(basis),
        next(basis),
        tuple(t.size for t in tasks),
        tuple(t.block for t in tasks),
        tuple(shifts),
    )


def _given(side: Side, words: Sequence[Word], alphabet: Sequence[Symbol]) -> Contexts:
    if len(set(words)) < len(words):
        raise InputError("a basis lists a word twice")
    number = {symbol: a for a, symbol in enumerate(alphabet)}
    return Contexts(
        side, len(alphabet), [tuple(number[a] for a in word[:: side.step]) for word in words]
    )
