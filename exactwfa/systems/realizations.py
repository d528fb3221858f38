"""State-space forms of the ways in which users give a system.

A system is held as the automaton (B', A', C') on one letter, whose values are the transposed Markov
parameters C A^k B, and beside it the matrix D'.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import dropwhile
from operator import not_
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from flint import fmpq_poly

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.arithmetic.weights import ONE, ZERO, Convert, Scalar
from exactwfa.automata.recurrences import with_exact_numbers
from exactwfa.errors import InputError, brief, inside
from exactwfa.kernels.algebra.linear import stack, stack_inputs
from exactwfa.kernels.construct import from_entries, to_matrix, to_row
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix

if TYPE_CHECKING:
    from sympy import Expr

LETTER = "a"
Ratio: TypeAlias = tuple[list[Scalar], list[Scalar]]  # of polynomials, highest power first


class StateSpace(NamedTuple):
    markov: Representation
    direct: Matrix  # inputs x outputs


def from_matrices(a: object, b: object, c: object, d: object, convert: Convert) -> StateSpace:
    with inside("A"):
        n = len(items(a))
        step = to_matrix(a, n, n, convert)
    with inside("B"):
        into = to_matrix([row if is_listlike(row) else [row] for row in items(b)], n, None, convert)
    with inside("C"):
        out_of = to_matrix(as_rows(c), None, n, convert)
    with inside("D"):
        if d is None or (not is_listlike(d) and not convert(d)):
            direct = Matrix.zeros(out_of.shape[0], into.shape[1] if n else 1)
        else:
            height, width = (out_of.shape[0], into.shape[1]) if n else (None, None)
            direct = to_matrix(as_rows(d), height, width, convert)
    if not all(direct.shape):
        raise InputError("a system needs at least one input and one output")
    if not n:  # empty lists cannot tell the numbers of inputs and outputs
        into = Matrix.zeros(0, direct.shape[1])
        out_of = Matrix.zeros(direct.shape[0], 0)
    return StateSpace(Representation(into.T, {LETTER: step.T}, out_of.T, 2), direct.T)


def as_rows(given: object) -> Sequence[object]:
    """A number or a vector is one row."""
    listed = items(given) if is_listlike(given) else [given]
    return listed if len(listed) and is_listlike(listed[0]) else [listed]


def from_filter(b: object, a: object, convert: Convert) -> StateSpace:
    with inside("b"):
        above = to_row(b if is_listlike(b) else [b], None, convert)
    with inside("a"):
        below = to_row(a if is_listlike(a) else [a], None, convert)
        if not below or not below[0]:
            raise InputError("the first coefficient cannot be 0")
    size = max(len(above), len(below))
    above, below = (p + [ZERO] * (size - len(p)) for p in (above, below))
    return from_ratios([[(above, below)]])


def from_ratios(ratios: list[list[Ratio]]) -> StateSpace:
    """From a row of transfer functions for each output. Each gets states of its own."""
    if len(set(map(len, ratios))) != 1 or not ratios[0]:
        raise InputError("a transfer matrix needs rows of one length, and at least one entry")
    by_input = [[_companion(*ratio) for ratio in column] for column in zip(*ratios, strict=True)]
    markov = stack_inputs([stack([f for f, _ in row]) for row in by_input])
    direct = Matrix.from_lists([[x for _, x in row] for row in by_input], len(ratios))
    return StateSpace(markov, direct)


def _companion(above: list[Scalar], below: list[Scalar]) -> tuple[Representation, Scalar]:
    """The controllable canonical form, and the direct term."""
    above, below = (list(dropwhile(not_, p)) for p in (above, below))
    if not below:
        raise InputError("the denominator of a transfer function is 0")
    if len(above) > len(below):
        raise InputError(
            "a numerator has a higher degree than its denominator: no states realize it"
        )
    direct, *zeros = (x / below[0] for x in [ZERO] * (len(below) - len(above)) + above)
    poles = [x / below[0] for x in below[1:]]
    n = len(poles)
    arcs = [(i, 0, -x) for i, x in enumerate(poles)] + [(i, i + 1, ONE) for i in range(n - 1)]
    ends = [(i, 0, zeros[i] - direct * poles[i]) for i in range(n)]
    return from_entries(n, [(0, ONE)] if n else [], {LETTER: arcs}, ends), direct


def from_expressions(given: object, variable: Expr, convert: Convert) -> StateSpace:
    import sympy

    if not isinstance(variable, sympy.Symbol):
        raise InputError(f"the variable is a sympy Symbol, not {brief(variable)}")

    rows = [items(row) for row in as_rows(given)]
    symbols = {x for row in rows for entry in row for x in getattr(entry, "free_symbols", ())}
    namesakes = {x: variable for x in symbols if x.name == variable.name}
    if symbols and not namesakes:  # all would be taken for parameters of a constant
        raise InputError(
            f"the function is in {brief(sorted(map(str, symbols)))}, not in {variable}"
        )

    def ratio(entry: object) -> Ratio:
        if not isinstance(entry, sympy.Expr):
            return [convert(entry)], [ONE]
        entry = entry.xreplace(namesakes)
        if not entry.is_rational_function(variable):
            raise InputError(f"{brief(entry)} is not a rational function of {variable}")
        parts = with_exact_numbers(entry, convert).as_numer_denom()
        above, below = (to_row(sympy.Poly(p, variable).all_coeffs(), None, convert) for p in parts)
        return above, below

    system = from_ratios([list(map(ratio, row)) for row in rows])
    return system._replace(markov=minimize(system.markov))


def from_foreign(model: Any, convert: Convert) -> StateSpace:
    """From the numbers that the object holds, without its library's floating-point conversions."""

    def polynomial(coefficients: object) -> list[Scalar]:
        return to_row(coefficients, None, convert)

    if hasattr(model, "dt") and hasattr(model, "A"):
        return from_matrices(model.A, model.B, model.C, model.D, convert)
    if hasattr(model, "dt") and hasattr(model, "gain"):
        above = [convert(model.gain) * x for x in _with_roots(model.zeros, convert)]
        return from_ratios([[(above, _with_roots(model.poles, convert))]])
    if hasattr(model, "dt") and hasattr(model, "num"):
        if is_listlike(model.den[0]):  # python-control has a denominator for each entry
            rows = [zip(*pair, strict=True) for pair in zip(model.num, model.den, strict=True)]
            ratios = [[(polynomial(p), polynomial(q)) for p, q in row] for row in rows]
        else:
            ratios = [[(polynomial(p), polynomial(model.den))] for p in as_rows(model.num)]
        return from_ratios(ratios)
    raise InputError(f"expected a linear system of SciPy or python-control, got {brief(model)}")


