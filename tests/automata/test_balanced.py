from fractions import Fraction
from itertools import product

import mpmath
import pytest

import exactwfa as ew
from tests.cases import SCALAR, powers

SLOW = 1 - Fraction(1, 10**30)
CASES = {
    "two letters": SCALAR,
    "many decades": sum(powers(Fraction(1, 10**i)) for i in range(1, 7)),
    "slow decay": powers(SLOW) + powers(Fraction(-1, 3)),
    "slow decay on two letters": ew.WFA(
        [1, 0, 0],
        {
            "a": [["0.999999999999", 0, "1e-13"], [0, "0.999999", 0], [0, 0, "1/2"]],
            "b": [[0, "1e-13", 0], [0, 0, "-1e-7"], [0, 0, 0]],
        },
        [0, 0, 1],
    ),
    "tiny": SCALAR * Fraction(1, 10**400),
    "inner states": ew.WFA.from_words({"": 1, "aab": 2, "bab": -1, "bba": 7}),
    "equal values": ew.WFA.from_words({"aba": 2}),
    "two inputs and outputs": ew.WFA(
        [[1, 0, 2], [0, -1, 1]],
        {"a": [["1/2", "1/3", 0], [0, "-1/4", "1/5"], ["1/7", 0, 0]]},
        [[1, 0], [2, 1], [0, 3]],
    ),
}


def in_mpmath(matrix):
    rows, columns = matrix.shape
    found = mpmath.zeros(rows, columns)
    for i, j, x in matrix.entries():
        found[i, j] = mpmath.mpf(int(x.p)) / int(x.q)
    return found


def gramian(f):
    """From the linear system on the pairs of states."""
    _, *matrices, final = map(in_mpmath, f.parts)
    pairs = list(product(range(f.n_states), repeat=2))
    step = [[sum(a[i, k] * a[j, m] for a in matrices) for k, m in pairs] for i, j in pairs]
    start = final * final.T
    x = mpmath.lu_solve(mpmath.eye(len(pairs)) - mpmath.matrix(step), [start[p] for p in pairs])
    found = mpmath.zeros(f.n_states)
    for pair, entry in zip(pairs, x, strict=True):
        found[pair] = entry
    return found


def in_another_basis(f):
    n = f.n_states
    return f.change_basis([[(-2) ** i * (i + j >= n - 1) for j in range(n)] for i in range(n)])


@pytest.mark.parametrize("name", CASES)
def test_both_gramians_are_the_diagonal_of_the_singular_values(name):
    f = CASES[name].minimize().representation
    g = ew.WFA.balanced(CASES[name]).automaton.representation
    assert g.n_states == f.n_states
    with mpmath.workdps(200):
        both = gramian(f) * gramian(f.transposed())
        size = mpmath.mnorm(both)
        squares = mpmath.eig(both / size, right=False)
        values = sorted((mpmath.sqrt(x.real * size) for x in squares), reverse=True)
        for found in gramian(g), gramian(g.transposed()):
            for (i, s), (j, t) in product(enumerate(values), repeat=2):
                assert abs(found[i, j] - s * (i == j)) < mpmath.sqrt(s * t) / 10**15


@pytest.mark.parametrize("name", ["two letters", "slow decay", "two inputs and outputs"])
def test_the_error_is_that_of_the_automaton_returned(name):
    f = CASES[name]
    result = ew.WFA.balanced(f)
    gap = (f - result.automaton).representation
    with mpmath.workdps(200):
        initial = in_mpmath(gap.initial)
        square = initial * gramian(gap) * initial.T
        expected = mpmath.sqrt(sum(square[i, i] for i in range(square.rows)))
    assert float(result.error) == pytest.approx(float(expected), rel=1e-14, abs=0)
    assert 0 < result.error <= result.bound < f.norm() / 10**14


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("tiny", "equal values")])
def test_the_basis_does_not_matter(name):
    f = CASES[name].minimize()
    ours, theirs = (ew.WFA.balanced(g).automaton.to_numpy() for g in (f, in_another_basis(f)))
    for x, y in zip(ours, theirs, strict=True):
        assert x == pytest.approx(y, rel=1e-12, abs=1e-16)


def test_a_rational_balanced_form_is_found_exactly():
    """Its Gramians are both diag(81/8, 81/32)."""
    form = ew.WFA([[3, 0], [0, "3/2"]], {"a": [["1/3", 0], [0, "-1/3"]]}, [[3, 0], [0, "3/2"]])
    result = ew.WFA.balanced(in_another_basis(form))
    assert result.automaton.representation == form.representation
    assert result.error.upper == result.bound.upper == 0


def test_equal_values_are_balanced_from_any_basis():
    result = ew.WFA.balanced(in_another_basis(CASES["equal values"].minimize()))
    with mpmath.workdps(50):
        assert mpmath.mnorm(gramian(result.automaton.representation) - 2 * mpmath.eye(4)) < 1e-14


def test_the_zero_function_has_no_states():
    result = ew.WFA.balanced(SCALAR - SCALAR)
    assert (result.automaton.n_states, result.error.upper) == (0, 0)


def test_a_function_without_letters_is_balanced():
    assert ew.WFA.balanced(ew.WFA([-9], {}, [1])).automaton.representation.final[0, 0] == -3


def test_an_infinite_norm_is_refused():
    with pytest.raises(ew.DivergenceError):
        ew.WFA.balanced(powers(1))
