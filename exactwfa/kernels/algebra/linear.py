"""Linear operations on functions: sums, multiples, stacks, components, changes of basis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral

from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.errors import InputError, brief
from exactwfa.kernels.representation import Representation, joint_alphabet
from exactwfa.kernels.words import Symbol, symbol_order
from exactwfa.linalg.blocks import Placed, block_diagonal, from_blocks, hsplit, hstack, vstack
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solve import inverse


def _side_by_side(
    automata: Sequence[Representation], final: Matrix, is_vector_valued: bool
) -> Representation:
    blocks: dict[Symbol, list[Placed]] = {symbol: [] for symbol in joint_alphabet(automata)}
    size = 0
    for f in automata:
        for symbol, matrix in f.transitions.items():
            blocks[symbol].append((size, size, matrix))
        size += f.n_states
    transitions = {symbol: from_blocks((size, size), placed) for symbol, placed in blocks.items()}
    return Representation(
        hstack([f.initial for f in automata], 1), transitions, final, is_vector_valued
    ).assuming([loop for f in automata for loop in f.conditions])


def add(automata: Sequence[Representation]) -> Representation:
    for f in automata:
        require_same_outputs(automata[0], f)
    final = vstack([f.final for f in automata], automata[0].n_outputs)
    return _side_by_side(automata, final, any(f.is_vector_valued for f in automata))


def require_same_outputs(f: Representation, g: Representation) -> None:
    if (d := f.n_outputs) != (e := g.n_outputs):
        raise InputError(f"the functions differ in their number of outputs: {d} and {e}")


def output_pairs(f: Representation, g: Representation) -> list[tuple[int, int]]:
    """Products act output by output, and a scalar function goes with each."""
    d, e = f.n_outputs, g.n_outputs
    if min(d, e) > 1:
        require_same_outputs(f, g)
    return [(i % d, i % e) for i in range(max(d, e))]


def with_symbols(f: Representation, symbols: Iterable[Symbol]) -> Representation:
    alphabet = sorted({*f.alphabet, *symbols}, key=symbol_order)
    return f._replace(transitions={symbol: f.matrix(symbol) for symbol in alphabet})


def subtract(f: Representation, g: Representation) -> Representation:
    return add([f, scale(-ONE, g)])


def scale(factor: Scalar, f: Representation) -> Representation:
    return f._replace(final=f.final.scaled(factor))


def stack(automata: Sequence[Representation]) -> Representation:
    if not automata:
        raise InputError("there is nothing to stack: give at least one automaton")
    return _side_by_side(automata, block_diagonal([f.final for f in automata]), True)


def component(f: Representation, index: int) -> Representation:
    d = f.n_outputs
    if not isinstance(index, Integral) or not -d <= index < d:
        raise InputError(f"there is no output {brief(index)}: the outputs are 0 to {d - 1}")
    return f._replace(final=f.final.select(columns={int(index) % d: 0}), is_vector_valued=False)


def components(f: Representation) -> list[Representation]:
    finals = hsplit(f.final, [1] * f.n_outputs)
    return [f._replace(final=final, is_vector_valued=False) for final in finals]


def reverse(f: Representation) -> Representation:
    """An automaton has one initial vector, so each output needs its own copy of the states."""
    return f.transposed() if f.n_outputs == 1 else stack([g.transposed() for g in components(f)])


def change_basis(f: Representation, basis: Matrix) -> Representation:
    back = inverse(basis)
    matrices = (back @ (matrix @ basis) for matrix in f.matrices)
    return f.with_parts([f.initial @ basis, *matrices, back @ f.final])
