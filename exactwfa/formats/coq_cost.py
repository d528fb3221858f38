"""Refuse a certificate that Coq could not check. `python -m benchmarks coq` tries the estimate."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactwfa.kernels.representation import Representation
from exactwfa.limits import (
    MAX_COQ_BITS,
    MAX_COQ_ENTRIES,
    MAX_COQ_SECONDS,
    MAX_COQ_SIZE,
    MAX_COQ_STATES,
    MAX_COQ_WEIGHT_BITS,
    require_at_most,
)
from exactwfa.verifier import Automaton, Matrix, transpose, transposed

_BITS_OF_A_PLACE = 16  # what a weight costs in memory apart from its digits

# In seconds, as measured with Coq 8.16.
_START = 3
_READ_WEIGHT = 100e-6
_READ_BIT = 6e-6
_READ_PAIR_OF_BITS = 60e-9  # a decimal number takes quadratic time
_VISIT_ENTRY = 400e-9  # of a matrix that is written out with its zeros
_PASS_ENTRY = 50e-9  # in a search of a row, or a sum of two rows
_MULTIPLY_BITS = 15e-9
_MULTIPLY_RESIDUES = 5e-6


class Step(NamedTuple):
    is_forward: bool
    map: Matrix
    result: Automaton


def require_small(f: Representation) -> None:
    """What can be refused without a look at the weights."""
    require_at_most(MAX_COQ_STATES, f.n_states, "states for Coq")
    sizes = {"letters": len(f.alphabet), "inputs": f.n_inputs, "outputs": f.n_outputs}
    for name, size in sizes.items():
        require_at_most(MAX_COQ_SIZE, size, f"{name} for Coq")
    entries = sum(math.prod(matrix.shape) for matrix in f.parts)
    require_at_most(MAX_COQ_ENTRIES, entries, "entries for Coq, which writes out the zeros")
    weights = sum(matrix.nnz for matrix in f.parts)
    require_at_most(MAX_COQ_BITS // _BITS_OF_A_PLACE, weights, "weights for Coq")


def require_checkable(first: Automaton, steps: Sequence[Step], inverses: Sequence[Matrix]) -> None:
    weights = [x for matrix in _matrices(first, steps, inverses) for x in _weights(matrix)]
    longest = max((max(_lengths(x)) for x in weights), default=0)
    require_at_most(MAX_COQ_WEIGHT_BITS, longest, "bits in one number for Coq")
    bits = sum(_BITS_OF_A_PLACE + sum(_lengths(x)) for x in weights)
    require_at_most(MAX_COQ_BITS, bits, "bits of weights for Coq")
    seconds = math.ceil(estimated_seconds(first, steps, inverses))
    require_at_most(MAX_COQ_SECONDS, seconds, "seconds that Coq is estimated to take")


def estimated_seconds(first: Automaton, steps: Sequence[Step], inverses: Sequence[Matrix]) -> float:
    automata = [first, *(step.result for step in steps)]
    n = automata[-1].states
    return (
        _START
        + sum(_reading(matrix) + _clearing(matrix) for matrix in _matrices(first, steps, inverses))
        + sum(map(_writing_out, automata))
        + sum(map(_checking_step, automata, steps))
        + sum(_MULTIPLY_RESIDUES * n * len(_weights(inverse)) for inverse in inverses)
    )


def common_denominator(matrix: Matrix) -> int:
    return math.lcm(*{x.denominator for x in _weights(matrix)})


def _reading(matrix: Matrix) -> float:
    lengths = [b for x in _weights(matrix) for b in _lengths(x)]
    digits = sum(_READ_BIT * b + _READ_PAIR_OF_BITS * b * b for b in lengths)
    return digits + _READ_WEIGHT * len(_weights(matrix))


def _clearing(matrix: Matrix) -> float:
    """Each weight divides the common denominator, and each new denominator takes a gcd."""
    weights, common = _weights(matrix), common_denominator(matrix).bit_length()
    gcds = min(len(matrix), len({x.denominator for x in weights}))
    return _MULTIPLY_BITS * common * (2 * sum(sum(_lengths(x)) for x in weights) + gcds * common)


def _writing_out(f: Automaton) -> float:
    """The sizes are unary numbers, so even a list of rows or letters takes quadratic time."""
    letters, n = len(f.transitions), f.states
    entries = (letters + 1) * n * n + letters**2 + f.inputs**2 + f.outputs**2
    searches = n * sum(len(_weights(matrix)) for matrix in _parts(f))
    return _VISIT_ENTRY * entries + _PASS_ENTRY * searches


def _checking_step(old: Automaton, step: Step) -> float:
    new = step.result
    if not step.is_forward:
        old, new = transposed(old), transposed(new)
    by_row, by_column = _row_bits(step.map), _row_bits(transpose(step.map))
    arcs = [(a, new.transitions[x]) for x, a in old.transitions.items()]
    pairs = 0
    for a, b in [(old.initial, new.initial), *arcs]:
        pairs += _multiplying(b, by_row, a, old.states)
    for a, b in [*arcs, (old.final, new.final)]:
        pairs += _multiplying(transpose(a), by_column, b, new.states)
    sums = len(_weights(step.map)) * (len(old.transitions) + 1) * old.states
    return _MULTIPLY_BITS * pairs + _PASS_ENTRY * sums


class _RowBits(NamedTuple):
    """The entries of each row of a cleared matrix, and their bits together."""

    entries: Counter[int]
    bits: Counter[int]


def _row_bits(matrix: Matrix) -> _RowBits:
    common = common_denominator(matrix).bit_length()
    bits = {i: sum(_cleared_bits(x, common) for x in row.values()) for i, row in matrix.items()}
    return _RowBits(Counter({i: len(row) for i, row in matrix.items()}), Counter(bits))


def _multiplying(left: Matrix, right: _RowBits, other: Matrix, width: int) -> int:
    """The pairs of bits in a product, and in scaling it by the denominator of the other side."""
    common, scale = (common_denominator(matrix).bit_length() for matrix in (left, other))
    pairs = 0
    for row in left.values():
        lengths = {k: _cleared_bits(x, common) for k, x in row.items() if right.entries[k]}
        pairs += sum(length * right.bits[k] for k, length in lengths.items())
        entries = min(width, sum(right.entries[k] for k in lengths))
        terms = (length + right.bits[k] // right.entries[k] for k, length in lengths.items())
        pairs += entries * max(terms, default=0) * scale
    return pairs


def _cleared_bits(x: Fraction, common: int) -> int:
    above, below = _lengths(x)
    return above + common - below


def _matrices(
    first: Automaton, steps: Sequence[Step], inverses: Sequence[Matrix]
) -> Iterator[Matrix]:
    yield from _parts(first)
    for step in steps:
        yield from (step.map, *_parts(step.result))
    yield from inverses


def _parts(f: Automaton) -> list[Matrix]:
    return [f.initial, *f.transitions.values(), f.final]


def _weights(matrix: Matrix) -> list[Fraction]:
    return [x for row in matrix.values() for x in row.values()]


def _lengths(x: Fraction) -> tuple[int, int]:
    return x.numerator.bit_length(), x.denominator.bit_length()
