import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactwfa.linalg.blocks import block_diagonal, hsplit, hstack, matrix_sum, vstack
from tests.linalg.helpers import as_sympy, sizes, stored


@given(st.data(), sizes, sizes, sizes)
def test_blocks_are_put_together_as_in_sympy(data, k, m, n):
    a, b, c = data.draw(stored(k, m)), data.draw(stored(m, n)), data.draw(stored(k, m))
    x, y, z = map(as_sympy, (a, b, c))
    assert as_sympy(vstack([a, c], m)) == x.col_join(z)
    assert as_sympy(hstack([a, c], k)) == x.row_join(z)
    assert as_sympy(block_diagonal([a, b])) == sympy.diag(x, y)


@given(st.data(), sizes, sizes)
def test_a_row_of_blocks_is_split_into_its_parts(data, k, m):
    a, c = data.draw(stored(k, m)), data.draw(stored(k, m))
    assert hsplit(hstack([a, c, a], k), [m] * 3) == [a, c, a]


@given(st.data(), sizes, sizes)
def test_a_sum_of_several_matrices_agrees_with_sympy(data, k, m):
    a, c = data.draw(stored(k, m)), data.draw(stored(k, m))
    x, z = as_sympy(a), as_sympy(c)
    assert as_sympy(matrix_sum([a, c, a], (k, m))) == 2 * x + z
