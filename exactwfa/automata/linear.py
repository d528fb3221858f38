"""Linear operations on functions: sums, multiples, stacks, components, changes of basis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from exactwfa.automata.representation import Representation, joint_alphabet
from exactwfa.automata.words import Symbol, symbol_order
from exactwfa.errors import InputError, brief
from exactwfa.linalg.matrix import Matrix, block_diagonal, hstack, vstack
from exactwfa.linalg.solve import inverse
from exactwfa.linalg.weights import ONE, Scalar


def _side_by_side(
    automata: Sequence[Representation], final: Matrix, is_vector: bool
) -> Representation:
    transitions = {
        symbol: block_diagonal([f.matrix(symbol) for f in automata])
        for symbol in joint_alphabet(automata)
    }
    return Representation(hstack([f.initial for f in automata], 1), transitions, final, is_vector)


def add(automata: Sequence[Representation]) -> Representation:
    d = automata[0].n_outputs
    for f in automata:
        if f.n_outputs != d:
            raise InputError(
                f"the functions differ in their number of outputs: {d} and {f.n_outputs}"
            )
    final = vstack([f.final for f in automata], d)
    return _side_by_side(automata, final, any(f.is_vector for f in automata))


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
    if not hasattr(index, "__index__") or not -d <= index < d:
        raise InputError(f"there is no output {brief(index)}: the outputs are 0 to {d - 1}")
    return f._replace(final=f.final.select(columns={int(index) % d: 0}), is_vector=False)


def components(f: Representation) -> list[Representation]:
    return [component(f, i) for i in range(f.n_outputs)]


def reverse(f: Representation) -> Representation:
    """An automaton has one initial vector, so each output needs its own copy of the states."""
    return f.transposed() if f.n_outputs == 1 else stack([g.transposed() for g in components(f)])


def change_basis(f: Representation, basis: Matrix) -> Representation:
    back = inverse(basis)
    matrices = (back @ matrix @ basis for matrix in f.matrices)
    return f.with_parts([f.initial @ basis, *matrices, back @ f.final])
