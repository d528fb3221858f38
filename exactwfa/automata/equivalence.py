"""Equality of functions, shortest counterexamples, and a hash that agrees with equality."""

from __future__ import annotations

import zlib

from exactwfa.automata.linear import subtract
from exactwfa.automata.minimize import minimize
from exactwfa.automata.representation import Representation, joint_alphabet
from exactwfa.automata.trim import trim
from exactwfa.automata.words import Word, last_step_word
from exactwfa.linalg.independent import steps_to_first_nonzero
from exactwfa.linalg.matrix import matrix_sum
from exactwfa.linalg.weights import ONE

_HASHED_LENGTHS = 6


def some_nonzero_word(f: Representation, *, least: bool = False) -> Word | None:
    if f.n_states > 100 and not any(matrix.is_full for matrix in f.matrices):
        f = trim(f)
    steps = steps_to_first_nonzero(f.initial, f.matrices, f.final, least=least)
    return None if steps is None else last_step_word(steps, f.alphabet)


def first_nonzero_word(f: Representation) -> Word | None:
    """The shortlex-least word with a nonzero value."""
    if not (word := some_nonzero_word(f)):
        return word
    if len(f.alphabet) ** len(word) > 4 * f.n_states:
        f = minimize(f)  # the earlier words are too many to try, and their vectors are long
    return some_nonzero_word(f, least=True)


def some_difference(f: Representation, g: Representation) -> Word | None:
    same_matrices = (
        f.initial == g.initial
        and f.final == g.final
        and all(f.matrix(symbol) == g.matrix(symbol) for symbol in joint_alphabet([f, g]))
    )
    return None if same_matrices else some_nonzero_word(subtract(f, g))


def fingerprint(f: Representation) -> int:
    """A hash of the function alone, from exact weighted sums of its values on short words."""
    vector, sums = f.initial, []
    for length in range(_HASHED_LENGTHS):
        sums.append(sorted((vector @ f.final).row(0).items()))
        if length + 1 < _HASHED_LENGTHS:
            terms = [
                (vector @ matrix).scaled(ONE + zlib.crc32(ascii((length, symbol)).encode()))
                for symbol, matrix in f.transitions.items()
            ]
            vector = matrix_sum(terms, vector.shape)
    if any(sums):
        return hash(tuple(map(tuple, sums)))
    return zlib.crc32(ascii(first_nonzero_word(f)).encode())
