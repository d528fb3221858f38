"""Equality of functions, shortest counterexamples, and a hash that agrees with equality."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from itertools import islice, product

from exactwfa.kernels.algebra.linear import (
    inputs,
    require_same_inputs,
    require_same_outputs,
    stack,
    subtract,
    with_symbols,
)
from exactwfa.kernels.algebra.rational_forms import in_rational_coordinates, specialized
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.simulation import are_equal_by_words
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.reduction.word_basis import canonical
from exactwfa.kernels.representation import Representation, joint_alphabet
from exactwfa.kernels.words import Symbol, Word, last_step_word, shortlex
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.closure.chooser import basis_steps, closure, nonzero_product
from exactwfa.linalg.closure.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.field import are_joinable
from exactwfa.linalg.matrix import Matrix

_HASHED_LENGTHS = 6
_HASHED_STATES = 256  # up to which the canonical form modulo a prime is quick enough to hash
_HASHED_WORDS = 64  # whose values are hashed in its place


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
        return _least(map(first_nonzero_word, inputs(f)))
    word, is_least = _nonzero_word(f, least=False)
    return word if is_least else _nonzero_word(minimize(f), least=True)[0]


def _least(words: Iterable[Word | None]) -> Word | None:
    return min((word for word in words if word is not None), key=shortlex, default=None)


def first_difference(f: Representation, g: Representation) -> Word | None:
    if _need_separate_fields(f, g):
        return _difference_across_fields(f, g, least=True)
    return None if are_equal_by_words(f, g) else first_nonzero_word(subtract(f, g))


def some_difference(f: Representation, g: Representation) -> Word | None:
    if _need_separate_fields(f, g):
        return _difference_across_fields(f, g, least=False)
    same_matrices = (
        f.initial == g.initial
        and f.final == g.final
        and all(f.matrix(symbol) == g.matrix(symbol) for symbol in joint_alphabet([f, g]))
    )
    if same_matrices or are_equal_by_words(f, g):
        return None
    return _nonzero_word(subtract(f, g), least=False)[0]


def _need_separate_fields(f: Representation, g: Representation) -> bool:
    """Whether the weights cannot be combined, although the values may be equal."""
    fields = f.field, g.field
    return all(field.contains_rationals for field in fields) and not are_joinable(*fields)


def _difference_across_fields(f: Representation, g: Representation, *, least: bool) -> Word | None:
    require_same_inputs(f, g)
    require_same_outputs(f, g)
    if g.is_symbolic:
        f, g = g, f
    if f.is_symbolic:
        # Where f differs from its own value at a point it is no number, so it differs from g too.
        at_point = specialized(f)
        return _least([first_difference(f, at_point), first_difference(at_point, g)])
    pairs = zip(inputs(f), inputs(g), strict=True)
    return _least(_difference_of_numbers(ours, theirs, least=least) for ours, theirs in pairs)


def _difference_of_numbers(f: Representation, g: Representation, *, least: bool) -> Word | None:
    """f - g is linear over Q in the rational coordinates of both state vectors.

    So the least word on which it is not 0 is in the least basis of words for those coordinates.
    """
    alphabet = joint_alphabet([f, g])
    pair = [minimize(with_symbols(h, alphabet)) for h in (f, g)]
    both = stack([in_rational_coordinates(h) for h in pair])
    dimension = closure(both.initial, both.matrices).dimension

    def steps_to_difference(in_least_basis: bool) -> list[Step]:
        steps = basis_steps(both.initial, both.matrices, dimension, least=in_least_basis)
        ours, theirs = (_values_at(steps, h) for h in pair)
        differing = (i for i in range(dimension) if ours.row(i) != theirs.row(i))
        return steps[: next(differing, -1) + 1]

    steps = steps_to_difference(False)
    if not steps:
        return None
    # Confirming that a basis is the least is slow, and needless if no word was passed over.
    if least and steps != _first_steps(len(steps), len(alphabet)):
        steps = steps_to_difference(True)
    return last_step_word(steps, alphabet)


def _first_steps(count: int, n_letters: int) -> list[Step]:
    """Those of the first words in shortlex order, from the first input."""
    longer = product(range(count), range(n_letters))
    return [(ROOT, 0), *islice(longer, count - 1)]


def _values_at(steps: Sequence[Step], f: Representation) -> Matrix:
    return step_vectors(f.initial, f.matrices, steps) @ f.final


def fingerprint(f: Representation) -> int:
    """A hash of the function alone, from exact weighted sums of its values on short words."""
    field = f.field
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


def fingerprint_of_residues(minimal: Representation) -> int:
    """The same modulo a prime, where those sums would often vanish."""
    # Equal functions may differ in symbols that have no arcs.
    used = {symbol: matrix for symbol, matrix in minimal.transitions.items() if matrix.nnz}
    f = minimal._replace(transitions=used)
    if f.n_states <= _HASHED_STATES:
        parts = canonical(f).parts
    else:
        parts = [_values_at(_first_steps(_HASHED_WORDS, len(used)), f)]
    weights = (tuple((i, j, int(x)) for i, j, x in sorted(part.entries())) for part in parts)
    return hash((f.n_states, *weights))


def _multiplier(position: int, symbol: Symbol) -> int:
    """It looks random, so that the values of different words rarely cancel in a sum."""
    return 1 + zlib.crc32(ascii((position, symbol)).encode())