def is_continuous(model: Any, stated: bool | None) -> bool:
    """SciPy tells the kind of time by the class, and python-control by `dt`, unless it is None."""
    from scipy.signal import dlti, lti

    if isinstance(model, lti | dlti):
        own = isinstance(model, lti)
    elif model.dt is not None:
        own = not model.dt
    elif stated is None:
        raise InputError(
            "the system has dt=None, which leaves the kind of time open: "
            "give continuous=True or continuous=False"
        )
    else:
        return stated
    if stated is not None and stated is not own:
        kind = "continuous" if own else "discrete"
        raise InputError(f"the system is in {kind} time, but continuous={brief(stated)} was given")
    return own


def sampling_time(model: Any) -> float | None:
    """None in continuous time, and where `dt=True` leaves its length open."""
    return None if model.dt is True or not model.dt else float(model.dt)


def _with_roots(roots: Any, convert: Convert) -> list[Scalar]:
    """The monic polynomial with these complex roots, highest power first."""
    parts = [(convert(root.real), convert(root.imag)) for root in items(roots)]
    if sorted(parts) != sorted((x, -y) for x, y in parts):
        raise InputError("complex zeros and poles must come in exactly conjugate pairs")
    factors = ([x * x + y * y, -2 * x, 1] if y else [-x, 1] for x, y in parts if y >= 0)
    return list(reversed(math.prod(map(fmpq_poly, factors), start=fmpq_poly([1])).coeffs()))
