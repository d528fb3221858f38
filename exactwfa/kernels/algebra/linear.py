"""Linear operations on functions: sums, multiples, stacks, components, changes of basis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral

from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError, brief
from exactwfa.kernels.representation import Representation, combined, joint_alphabet
from exactwfa.kernels.words import Symbol, symbol_order
from exactwfa.linalg.blocks import Placed, block_diagonal, from_blocks, hsplit, hstack, vstack
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import inverse


def _side_by_side(automata: Sequence[Representation], final: Matrix) -> Representation:
    for f in automata:
        require_same_inputs(automata[0], f)
    return _joined(automata, hstack([f.initial for f in automata], automata[0].n_inputs), final)


def _joined(automata: Sequence[Representation], initial: Matrix, final: Matrix) -> Representation:
    """On the union of the states."""
    blocks: dict[Symbol, list[Placed]] = {symbol: [] for symbol in joint_alphabet(automata)}
    size = 0
    for f in automata:
        for symbol, matrix in f.transitions.items():
            blocks[symbol].append((size, size, matrix))
        size += f.n_states
    transitions = {symbol: from_blocks((size, size), placed) for symbol, placed in blocks.items()}
    return combined(automata, initial, transitions, final)


def add(automata: Sequence[Representation]) -> Representation:
    for f in automata:
        require_same_outputs(automata[0], f)
    return _side_by_side(automata, vstack([f.final for f in automata], automata[0].n_outputs))


def require_same_inputs(f: Representation, g: Representation) -> None:
    if f.n_inputs != g.n_inputs:
        raise InputError(
            f"the functions differ in their number of inputs: {f.n_inputs} and {g.n_inputs}"
        )


def require_same_outputs(f: Representation, g: Representation) -> None:
    if f.n_outputs != g.n_outputs:
        raise InputError(
            f"the functions differ in their number of outputs: {f.n_outputs} and {g.n_outputs}"
        )


def output_pairs(f: Representation, g: Representation) -> list[tuple[int, int]]:
    """Products act output by output, and a scalar function goes with each."""
    if min(f.n_outputs, g.n_outputs) > 1:
        require_same_outputs(f, g)
    return paired(f.n_outputs, g.n_outputs)


def paired(m: int, n: int) -> list[tuple[int, int]]:
    """Equal indices below m and n, where a single one goes with each of the others."""
    return [(i % m, i % n) for i in range(max(m, n))]


def with_symbols(f: Representation, symbols: Iterable[Symbol]) -> Representation:
    alphabet = sorted({*f.alphabet, *symbols}, key=symbol_order)
    return f._replace(transitions={symbol: f.matrix(symbol) for symbol in alphabet})


def subtract(f: Representation, g: Representation) -> Representation:
    return add([f, scale(-g.final.field.one, g)])


def scale(factor: Scalar, f: Representation) -> Representation:
    return f._replace(final=f.final.scaled(factor))


def stack(automata: Sequence[Representation]) -> Representation:
    if not automata:
        raise InputError("there is nothing to stack: give at least one automaton")
    stacked = _side_by_side(automata, block_diagonal([f.final for f in automata]))
    return stacked._replace(value_axes=max(stacked.value_axes, 1))


def component(f: Representation, index: int) -> Representation:
    d = f.n_outputs
    if not isinstance(index, Integral) or not -d <= index < d:
        raise InputError(f"there is no output {brief(index)}: the outputs are 0 to {d - 1}")
    return _with_one_output(f, f.final.select(columns={int(index) % d: 0}))


def components(f: Representation) -> list[Representation]:
    return [_with_one_output(f, final) for final in hsplit(f.final, [1] * f.n_outputs)]


def _with_one_output(f: Representation, final: Matrix) -> Representation:
    return f._replace(final=final, value_axes=2 if f.is_matrix_valued else 0)


def select_input(f: Representation, index: int) -> Representation:
    m = f.n_inputs
    if not isinstance(index, Integral) or not -m <= index < m:
        raise InputError(f"there is no input {brief(index)}: the inputs are 0 to {m - 1}")
    initial = f.initial.select(rows={int(index) % m: 0})
    return f._replace(initial=initial, value_axes=min(f.value_axes, 1))


def inputs(f: Representation) -> list[Representation]:
    return [select_input(f, i) for i in range(f.n_inputs)]


def stack_inputs(automata: Sequence[Representation]) -> Representation:
    """The inverse of `inputs`, with a copy of the states for each."""
    initial = block_diagonal([f.initial for f in automata])
    final = vstack([f.final for f in automata], automata[0].n_outputs)
    return _joined(automata, initial, final)._replace(value_axes=2)


def reverse(f: Representation) -> Representation:
    """The transpose would swap inputs and outputs, so each needs its own copy of the states."""
    if f.is_matrix_valued:
        return stack_inputs([reverse(g) for g in inputs(f)])
    return f.transposed() if f.n_outputs == 1 else stack([g.transposed() for g in components(f)])


def change_basis(f: Representation, basis: Matrix) -> Representation:
    back = inverse(basis)
    matrices = (back @ (matrix @ basis) for matrix in f.matrices)
    return f.with_parts([f.initial @ basis, *matrices, back @ f.final])
