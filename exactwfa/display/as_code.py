"""The repr of an automaton: Python code that rebuilds it, or a summary if that would be long."""

from __future__ import annotations

from collections.abc import Iterable

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import brief
from exactwfa.kernels.representation import Representation

_MOST_CHARACTERS = 2_000
_MOST_WEIGHTS = 500
_MOST_BITS = 4 * _MOST_CHARACTERS  # a digit holds less than four
_MOST_STATES_IN_FULL = 8  # beyond which only the nonzero weights are listed


def summary(f: Representation) -> str:
    outputs = f", {f.n_outputs} outputs" if f.is_vector_valued else ""
    inputs = f", {f.n_inputs} inputs" if f.is_matrix_valued else ""
    modulo = f", modulo {brief(f.field.modulus)}" if f.field.modulus else ""
    return f"WFA: {f.n_states} states{inputs}{outputs}, alphabet {brief(list(f.alphabet))}{modulo}"


def as_code(f: Representation) -> str:
    """The code gives the same matrices. A parameter appears by its name, as it does in sympy."""
    # The constructor cannot be given the conditions under which a symbolic star exists.
    if not f.conditions and _is_small(f):
        code = _constructor_call(f)
        if len(code) <= _MOST_CHARACTERS:
            return code
    return f"<{summary(f)}>"


def _is_small(f: Representation) -> bool:
    """A quick test, so that nothing large is written out only to be thrown away."""
    if max(f.n_states * f.n_outputs, f.n_states * f.n_inputs, len(f.alphabet)) > _MOST_WEIGHTS:
        return False
    if sum(part.nnz for part in f.parts) > _MOST_WEIGHTS:
        return False
    if f.is_matrix_valued and len(f.alphabet) * f.n_states**2 > _MOST_CHARACTERS:
        return False
    modulus_bits = (f.field.modulus or 0).bit_length()
    return modulus_bits + sum(map(f.field.size, f.weights())) <= _MOST_BITS


def _constructor_call(f: Representation) -> str:
    modulus = f", modulus={f.field.modulus}" if f.field.modulus else ""
    if not f.n_states:
        sizes = "".join(f", {size}" for size in reversed(f.value_shape))
        return f"WFA.zero({list(f.alphabet)}{sizes}{modulus})"
    final = [_row(row) if f.is_vector_valued else _weight(row[0]) for row in f.final.lists()]
    if f.n_states > _MOST_STATES_IN_FULL and not f.is_matrix_valued:
        return f"WFA.from_arcs({_arc_arguments(f, final)}{modulus})"
    transitions = _dict((a, _list(map(_row, m.lists()))) for a, m in f.transitions.items())
    rows = list(map(_row, f.initial.lists()))
    initial = _list(rows) if f.is_matrix_valued else rows[0]
    return f"WFA({initial}, {transitions}, {_list(final)}{modulus})"


def _arc_arguments(f: Representation, final: list[str]) -> str:
    initial = _dict((j, _weight(x)) for _, j, x in sorted(f.initial.entries()))
    arcs = _list(
        f"({i}, {a!r}, {j}, {_weight(x)})"
        for a, matrix in f.transitions.items()
        for i, j, x in sorted(matrix.entries())
    )
    # The last state is always named, since it fixes the number of states.
    listed = sorted({i for i, _, _ in f.final.entries()} | {f.n_states - 1})
    ends = _dict((i, final[i]) for i in listed)
    return f"{initial}, {arcs}, {ends}, {list(f.alphabet)}"


def _weight(x: Scalar) -> str:
    if isinstance(x, RationalFunction):
        return str(x).replace("^", "**")
    if isinstance(x, AlgebraicNumber):
        return f"sympy.S('{x}')"  # unquoted, the 1/3 in 2**(1/3) would be a float
    text = str(x)
    return f"'{text}'" if "/" in text else text


def _row(weights: Iterable[Scalar]) -> str:
    return _list(map(_weight, weights))


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _dict(items: Iterable[tuple[object, str]]) -> str:
    return "{" + ", ".join(f"{key!r}: {value}" for key, value in items) + "}"
