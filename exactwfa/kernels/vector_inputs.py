"""An automaton as a linear second-order recurrent network, which reads vectors and not symbols.

At each step the state is multiplied by the sum of x[a] * transitions[a]. The output is linear in
each x, so its values on words, where each x is a unit vector, determine it on all inputs
(Rabusseau, Li and Precup, 2019).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Convert, Scalar
from exactwfa.errors import InputError, inside
from exactwfa.kernels.construct import to_row
from exactwfa.kernels.evaluation import path_products
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, require_known, to_symbol
from exactwfa.limits import require_room
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.matrix import Matrix, positions


def to_vectors(xs: object, f: Representation, convert: Convert) -> list[list[Scalar]]:
    """Each has a weight for each symbol, in the order of the alphabet."""
    vectors = []
    for t, x in enumerate(items(xs)):
        with inside("xs", t):
            listed = _in_order(x, f) if isinstance(x, Mapping) else x
            vectors.append(to_row(listed, len(f.alphabet), convert))
    return vectors


def _in_order(x: Mapping[object, object], f: Representation) -> list[object]:
    named = {to_symbol(symbol): weight for symbol, weight in x.items()}
    if len(named) < len(x):
        raise InputError("a symbol is given twice")
    require_known([tuple(named)], f.alphabet)
    return [named.get(symbol, 0) for symbol in f.alphabet]


def output_on_vectors(f: Representation, vectors: Sequence[Sequence[Scalar]]) -> list[Scalar]:
    """Each distinct vector becomes a symbol, so that the sequence is a word. Row after row."""
    symbols = positions(dict.fromkeys(map(tuple, vectors)))
    arcs_per_step = min(f.n_arcs, f.n_states**2)
    require_room(len(symbols) * arcs_per_step, 2 * f.bits, "weights in the matrices of the steps")
    steps: dict[Symbol, Matrix] = {symbol: _step(f, x) for x, symbol in symbols.items()}
    [value] = path_products(f.initial, steps, f.final)([tuple(symbols[tuple(x)] for x in vectors)])
    return value


def _step(f: Representation, x: Sequence[Scalar]) -> Matrix:
    terms = [matrix.scaled(weight) for weight, matrix in zip(x, f.matrices, strict=True) if weight]
    return matrix_sum(terms, (f.n_states, f.n_states), f.final.field)
