"""The matrices of an automaton as one LaTeX formula, which needs no package."""

from __future__ import annotations

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar
from exactwfa.display.escaping import for_latex
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol
from exactwfa.limits import MAX_PRINTED_ENTRIES, require_at_most
from exactwfa.linalg.matrix import Matrix


def latex_matrices(f: Representation) -> str:
    count = f.n_states * (1 + len(f.alphabet) * f.n_states + f.n_outputs)
    require_at_most(MAX_PRINTED_ENTRIES, count, "entries to print")
    named = [
        (r"\alpha^\top", f.initial),
        *((f"A^{{{_symbol(a)}}}", matrix) for a, matrix in f.transitions.items()),
        (r"\Omega" if f.is_vector_valued else r"\omega", f.final),
    ]
    return ",\\quad\n".join(f"{name} = {_matrix(matrix)}" for name, matrix in named)


def _symbol(symbol: Symbol) -> str:
    text = str(symbol)
    is_mathematical = isinstance(symbol, int) or (
        text.isascii() and text.isalpha() and not text[1:]
    )
    return text if is_mathematical else rf"\textrm{{{for_latex(text)}}}"


def _matrix(matrix: Matrix) -> str:
    """An array, because amsmath's pmatrix stops at ten columns."""
    if 0 in matrix.shape:
        return "()"
    rows = [" & ".join(map(_weight, row)) for row in matrix.lists()]
    # Without the extra space, fractions in neighbouring rows touch.
    row_break = r" \\[2pt] " if any(r"\frac" in row for row in rows) else r" \\ "
    columns = "c" * matrix.shape[1]
    return rf"\left(\begin{{array}}{{{columns}}} {row_break.join(rows)} \end{{array}}\right)"


def _weight(x: Scalar) -> str:
    if isinstance(x, RationalFunction):
        import sympy

        return str(sympy.latex(x.to_sympy()))
    return str(x) if x.q == 1 else "-" * (x < 0) + rf"\frac{{{abs(x.p)}}}{{{x.q}}}"
