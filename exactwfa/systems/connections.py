"""Systems in series, in parallel and in a loop. Each result keeps the states of its parts.

As in `realizations`, signals are rows, so the matrices of the system that acts first stand left.
"""

from __future__ import annotations

import math
from functools import reduce

from exactwfa.arithmetic.lists import is_listlike
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import ONE, Convert, Scalar, to_scalar
from exactwfa.errors import InputError, inside
from exactwfa.kernels.construct import to_matrix, to_row
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.blocks import block_diagonal, from_blocks, hstack, vstack
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import determinant, inverse
from exactwfa.systems.realizations import LETTER, StateSpace, as_rows, from_ratios

_SECTION = 6  # coefficients: b0, b1, b2, a0, a1, a2
_VARIABLES = "s", "z"  # of transfer functions
_SAME_TIME = 1e-9  # sampling times this close, as 0.3 and 3 * 0.1 are, differ only by rounding


def _form(into: Matrix, step: Matrix, out_of: Matrix, direct: Matrix) -> StateSpace:
    return StateSpace(Representation(into, {LETTER: step}, out_of, 2), direct)


def _static(direct: Matrix) -> StateSpace:
    inputs, outputs = direct.shape
    return _form(Matrix.zeros(inputs, 0), Matrix.zeros(0, 0), Matrix.zeros(0, outputs), direct)


def gain(given: object, unit: Matrix) -> StateSpace:
    """A matrix with a row for each output, or a number, which stands for that multiple of unit."""
    with inside("the gain"):
        if is_listlike(given):
            matrix = to_matrix(as_rows(given), None, None).T
        else:
            matrix = unit.scaled(to_scalar(given))
        _require_constant(matrix)
    return _static(matrix)


def _require_constant(matrix: Matrix) -> None:
    """Whoever writes 1/s means an integrator, and not a constant with a parameter s."""
    symbolic = (x for _, _, x in matrix.entries() if isinstance(x, RationalFunction))
    names = {name for x in symbolic for name in x.parameters()}
    for name in _VARIABLES:
        if name in names:
            raise InputError(
                f"a gain is constant, but this depends on {name}: make it a system with "
                "LinearSystem.from_transfer_function, or give the parameter another name"
            )


def ones(height: int, width: int) -> Matrix:
    return Matrix.from_lists([[ONE] * width] * height, width)


def _size(system: StateSpace) -> str:
    inputs, outputs = system.direct.shape
    return f"{outputs} x {inputs}"


def negated(system: StateSpace) -> StateSpace:
    into, step, out_of = system.markov.parts
    return _form(into, step, out_of.scaled(-ONE), system.direct.scaled(-ONE))


def series(first: StateSpace, second: StateSpace) -> StateSpace:
    inputs, between = first.direct.shape
    if second.direct.shape[0] != between:
        raise InputError(
            "in s * t, s needs an input for each output of t, "
            f"but they are {_size(second)} and {_size(first)} (outputs x inputs)"
        )
    b1, a1, c1 = first.markov.parts
    b2, a2, c2 = second.markov.parts
    n1 = first.markov.n_states
    n = n1 + second.markov.n_states
    into = hstack([b1, first.direct @ b2], inputs)
    step = from_blocks((n, n), [(0, 0, a1), (0, n1, c1 @ b2), (n1, n1, a2)])
    out_of = vstack([c1 @ second.direct, c2], c2.shape[1])
    return _form(into, step, out_of, first.direct @ second.direct)


def parallel(left: StateSpace, right: StateSpace) -> StateSpace:
    if left.direct.shape != right.direct.shape:
        raise InputError(
            "a sum or a difference needs systems of one size, "
            f"not {_size(left)} and {_size(right)} (outputs x inputs)"
        )
    inputs, outputs = left.direct.shape
    into, step, out_of = zip(left.markov.parts, right.markov.parts, strict=True)
    direct = left.direct + right.direct
    return _form(hstack(into, inputs), block_diagonal(step), vstack(out_of, outputs), direct)


def difference(left: StateSpace, right: StateSpace) -> StateSpace:
    return parallel(left, negated(right))


def feedback(forward: StateSpace, back: StateSpace) -> StateSpace:
    """The output of `back` is added to the input r.

    If the open loop is (A, B, C, D), then u = r + x C + u D, and so u = (r + x C) (I - D)^-1.
    """
    inputs, outputs = forward.direct.shape
    if back.direct.shape != (outputs, inputs):
        raise InputError(
            f"a {_size(forward)} system (outputs x inputs) needs a feedback path "
            f"of {inputs} x {outputs}, not {_size(back)}"
        )
    loop = series(forward, back)
    into, step, returned = loop.markov.parts
    return_difference = Matrix.identity(inputs) - loop.direct
    if not determinant(return_difference):
        raise InputError(
            "the loop is ill-posed: I - sign * D_t * D_s is singular, "
            "so the input and the states do not determine the output"
        )
    closing = inverse(return_difference)
    closed_into = closing @ into
    direct = closing @ forward.direct
    out_of = from_blocks((loop.markov.n_states, outputs), [(0, 0, forward.markov.final)])
    return _form(closed_into, step + returned @ closed_into, out_of + returned @ direct, direct)


def from_sections(sos: object, convert: Convert) -> StateSpace:
    sections = []
    with inside("sos"):
        for i, row in enumerate(as_rows(sos)):
            with inside(i):
                sections.append(_section(to_row(row, _SECTION, convert)))
    return reduce(series, sections)


def _section(coefficients: list[Scalar]) -> StateSpace:
    above = coefficients[:3]
    below = coefficients[3:]
    if not below[0]:
        raise InputError("a0, the fourth coefficient, cannot be 0")
    return from_ratios([[(above, below)]])


def common_sampling_time(left: float | None, right: float | None) -> float | None:
    """None stands for a sampling time that was not given, which fits any other."""
    if left is None or right is None:
        return left or right
    if not math.isclose(left, right, rel_tol=_SAME_TIME):
        raise InputError(f"the systems have different sampling times, {left} and {right}")
    return left
