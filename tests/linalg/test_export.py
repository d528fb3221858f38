import sympy

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.export import weight_rows


def test_symbolic_entries_become_expressions_of_sympy():
    p = sympy.Symbol("p")
    square, symbolic = to_matrix([[1, 2], [3, 4]], 2, 2), to_matrix([[p, 1], [1, p]], 2, 2)
    assert weight_rows(square + symbolic) == ((p + 1, 3), (4, p + 4))
