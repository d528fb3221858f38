"""Finite blocks of the Hankel tensor H[u, i, v] = f(uv)[i]."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

from exactwfa.arithmetic.weights import Floats, Weight, converter, to_weight
from exactwfa.automata.wfa import WFA, checked, record, wrap
from exactwfa.errors import InputError
from exactwfa.kernels.algebra import linear
from exactwfa.kernels.construct import items
from exactwfa.kernels.reduction import word_basis
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import (
    Symbol,
    Word,
    is_spelled_by_characters,
    require_known,
    shortlex,
    to_alphabet,
    to_symbol,
    to_word,
    to_words,
)
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.closure.chooser import matrix_rank, row_space
from exactwfa.linalg.closure.independent import basis_steps
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace, step_vectors
from exactwfa.linalg.export import float_array, weight_rows
from exactwfa.linalg.matrix import Matrix
from exactwfa.realization.black_box import BlackBox

Grid = tuple[tuple[Weight, ...], ...]


def hankel(
    f: WFA | Callable[..., Weight] | Mapping[Any, Weight],
    prefixes: Iterable[Iterable[Symbol]],
    suffixes: Iterable[Iterable[Symbol]],
    alphabet: Iterable[Symbol] | None = None,
    *,
    floats: Floats = None,
) -> HankelBlock:
    """The block of the values f(uv), for prefixes u and suffixes v.

    Parameters
    ----------
    f : WFA, callable, or mapping from words to values
        A callable gets `str` words if all the words here are `str`, and tuples otherwise.
    prefixes, suffixes : iterable of words
    alphabet : iterable of symbols, optional
        A callable or a mapping needs it.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.

    Returns
    -------
    HankelBlock

    Raises
    ------
    InputError
        If a word has an unknown symbol, or the mapping lacks a value.

    Examples
    --------
    >>> hankel(len, ["", "a"], ["", "a"], alphabet="a").rank()
    2
    """
    given = [_in_order(prefixes), _in_order(suffixes)]
    rows, columns = map(to_words, given)
    source: WFA | BlackBox
    if not isinstance(f, WFA):
        alphabet = None if alphabet is None else to_alphabet(alphabet)
        as_strings = all(isinstance(word, str) for side in given for word in side)
        as_strings = as_strings and is_spelled_by_characters(alphabet or ())
        source = BlackBox(f, alphabet, as_strings=as_strings, convert=converter(floats))
    elif alphabet is None:
        source = f
    else:
        require_known([f.alphabet], symbols := to_alphabet(alphabet))
        source = wrap(linear.with_symbols(record(f), symbols))
    require_known([*rows, *columns], source.alphabet)
    return HankelBlock(source, rows, columns)


def _in_order(words: Any) -> Any:
    if isinstance(words, Set):
        return sorted(words, key=lambda word: shortlex(to_word(word)))
    return words if isinstance(words, str) else items(words)


class HankelBlock:
    """The values f(uv) for u in `prefixes` and v in `suffixes`. Made by `hankel`."""

    def __init__(self, source: WFA | BlackBox, prefixes: list[Word], suffixes: list[Word]) -> None:
        self._source, self._prefixes, self._suffixes = source, tuple(prefixes), tuple(suffixes)
        if isinstance(source, BlackBox):
            self._require_room()
            self._flat  # noqa: B018 - ask now, so that errors come where the block is made

    @property
    def prefixes(self) -> tuple[Word, ...]:
        return self._prefixes

    @property
    def suffixes(self) -> tuple[Word, ...]:
        return self._suffixes

    @property
    def alphabet(self) -> tuple[Symbol, ...]:
        return self._source.alphabet

    @property
    def n_outputs(self) -> int:
        return self._source.n_outputs

    @property
    def is_vector_valued(self) -> bool:
        return self._source.is_vector_valued

    @property
    def shape(self) -> tuple[int, int]:
        """Of the flattening."""
        return len(self._prefixes), self.n_outputs * len(self._suffixes)

    def __repr__(self) -> str:
        outputs = f", {self.n_outputs} outputs" * self.is_vector_valued
        sides = f"{len(self._prefixes)} prefixes, {len(self._suffixes)} suffixes"
        return f"<HankelBlock: {sides}{outputs}>"

    def __str__(self) -> str:
        from exactwfa.display.views import block_view

        return block_view(self).text()

    def _repr_html_(self) -> str:
        from exactwfa.display.views import block_view

        return block_view(self).html()

    def __getitem__(self, place: tuple[Any, Any]) -> Any:
        """`block[u, v]` is f(uv)."""
        if type(place) is not tuple or len(place) != 2:
            raise InputError("an entry is named by two words: block[prefix, suffix]")
        prefix, suffix = map(to_word, place)
        if prefix not in self._prefixes or suffix not in self._suffixes:
            raise InputError(f"the block has no entry at prefix {prefix} and suffix {suffix}")
        i, j = self._prefixes.index(prefix), self._suffixes.index(suffix)
        columns = range(j, self.shape[1], len(self._suffixes))
        values = tuple(to_weight(self._flat[i, column]) for column in columns)
        return values if self.is_vector_valued else values[0]

    def flatten(self) -> Grid:
        """The matrix with a row for each prefix, and the slices of the outputs side by side."""
        return weight_rows(self._flat)

    def tensor(self) -> tuple[Grid, ...]:
        """Indexed by prefix, output and suffix."""
        width, outputs = len(self._suffixes), range(self.n_outputs)
        return tuple(
            tuple(row[i * width : (i + 1) * width] for i in outputs) for row in self.flatten()
        )

    def shifted(self, symbol: Any) -> Grid:
        """The flattening of the values f(u symbol v)."""
        require_known([(symbol := to_symbol(symbol),)], self.alphabet)
        return weight_rows(self._values((symbol,)))

    def to_numpy(self) -> tuple[Any, Any]:
        """The nearest float64 arrays: the flattening, and its shifts in alphabet order."""
        import numpy as np

        self._require_room(len(self.alphabet) + 1)
        shifts = [float_array(self._values((symbol,))) for symbol in self.alphabet]
        return float_array(self._flat), np.array(shifts).reshape(len(shifts), *self.shape)

    def rank(self) -> int:
        """The exact rank of the flattening: a lower bound on the rank of f."""
        if isinstance(self._source, WFA) and self._source.n_states < min(self.shape):
            forward, backward = self._features
            return matrix_rank(row_space(forward).basis @ backward)
        return matrix_rank(self._flat)

    def factorize(self) -> tuple[Grid, Grid]:
        """(P, S) with P S the flattening, and `rank()` as their inner dimension."""
        left, right = self._factors()
        return weight_rows(left), weight_rows(right)

    def basis(self) -> tuple[list[Word], list[tuple[Word, int]]]:
        """The earliest independent rows (prefixes) and columns (suffix and output)."""
        rank = self.rank()
        rows, columns = (
            basis_steps(side, [], rank, least=True) for side in (self._flat, self._flat.T)
        )
        return [self._prefixes[i] for _, i in rows], [self._column(j) for _, j in columns]

    def _column(self, j: int) -> tuple[Word, int]:
        output, place = divmod(j, len(self._suffixes))
        return self._suffixes[place], output

    def _factors(self) -> tuple[Matrix, Matrix]:
        return self._row_space.restricted()[0], self._row_space.basis

    @cached_property
    def _row_space(self) -> Subspace:
        return row_space(self._flat)

    @cached_property
    def _flat(self) -> Matrix:
        return self._values(())

    @cached_property
    def _features(self) -> tuple[Matrix, Matrix]:
        assert isinstance(self._source, WFA)
        f = record(self._source)
        mirrored = [suffix[::-1] for suffix in self._suffixes]
        return _word_vectors(f, self._prefixes), _word_vectors(f.transposed(), mirrored).T

    def _values(self, middle: Word) -> Matrix:
        source = self._source
        if isinstance(source, WFA):
            forward, backward = self._features
            for symbol in middle:
                forward @= record(source).transitions[symbol]
            return forward @ backward
        values = [[source(u + middle + v) for v in self._suffixes] for u in self._prefixes]
        self._require_room()  # again, now that the number of outputs is known
        rows = [[value[i] for i in range(self.n_outputs) for value in row] for row in values]
        return Matrix.from_lists(rows, self.shape[1])

    def _require_room(self, copies: int = 1) -> None:
        height, width = self.shape
        require_at_most(MAX_ENTRIES, copies * height * width, "entries in a Hankel block")


def _word_vectors(f: Representation, words: Sequence[Word]) -> Matrix:
    """Each initial row times each word's matrices, by way of the tree of the words."""
    letter = {symbol: a for a, symbol in enumerate(f.alphabet)}
    nodes: dict[Step, int] = {}
    ends = []
    for root in range(f.initial.shape[0]):
        for word in words:
            node = nodes.setdefault((ROOT, root), len(nodes))
            for symbol in word:
                node = nodes.setdefault((node, letter[symbol]), len(nodes))
            ends.append(node)
    vectors = step_vectors(f.initial, f.matrices, list(nodes))
    if vectors.is_full:
        rows = vectors.lists()
        return Matrix.from_lists([rows[node] for node in ends], f.n_states)
    return Matrix.from_vectors([vectors.row(node) for node in ends], f.n_states)


def complete_basis(f: WFA, *, per_output: bool = False) -> tuple[list[Word], list[Word]]:
    """Prefixes and suffixes, the empty word first, on which the block has the rank of f.

    There are `rank()` prefixes, the fewest possible, and as many suffixes for one output. With
    several, a suffix is taken only if it raises the rank. `per_output` adds the words that make
    each output's own slice complete too.
    """
    minimal = [record(checked(f).minimize())]
    if per_output and f.n_outputs > 1:
        minimal += map(minimize, linear.components(minimal[0]))
    prefixes = {(), *(word for g in minimal for word in word_basis.prefix_basis(g))}
    suffixes = {(), *(word for g in minimal for word in word_basis.suffix_basis(g))}
    return sorted(prefixes, key=shortlex), sorted(suffixes, key=shortlex)
