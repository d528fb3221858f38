"""The Fliess construction: a minimal automaton from a rank factorization of a Hankel block."""

from __future__ import annotations

from collections.abc import Iterable

from exactwfa.arithmetic.lists import items
from exactwfa.automata.wfa import WFA
from exactwfa.errors import IncompleteBasisError, InputError, brief, inside
from exactwfa.kernels.construct import to_matrix
from exactwfa.kernels.reduction.equivalence import some_difference
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import word_text, words_up_to
from exactwfa.linalg.closure.chooser import basis_steps
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.prime_field import field_of
from exactwfa.linalg.solving.solve import solve
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.hankel import HankelBlock
from exactwfa.realization.short_weights import from_features, from_values
from exactwfa.types import ArrayLike, Symbol, Word


def realize(block: HankelBlock, factorization: tuple[ArrayLike, ArrayLike] | None = None) -> WFA:
    """Build a minimal automaton from a Hankel block, by the Fliess construction.

    Factor the block as H = P S, and let H^a be its shift by the symbol a. The automaton is
    (P[empty, :], P^+ H^a S^+, S[:, empty]), for any left inverse P^+ and right inverse S^+.

    The result agrees with the block and its shifts, with all of a table, and with an automaton on
    every word. For a callable this proves that it needs at least so many states, and that the
    result is right if it needs no more. No finite block can prove that it needs no more.

    Every factorization gives the same function, but the lengths of the weights can differ by a
    factor of thousands. Up to rank 12, the default is that of `block.factorize()`.

    Parameters
    ----------
    block : HankelBlock
    factorization : pair of matrices (P, S), optional
        A rank factorization of the block, which is used as it is. By default, the states are
        independent rows of the block or independent columns, whichever gives shorter weights.

    Returns
    -------
    WFA

    Raises
    ------
    IncompleteBasisError
        If the result would not agree. The error names a word to add.

    Examples
    --------
    >>> from exactwfa import hankel
    >>> realize(hankel(len, ["", "a"], ["", "a"], alphabet="a"))("aaaaa")
    Fraction(5, 1)
    """
    if not isinstance(block, HankelBlock):
        raise InputError(f"expected a block made by hankel(), got {brief(block)}")
    for side, words in (("prefix", block.prefixes), ("suffix", block.suffixes)):
        if () not in words:
            raise _incomplete(block, "the construction needs the empty word", (), side)
    if factorization is not None:
        f = _from_factors(block, *_checked(block, factorization))
    else:
        f = from_features(block.exact) or _from_values(block)
    source = block.exact.source
    conditions = source.representation.conditions if isinstance(source, WFA) else ()
    return WFA.from_representation(f.with_conditions(conditions))


def _from_values(block: HankelBlock) -> Representation:
    f = from_values(block.exact)
    if f is None:
        return _from_factors(block, *block.exact.factors())
    _require_agreement(block, WFA.from_representation(f))
    return f


def _from_factors(block: HankelBlock, left: Matrix, right: Matrix) -> Representation:
    rows = positions(i for _, i in basis_steps(left, [], left.shape[1], least=False))
    matrices = [_transition(block, left, right, rows, a) for a in block.alphabet]
    f = block.exact.automaton(left, matrices, right)
    if not _has_rank(block.exact.source, f.n_states):  # or else Fliess's theorem settles it
        for symbol, matrix in f.transitions.items():
            _require_shift(block, left @ matrix @ right, symbol)
        _require_agreement(block, WFA.from_representation(f))
    return f


def _has_rank(source: WFA | BlackBox, rank: int) -> bool:
    """A large sparse automaton is not asked: its rank could cost far more than the checks."""
    if not isinstance(source, WFA):
        return False
    is_cheap = not source.representation.is_large_and_sparse
    return source.n_states == rank or (is_cheap and source.rank() == rank)


def _checked(block: HankelBlock, factorization: Iterable[ArrayLike]) -> tuple[Matrix, Matrix]:
    (height, width) = block.shape
    rank = block.exact.row_space.dimension
    factors = items(factorization)
    if len(factors) != 2:
        raise InputError("a factorization is a pair of matrices (P, S)")
    field = field_of(block.exact.flat.field.modulus)
    convert = field.plain_converter()
    with inside("factorization", 0):
        left = to_matrix(factors[0], height, rank, convert, field)
    with inside("factorization", 1):
        right = to_matrix(factors[1], rank, width, convert, field)
    if left @ right != block.exact.flat:
        raise InputError("the product of the two factors is not the block")
    return left, right


def _transition(
    block: HankelBlock, left: Matrix, right: Matrix, rows: dict[int, int], symbol: Symbol
) -> Matrix:
    """The A with P A S = H^a. If there is one, a nonsingular minor of the block determines it."""
    columns = positions(block.exact.row_space.pivots)
    times_right = solve(left.select(rows=rows), block.exact.shifted(symbol).select(rows, columns))
    return solve(right.select(columns=columns).T, times_right.T).T


def _require_shift(block: HankelBlock, rebuilt: Matrix, symbol: Symbol) -> None:
    space = block.exact.row_space
    shift = block.exact.shifted(symbol)
    columns = positions(space.pivots)
    if rebuilt == shift:
        return
    outside = (shift.select(columns=columns) @ space.basis - shift).rows
    if outside:
        word = (*block.exact.row(min(outside))[0], symbol)
        raise _incomplete(block, "a shifted row is independent of the block's", word, "prefix")
    # On the pivot columns the two sides differ only where a column is outside the block's span.
    j = min(j for j in (rebuilt - shift).T.rows if j in columns)
    word = (symbol, *block.exact.column(j)[0])
    raise _incomplete(block, "a shifted column is independent of the block's", word, "suffix")


def _require_agreement(block: HankelBlock, f: WFA) -> None:
    source = block.exact.source
    if isinstance(source, WFA):
        wrong = some_difference(f.representation, source.representation)
    else:
        wrong = source.first_disagreement(f, sorted(_unsettled_words(block, source), key=len))
    if wrong is None:
        return
    reason = f"its automaton would be wrong on {word_text(wrong, block.alphabet)}"
    if wrong not in block.prefixes:
        raise _incomplete(block, reason, wrong, "prefix")
    # The automaton is right on each prefix whose own prefixes are all in the block.
    prefixes = set(block.prefixes)
    missing = next(wrong[:i] for i in range(len(wrong)) if wrong[:i] not in prefixes)
    raise _incomplete(block, reason, missing, "prefix")


def _unsettled_words(block: HankelBlock, source: BlackBox) -> Iterable[Word]:
    """The known words on which an automaton with P A S = H^a could still be wrong.

    In a closed block, the vector of each prefix is its row of P, by induction, and that of each
    suffix is its column of S. So the automaton has all the values of the block and its shifts.
    """
    if not block.exact.is_closed:
        return source.known
    if not source.is_table:
        return ()
    heads = {u + middle for u in block.prefixes for middle in words_up_to(block.alphabet, 1)}
    settled = {head + v for head in heads for v in block.suffixes}
    return [word for word in source.known if word not in settled]


def _incomplete(block: HankelBlock, reason: str, word: Word, side: str) -> IncompleteBasisError:
    advice = f"add the {side} {word_text(word, block.alphabet)}"
    return IncompleteBasisError(f"the block is too small: {reason}; {advice}", word, side)
