"""Finite blocks of the Hankel tensor H[u, i, v] = f(uv)[i]."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import product

from exactwfa.arithmetic.lists import items
from exactwfa.automata.builders import field_for
from exactwfa.automata.shapes import shaped
from exactwfa.automata.wfa import WFA, checked
from exactwfa.errors import InputError
from exactwfa.kernels.algebra import linear
from exactwfa.kernels.reduction import word_basis
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.words import (
    is_spelled_by_characters,
    require_known,
    shortlex,
    to_alphabet,
    to_symbol,
    to_word,
    to_words,
)
from exactwfa.linalg.export import inexact_arrays, weight_rows
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.exact_block import ExactBlock
from exactwfa.types import (
    AlphabetLike,
    Floats,
    Grid,
    RoundedArray,
    Symbol,
    Value,
    ValueLike,
    Word,
    WordKey,
    WordLike,
)


def hankel(
    f: WFA | Callable[..., ValueLike] | Mapping[WordKey, ValueLike],
    prefixes: Iterable[WordLike],
    suffixes: Iterable[WordLike],
    alphabet: AlphabetLike | None = None,
    *,
    floats: Floats = None,
    modulus: int | None = None,
) -> HankelBlock:
    """The block of the values f(uv), for prefixes u and suffixes v.

    A word that a mapping lacks is an error, and not a zero. A callable gets tuples whenever a
    symbol is not a single character.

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
    modulus : int, optional
        A prime p, to take the values modulo p. An automaton brings its own.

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
    field = field_for(f, modulus)
    source: WFA | BlackBox
    if not isinstance(f, WFA):
        alphabet = None if alphabet is None else to_alphabet(alphabet)
        as_strings = all(isinstance(word, str) for side in given for word in side)
        as_strings = as_strings and is_spelled_by_characters(alphabet or ())
        convert = field.converter(floats)
        source = BlackBox(f, alphabet, as_strings=as_strings, convert=convert, field=field)
    elif alphabet is None:
        source = f
    else:
        symbols = to_alphabet(alphabet)
        require_known([f.alphabet], symbols)
        source = WFA.from_representation(linear.with_symbols(f.representation, symbols))
    require_known([*rows, *columns], source.alphabet)
    return HankelBlock(source, rows, columns)


def _in_order(words: Iterable[WordLike]) -> Iterable[WordLike]:
    if isinstance(words, Set):
        return sorted(words, key=lambda word: shortlex(to_word(word)))
    return words if isinstance(words, str) else items(words)


