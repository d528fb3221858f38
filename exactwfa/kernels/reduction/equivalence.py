"""Equality of functions, shortest counterexamples, and a hash that agrees with equality."""

from __future__ import annotations

import zlib

from exactwfa.kernels.algebra.linear import inputs, subtract
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.simulation import are_equal_by_words
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.reduction.word_basis import canonical
from exactwfa.kernels.representation import Representation, joint_alphabet
from exactwfa.kernels.words import Symbol, Word, last_step_word, shortlex
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.closure.chooser import nonzero_product

_HASHED_LENGTHS = 6


def _nonzero_word(f: Representation, *, least: bool) -> tuple[Word | None, bool]:
    """A word with a nonzero value, and whether it is known to be the least."""
    if f.is_large_and_sparse:
        f = trim(f)
    witness = nonzero_product(f.initial, f.matrices, f.final, least=least)
    if witness:
        return last_step_word(witness.steps, f.alphabet), witness.is_least
    return None, True


def first_nonzero_word(f: Representation) -> Word | None:
    """The shortlex-least word with a nonzero value."""
    if f.n_inputs > 1:
        words = map(first_nonzero_word, inputs(f))
        return min((word for word in words if word is not None), key=shortlex, default=None)
    word, is_least = _nonzero_word(f, least=False)
    return word if is_least else _nonzero_word(minimize(f), least=True)[0]


def first_difference(f: Representation, g: Representation) -> Word | None:
    return None if are_equal_by_words(f, g) else first_nonzero_word(subtract(f, g))


def some_difference(f: Representation, g: Representation) -> Word | None:
    same_matrices = (
        f.initial == g.initial
        and f.final == g.final
        and all(f.matrix(symbol) == g.matrix(symbol) for symbol in joint_alphabet([f, g]))
    )
    if same_matrices or are_equal_by_words(f, g):
        return None
    return _nonzero_word(subtract(f, g), least=False)[0]


def fingerprint(f: Representation) -> int:
    """A hash of the function alone, from exact weighted sums of its values on short words."""
    field = f.field
    if field.modulus:  # such sums would often vanish, and here the canonical form is short
        return _hash_of_weights(canonical(minimize(f)))
    vector = f.initial
    sums = []
    for length in range(_HASHED_LENGTHS):
        sums.append(sorted((vector @ f.final).entries()))
        if length + 1 < _HASHED_LENGTHS:
            terms = [
                (vector @ matrix).scaled(field.from_integer(_multiplier(length, symbol)))
                for symbol, matrix in f.transitions.items()
            ]
            vector = matrix_sum(terms, vector.shape, field)
    if any(sums):
        return hash(tuple(map(tuple, sums)))
    return zlib.crc32(ascii(first_nonzero_word(f)).encode())


def _hash_of_weights(f: Representation) -> int:
    """Symbols with no arcs do not count, since equal functions may differ in them."""
    parts = (part for part in f.parts if not part.is_zero())
    return hash(
        tuple(tuple((i, j, int(x)) for i, j, x in sorted(part.entries())) for part in parts)
    )


def _multiplier(position: int, symbol: Symbol) -> int:
    """It looks random, so that the values of different words rarely cancel in a sum."""
    return 1 + zlib.crc32(ascii((position, symbol)).encode())
