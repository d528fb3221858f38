from fractions import Fraction

import pytest
import scipy.signal
import sympy
from flint import arb

import exactwfa as ew
from exactwfa.arithmetic.precision import working_precision
from exactwfa.linalg.gramians.gramian import gramian
from tests.cases import dense, invertible, small


def chain(n, step):
    arcs = [(i, "a", i, "9/10") for i in range(n)] + [(i, "b", i + 1, step) for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: 1})


def butterworth(order):
    a, b, c, _ = scipy.signal.tf2ss(*scipy.signal.butter(order, 0.5))
    slow = ew.WFA.from_floats(c[0], [a], b[:, 0])
    return slow.change_basis(invertible(order, 0, size=10**4))


def birth_and_death(n):
    arcs = [(i, "u", i + 1, "1/2") for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs + [(j, "d", i, "2/3") for i, _, j, _ in arcs], {0: 1})


def slow_loops(n, letters):
    rates = [Fraction(1, 10 ** (2 * i + 1)) for i in range(n)]
    arcs = [(i, "a", i, 1 - rate) for i, rate in enumerate(rates)]
    arcs += [(i, letters[-1], j, rates[i] / (2 * n)) for i in range(n) for j in range(n) if i != j]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


def on_the_edge(scale):
    """Its radius is the square of the scale, and its basis hides that."""
    loops = {"a": Fraction(3, 5) * scale, "b": Fraction(4, 5) * scale}
    matrices = {a: [[x, 1, 0], [0, "1/2", 1], [0, 0, "-1/3"]] for a, x in loops.items()}
    return ew.WFA([1, 0, 0], matrices, [1, 1, 1]).change_basis(invertible(3, 0))


MODELS = {
    "too slow for floats": on_the_edge(1 - Fraction(1, 10**30)),
    "slow loops on one letter": slow_loops(5, "a"),
    "slow loops on two letters": slow_loops(5, "ab"),
    "dense": dense(5, 0, outputs=2, weight=small),
    "one letter": dense(6, 0, "a", weight=small),
    "no letter": dense(3, 0, ""),
    "growing chain": chain(9, 1000),
    "fading chain": chain(9, "1e-30"),
    "birth and death": birth_and_death(8),
    "one letter in a bad basis": butterworth(6),
    "two letters in a bad basis": dense(5, 0, weight=small).change_basis(
        invertible(5, 0, size=10**4)
    ),
}


@pytest.mark.parametrize("f", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("bits", [20, 200, 700])
def test_the_balls_hold_the_exact_sums(f, bits):
    n, record = f.n_states, f.representation
    from_state = [ew.WFA([int(i == j) for j in range(n)], f.transitions, f.final) for i in range(n)]
    with working_precision(bits):
        found = gramian(record.matrices, record.final).enclosure()
    with working_precision(2000):
        for i, j in (0, 0), (0, n - 1), (1, 2), (n - 1, n - 1):
            exact = from_state[i].inner(from_state[j])
            assert found[i, j].contains(arb(exact.numerator) / exact.denominator) or (
                found[i, j] == exact.numerator / arb(exact.denominator)
            )
    assert found[0, 0].rel_accuracy_bits() > bits - 40


@pytest.mark.parametrize("scale", ["3/2", 4, "1e100"])
def test_divergence_is_proved(scale):
    f = dense(8, 1, weight=lambda rng: Fraction(rng.randint(-9, 9), 20) * Fraction(scale))
    with pytest.raises(ew.DivergenceError):
        gramian(f.representation.matrices, f.representation.final)


@pytest.mark.parametrize("scale", [1, 1 + Fraction(1, 10**30)])
def test_a_sum_just_beyond_the_edge_is_never_enclosed(scale):
    f = on_the_edge(scale).representation
    with pytest.raises((ew.DivergenceError, ew.UndecidedError)):
        gramian(f.matrices, f.final)


def heat(n):
    return [[{0: -2, 1: 1}.get(abs(i - j), 0) * n**2 for j in range(n)] for i in range(n)]


def hidden(poles):
    basis = sympy.Matrix(invertible(len(poles), 0))
    return (basis * sympy.diag(*map(sympy.Rational, poles)) * basis.inv()).tolist()


FLOWS = {
    "heat": heat(4),
    "chain": [[-1, 1, 0], [0, "-1e-9", "1e-9"], [0, 0, -1000]],
    "lightly damped": [[0, 1, 0], [-2, "-1e-7", 0], [1, 1, -5]],
    "too stiff for floats": hidden(["-1e-30", -1, -(10**6)]),
    "too large for floats": hidden([-(10**400), -2 * 10**400, -3 * 10**400]),
}


@pytest.mark.parametrize("a", FLOWS.values(), ids=FLOWS)
@pytest.mark.parametrize("bits", [20, 300])
def test_a_continuous_gramian_holds_the_solution_of_the_lyapunov_equation(a, bits):
    n = len(a)
    f = ew.WFA([1] * n, {"a": a}, range(1, n + 1))
    with working_precision(bits):
        found = gramian(f.representation.matrices, f.representation.final, True).enclosure()
    step, final = sympy.Matrix(f.transitions["a"]), sympy.Matrix(f.final)
    operator = sympy.kronecker_product(step, sympy.eye(n))
    operator += sympy.kronecker_product(sympy.eye(n), step)
    exact = operator.LUsolve(-(final * final.T).reshape(n * n, 1))
    with working_precision(5000):
        for ball, x in zip(found.entries(), exact, strict=True):
            assert ball.overlaps(arb(x.p) / x.q)
    assert found[0, 0].rel_accuracy_bits() > bits - 40


@pytest.mark.parametrize("pole", [0, "1e-30", 1, 100])
def test_an_unstable_flow_has_no_gramian(pole):
    f = ew.WFA([1] * 3, {"a": hidden([-1, pole, -7])}, [1, 2, 3]).representation
    with pytest.raises((ew.DivergenceError, ew.UndecidedError)):
        gramian(f.matrices, f.final, True)