class HankelBlock:
    """The values f(uv) for u in `prefixes` and v in `suffixes`. The function `hankel` makes one.

    Examples
    --------
    >>> block = hankel(len, ["", "a"], ["", "a", "aa"], alphabet="a")
    >>> block["a", "aa"]
    Fraction(3, 1)
    """

    def __init__(self, source: WFA | BlackBox, prefixes: list[Word], suffixes: list[Word]) -> None:
        self.exact = ExactBlock(source, tuple(prefixes), tuple(suffixes))
        if isinstance(source, BlackBox):
            self.exact.flat  # noqa: B018 - ask now, so that errors come where the block is made

    @property
    def prefixes(self) -> tuple[Word, ...]:
        """The words of the rows.

        Examples
        --------
        >>> hankel(len, ["", "a"], [""], alphabet="a").prefixes
        ((), ('a',))
        """
        return self.exact.prefixes

    @property
    def suffixes(self) -> tuple[Word, ...]:
        """The words of the columns.

        Examples
        --------
        >>> hankel(len, [""], ["", "a"], alphabet="a").suffixes
        ((), ('a',))
        """
        return self.exact.suffixes

    @property
    def alphabet(self) -> tuple[Symbol, ...]:
        """The symbols of the function.

        Examples
        --------
        >>> hankel(len, [""], [""], alphabet="ba").alphabet
        ('a', 'b')
        """
        return self.exact.source.alphabet

    @property
    def n_inputs(self) -> int:
        """The number of inputs of the function.

        Examples
        --------
        >>> hankel({"": [[1], [2]]}, [""], [""], alphabet="a").n_inputs
        2
        """
        return self.exact.source.n_inputs

    @property
    def is_matrix_valued(self) -> bool:
        """Whether the values of the function are matrices.

        Examples
        --------
        >>> hankel({"": [[1], [2]]}, [""], [""], alphabet="a").is_matrix_valued
        True
        """
        return self.exact.value_axes > 1

    @property
    def n_outputs(self) -> int:
        """The number of outputs of the function.

        Examples
        --------
        >>> hankel({"": (1, 2)}, [""], [""], alphabet="a").n_outputs
        2
        """
        return self.exact.source.n_outputs

    @property
    def is_vector_valued(self) -> bool:
        """Whether the values of the function are tuples.

        Examples
        --------
        >>> hankel({"": (1, 2)}, [""], [""], alphabet="a").is_vector_valued
        True
        """
        return self.exact.value_axes > 0

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns of `flatten()`.

        Examples
        --------
        >>> hankel({"": (1, 2)}, [""], [""], alphabet="a").shape
        (1, 2)
        """
        return self.exact.shape

    def __repr__(self) -> str:
        outputs = f", {self.n_outputs} outputs" if self.is_vector_valued else ""
        inputs = f", {self.n_inputs} inputs" if self.is_matrix_valued else ""
        sides = f"{len(self.prefixes)} prefixes, {len(self.suffixes)} suffixes"
        return f"<HankelBlock: {sides}{inputs}{outputs}>"

    def __str__(self) -> str:
        from exactwfa.display.views import block_view

        return block_view(self).text()

    def _repr_markdown_(self) -> str:
        from exactwfa.display.views import block_view

        return block_view(self).markdown()

    def __getitem__(self, place: tuple[WordLike, WordLike]) -> Value:
        """`block[u, v]` is f(uv)."""
        if type(place) is not tuple or len(place) != 2:
            raise InputError("an entry is named by two words: block[prefix, suffix]")
        prefix, suffix = map(to_word, place)
        if prefix not in self.prefixes or suffix not in self.suffixes:
            raise InputError(f"the block has no entry at prefix {prefix} and suffix {suffix}")
        i = self.prefixes.index(prefix)
        j = self.suffixes.index(suffix)
        columns = range(j, self.shape[1], len(self.suffixes))
        rows = range(i, self.shape[0], len(self.prefixes))
        flat = self.exact.flat
        entries = [flat.field.to_weight(flat[place]) for place in product(rows, columns)]
        return shaped(entries, (len(rows), len(columns))[2 - self.exact.value_axes :])

    def flatten(self) -> Grid:
        """The matrix with a row for each prefix, and the slices of the outputs side by side.

        With several inputs, all the rows of the first come before those of the second.

        Returns
        -------
        tuple of rows of weights

        Examples
        --------
        >>> hankel(len, ["a"], ["", "a"], alphabet="a").flatten()
        ((Fraction(1, 1), Fraction(2, 1)),)
        """
        return weight_rows(self.exact.flat)

    def tensor(self) -> tuple[Grid, ...]:
        """The values, indexed by row of `flatten`, by output and by suffix.

        Returns
        -------
        nested tuples of weights

        Examples
        --------
        >>> hankel({"": (5, 7)}, [""], [""], alphabet="a").tensor()[0][1][0]
        Fraction(7, 1)
        """
        width = len(self.suffixes)
        tops = [i * len(self.suffixes) for i in range(self.n_outputs)]
        return tuple(tuple(row[top : top + width] for top in tops) for row in self.flatten())

    def shifted(self, symbol: Symbol) -> Grid:
        """The values f(u symbol v), arranged as in `flatten`.

        Parameters
        ----------
        symbol : str or int

        Returns
        -------
        tuple of rows of weights

        Raises
        ------
        InputError
            If the symbol is unknown, or a table lacks a value.

        Examples
        --------
        >>> hankel(len, ["a"], ["", "a"], alphabet="a").shifted("a")
        ((Fraction(2, 1), Fraction(3, 1)),)
        """
        symbol = to_symbol(symbol)
        require_known([(symbol,)], self.alphabet)
        return weight_rows(self.exact.shifted(symbol))

    def to_numpy(self) -> tuple[RoundedArray, RoundedArray]:
        """Round the block and its shifts to float64, or to complex128 if a value is not real.

        Returns
        -------
        flattening : ndarray
        shifts : ndarray
            A matrix for each symbol, in the order of the alphabet.

        Examples
        --------
        >>> hankel(len, ["a"], ["", "a"], alphabet="a").to_numpy()
        (array([[1., 2.]]), array([[[2., 3.]]]))
        """
        import numpy as np

        self.exact.require_room(len(self.alphabet) + 1)
        shifted = [self.exact.shifted(symbol) for symbol in self.alphabet]
        flattening, *shifts = inexact_arrays([self.exact.flat, *shifted])
        return flattening, np.array(shifts, flattening.dtype).reshape(len(shifts), *self.shape)

    def rank(self) -> int:
        """The exact rank of the flattening, which is a lower bound on the rank of f.

        Returns
        -------
        int

        Examples
        --------
        >>> hankel(len, ["", "a", "aa"], ["", "a", "aa"], alphabet="a").rank()
        2
        """
        return self.exact.rank()

    def factorize(self) -> tuple[Grid, Grid]:
        """A rank factorization of the flattening.

        Returns
        -------
        P, S : tuples of rows of weights
            Their product is the flattening, and `rank()` is their inner dimension.

        Examples
        --------
        >>> hankel(len, ["aa"], ["", "a"], alphabet="a").factorize()
        (((Fraction(2, 1),),), ((Fraction(1, 1), Fraction(3, 2)),))
        """
        left, right = self.exact.factors()
        return weight_rows(left), weight_rows(right)

    def basis(self) -> tuple[list[Word] | list[tuple[Word, int]], list[tuple[Word, int]]]:
        """The earliest independent rows and columns.

        Returns
        -------
        rows : list of prefixes, or of (prefix, input) if the values are matrices
        columns : list of (suffix, output)

        Examples
        --------
        >>> hankel(len, [""], ["", "a"], alphabet="a").basis()
        ([()], [(('a',), 0)])
        """
        rows, columns = self.exact.basis()
        places = [self.exact.row(i) for i in rows]
        prefixes = places if self.is_matrix_valued else [prefix for prefix, _ in places]
        return prefixes, [self.exact.column(j) for j in columns]


def complete_basis(f: WFA, *, per_output: bool = False) -> tuple[list[Word], list[Word]]:
    """Prefixes and suffixes on which the Hankel block has the rank of f.

    The words are the earliest that are independent modulo a prime, which are nearly always the
    earliest of all. With several outputs, the suffixes need not be the fewest possible.

    Parameters
    ----------
    f : WFA
    per_output : bool
        Add the words that make each output's own slice complete too.

    Returns
    -------
    prefixes, suffixes : lists of words
        The empty word comes first. There are `rank()` prefixes, the fewest possible, and as many
        suffixes for one output. With several inputs or outputs, a word is taken only if
        it raises the rank.

    Examples
    --------
    >>> complete_basis(WFA.from_expression("a"))
    ([(), ('a',)], [(), ('a',)])
    """
    minimal = [checked(f).minimize().representation]
    if per_output and f.n_outputs > 1:
        minimal += map(minimize, linear.components(minimal[0]))
    prefixes = {(), *(word for g in minimal for word in word_basis.prefix_basis(g))}
    suffixes = {(), *(word for g in minimal for word in word_basis.suffix_basis(g))}
    return sorted(prefixes, key=shortlex), sorted(suffixes, key=shortlex)
