"""Automata for common functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO, Scalar, converter, rounded_text
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief, inside
from exactwfa.kernels.construct import from_entries, state_numbers, to_matrix, to_row
from exactwfa.kernels.words import require_known, to_alphabet, to_symbol, to_word
from exactwfa.linalg.field import Field, join
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.prime_field import field_of
from exactwfa.types import (
    AlphabetLike,
    ArrayLike,
    Floats,
    State,
    Symbol,
    SymbolKey,
    ValueLike,
    WordLike,
)

# How far from 1 a row may add up: enough for bfloat16, and for a small table with three decimals.
_ROUNDING = fmpq(1, 200)


def field_for(source: object, modulus: int | None) -> Field:
    """As `field_of`, but an automaton brings its own modulus, and any other is refused."""
    field = field_of(modulus)
    if not isinstance(source, WFA):
        return field
    if modulus is not None:
        join(source.representation.field, field)
    return field_of(source.modulus)


def constant(
    value: ValueLike, alphabet: AlphabetLike, *, floats: Floats = None, modulus: int | None = None
) -> WFA:
    """The function with one value on every word.

    Parameters
    ----------
    value : weight, or tuple of weights
    alphabet : iterable of symbols
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

    Returns
    -------
    WFA

    Raises
    ------
    InputError
        If the value is not a weight.

    Examples
    --------
    >>> constant(3, "ab")("abba")
    Fraction(3, 1)
    """
    transitions = {symbol: [[1]] for symbol in to_alphabet(alphabet)}
    return WFA([1], transitions, [value], floats=floats, modulus=modulus)


def count(factor: WordLike, alphabet: AlphabetLike, *, modulus: int | None = None) -> WFA:
    """The function that counts a letter or a longer factor in a word, overlaps included.

    Parameters
    ----------
    factor : word
    alphabet : iterable of symbols
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

    Returns
    -------
    WFA

    Raises
    ------
    InputError
        If the factor has a symbol outside the alphabet.

    Examples
    --------
    >>> count("aa", "ab")("aaab")
    Fraction(2, 1)
    """
    word = to_word(factor)
    symbols = to_alphabet(alphabet)
    require_known([word], symbols)
    if not word:
        return length(symbols, modulus=modulus) + constant(1, symbols, modulus=modulus)
    field = field_of(modulus)
    one = field.one
    last = len(word)
    arcs = {symbol: [(0, 0, one), (last, last, one)] for symbol in symbols}
    for i, symbol in enumerate(word):
        arcs[symbol].append((i, i + 1, one))
    f = from_entries(last + 1, [(0, one)], arcs, [(last, 0, one)], field=field)
    return WFA.from_representation(f)


def length(alphabet: AlphabetLike, *, modulus: int | None = None) -> WFA:
    """The function that gives the length of a word.

    Parameters
    ----------
    alphabet : iterable of symbols
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

    Returns
    -------
    WFA

    Examples
    --------
    >>> length("ab")("abb")
    Fraction(3, 1)
    """
    transitions = {symbol: [[1, 1], [0, 1]] for symbol in to_alphabet(alphabet)}
    return WFA([1, 0], transitions, [0, 1], modulus=modulus)


def from_hmm(
    initial: ArrayLike,
    transition: ArrayLike,
    emission: ArrayLike,
    alphabet: Iterable[Symbol] | None = None,
    *,
    floats: Floats = None,
) -> WFA:
    """The function that gives the probability of a hidden Markov model's first symbols.

    Parameters
    ----------
    initial : array_like, n
        The probability of starting in each state.
    transition : array_like, n x n
        After it has emitted, state i moves to j with probability `transition[i][j]`.
    emission : array_like, n x k
        State i emits symbol number a with probability `emission[i][a]`.
    alphabet : sequence of k symbols, optional
        The names of the columns of `emission`; by default 0, 1, ...
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.

    Returns
    -------
    WFA
        It has the weights as they were given: rows are not normalized.

    Raises
    ------
    InputError
        If a probability is negative or irrational, or a row's sum is more than 0.005 away from 1.

    Examples
    --------
    >>> from_hmm([1], [[1]], [[0.1, 0.9]], "HT", floats="decimal")("HT")
    Fraction(9, 100)
    """
    convert = converter(floats)
    with inside("initial"):
        start = to_row(initial, None, convert)
        _require_distribution(start)
    n = len(start)
    symbols = None if alphabet is None else to_word(alphabet)
    with inside("transition"):
        moves = to_matrix(transition, n, n, convert)
        _require_stochastic(moves)
    with inside("emission"):
        emits = to_matrix(emission, n, None if symbols is None else len(symbols), convert)
        _require_stochastic(emits)
    arcs = {
        symbol: [(i, j, emits[i, a] * x) for i, j, x in moves.entries()]
        for a, symbol in enumerate(symbols or range(emits.shape[1]))
    }
    if len(arcs) < emits.shape[1]:
        raise InputError(f"the alphabet {brief(symbols)} repeats a symbol")
    final = [(i, 0, ONE) for i in range(n)]
    return WFA.from_representation(from_entries(n, enumerate(start), arcs, final))


def _require_stochastic(matrix: Matrix) -> None:
    is_transposed = all(_adds_up_to_one(matrix.T.row(j).values()) for j in range(matrix.shape[1]))
    hint = "; the columns do, so the matrix may need to be transposed" if is_transposed else ""
    for i in range(matrix.shape[0]):
        with inside(i):
            _require_distribution(list(matrix.row(i).values()), hint)


def _require_distribution(row: list[Scalar], hint: str = "") -> None:
    Matrix.column(row).field.require_real("a hidden Markov model")
    negative = [x for x in row if type(x) is fmpq and x < 0]
    if negative:
        raise InputError(f"the probability {rounded_text(negative[0], 6)} is negative")
    if not _adds_up_to_one(row):
        total = rounded_text(sum(row, ZERO), 6)
        raise InputError(f"this row adds up to {total}, and it must add up to 1{hint}")


def _adds_up_to_one(row: Iterable[Scalar]) -> bool:
    """A sum that depends on parameters passes, since it may be 1 for the intended values."""
    total = sum(row, ZERO)
    return type(total) is not fmpq or abs(total - 1) <= _ROUNDING


def from_dfa(
    start: State,
    moves: Mapping[tuple[State, SymbolKey], State],
    accepting: Iterable[State] | Mapping[State, ValueLike],
    alphabet: AlphabetLike = (),
    *,
    floats: Floats = None,
    modulus: int | None = None,
) -> WFA:
    """The function that is 1 on the words that a deterministic automaton accepts, and else 0.

    Parameters
    ----------
    start : state
    moves : mapping from (state, symbol) to the next state
    accepting : set of states, or mapping from states to weights
        A mapping gives each state's output in place of 1.
    alphabet : iterable of symbols, optional
        Symbols to include even if no move has them.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

    Returns
    -------
    WFA

    Raises
    ------
    InputError
        If the moves or the accepting states have another form.

    Examples
    --------
    >>> from_dfa(0, {(0, "a"): 1, (1, "a"): 0}, {0}).evaluate(["a", "aa"])
    [Fraction(0, 1), Fraction(1, 1)]
    """
    if not isinstance(moves, Mapping) or any(type(k) is not tuple or len(k) != 2 for k in moves):
        raise InputError(f"the moves must map (state, symbol) to a state, not {brief(moves)}")
    arcs = [(state, to_symbol(a), target, 1) for (state, a), target in moves.items()]
    if isinstance(accepting, str) or not isinstance(accepting, Iterable):
        raise InputError(f"the accepting states are a set, such as {{{brief(accepting)}}}")
    states = list(accepting)
    state_numbers([start, *states])  # which refuses what cannot name a state
    outputs = accepting if isinstance(accepting, Mapping) else dict.fromkeys(states, 1)
    return WFA.from_arcs({start: 1}, arcs, outputs, alphabet, floats=floats, modulus=modulus)
