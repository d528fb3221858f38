import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, disguised, matrices_of, powers

p, q, z = sympy.symbols("p q z")
symbolic = automata(
    3, entries=st.sampled_from([0, 0, 0, 1, -1, p, q, 1 - p, p * q, 1 / (1 + q), p / 2])
)


@given(symbolic)
def test_values_agree_with_sympy(f):
    word = f.alphabet * 2
    difference = sympy.Matrix([f(word)]) - sympy.Matrix([naive.value(f, word)])
    assert difference.applyfunc(sympy.cancel).is_zero_matrix


@given(symbolic, st.integers(-1, 2), st.integers(-1, 2))
def test_the_condition_guarantees_the_generic_rank(f, x, y):
    for point in ({p: x, q: y}, {p: sympy.Rational(101, 37), q: 1009}):
        if f.rank_condition().subs(point):
            assert naive.rank(f.subs({s: point[s] for s in f.parameters})) == f.rank()
        else:
            assert point[q] != 1009


@given(symbolic)
def test_the_same_algorithms_serve(f):
    g = f + f - f
    assert g == f
    assert hash(g) == hash(f)
    assert g.minimize() == f
    assert matrices_of(g.canonical()) == matrices_of(f.canonical())
    assert ew.realize(ew.hankel(g, *ew.complete_basis(g))) == f
    assert matrices_of(pickle.loads(pickle.dumps(f))) == matrices_of(f)


def test_a_rank_that_depends_on_parameters():
    f = powers(p) + powers(q)
    assert (f.rank(), f.parameters) == (2, (p, q))
    assert f.rank_condition() in (p - q, q - p)
    assert f.subs({q: p}).rank() == f.subs(p=3, q=3).rank() == 1


def test_some_or_all_parameters_can_be_given_values():
    f = powers(p) + powers(q)
    assert f.subs(p="1/2")("a") == q + sympy.S.Half
    assert f.subs(p="1/2", q=0)("a") == Fraction(1, 2)


def test_different_parameters_give_different_functions():
    assert ew.counterexample(powers(p), powers(q)).word == ("a",)


def test_symbols_keep_their_assumptions():
    t = sympy.Symbol("t", positive=True)
    assert (powers(t) + powers(p))("aa") == t**2 + p**2


def test_only_the_final_weights_are_symbolic():
    f = dense(12, 0)
    assert p * f + (1 - p) * f == f != p * f
    assert (p * f + f).rank() == 12


def test_eight_states_with_two_parameters():
    def weight(rng):
        return rng.randint(-3, 3) + rng.randint(-3, 3) * rng.choice([p, q])

    f = disguised(dense(4, 0, weight=weight), dense(2, 1, weight=weight), 0)
    assert (f.n_states, f.rank()) == (8, 4)
    assert f.minimize().subs(p=5, q=7) == f.subs(p=5, q=7)


def test_the_generating_functions_of_powers_and_of_the_fibonacci_numbers():
    assert sympy.cancel(powers(p).generating_function() - 1 / (1 - p * z)) == 0
    fibonacci = ew.from_recurrence([1, 1], [0, 1])
    assert sympy.cancel(fibonacci.generating_function(q) - q / (1 - q - q**2)) == 0


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: powers(p).total(), "generating_function"),
        (lambda: powers(p).to_numpy(), "subs"),
        (lambda: powers(1 / p).subs(p=0), "divides by zero"),
        (lambda: powers(p).subs(q=1), "no parameter 'q'"),
        (lambda: powers(z).generating_function(), "another variable"),
        (lambda: powers(sympy.sin(p)), "rational function"),
        (lambda: powers(0.3 * p), "ambiguous"),
    ],
)
def test_a_job_that_does_not_suit_the_parameters_is_refused(misuse, message):
    with pytest.raises(ew.InputError, match=message):
        misuse()


def test_a_numeric_empty_loop_diverges_beside_symbolic_arcs():
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_arcs({0: 1}, [(0, None, 0, 2), (0, None, 1, p)], {1: 1})


def test_a_condition_with_long_coefficients():
    condition = ew.WFA([p + 2**70], {}, [2 * p + 1]).rank_condition()
    assert sympy.expand(condition - (p + 2**70) * (2 * p + 1)) == 0


def test_the_star_of_a_symbolic_constant_is_its_geometric_sum():
    z = sympy.Symbol("z", positive=True)
    assert sympy.cancel(ew.WFA([1], {}, [z]).star()("") - 1 / (1 - z)) == 0


def test_parameters_are_sorted_by_name_and_vanish_when_they_cancel():
    z, a = sympy.Symbol("z", positive=True), sympy.Symbol("a")
    f = ew.WFA([z], {}, [a])
    assert f.parameters == (a, z)
    assert (ew.WFA([1], {}, [a * z]) / z).parameters == (a,)


def test_a_parameter_that_was_declared_by_name_is_the_users_symbol_of_that_name():
    z, a = sympy.Symbol("z", positive=True), sympy.Symbol("a")
    named = ew.WFA.from_expression("<z*a>\\e", parameters=["z", "a"])
    assert (named * z)("") == a * z**2


STAR = ew.WFA.from_expression(r"(<p>\e + <1/2>a)*", parameters=["p"])
OTHER = ew.count("a", "a")


@pytest.mark.parametrize(
    "operation",
    [
        *(ew.WFA.minimize, ew.WFA.canonical, ew.WFA.trim, ew.WFA.reverse),
        lambda f: f,
        lambda f: OTHER - 2 * f,
        lambda f: (f / 9).star(),
        lambda f: OTHER.concat(f),
        lambda f: f.concat(OTHER),
        lambda f: OTHER.hadamard(f),
        lambda f: OTHER.shuffle(f),
        lambda f: ew.stack([OTHER, f]).component(1),
        lambda f: f.right_quotient("a").rename({"a": "b"}),
        lambda f: pickle.loads(pickle.dumps(f)),
        lambda f: ew.realize(ew.hankel(f, *ew.complete_basis(f))),
    ],
)
def test_a_formal_star_keeps_its_condition(operation):
    for p in (2, 1, -1):
        with pytest.raises(ew.DivergenceError, match="p must lie strictly between -1 and 1"):
            operation(STAR).subs(p=p)
    plain = ew.WFA.from_expression(r"(<1/3>\e + <1/2>a)*")
    assert operation(STAR).subs(p="1/3") == operation(plain)


def test_a_condition_outlives_cancellation_and_partial_substitution():
    cancelled = ew.WFA.from_expression(r"<1-p*q>(<p*q>\e)*", parameters=["p", "q"])
    assert cancelled.subs(p=3).subs(q="1/4")("") == 1
    with pytest.raises(ew.DivergenceError):
        cancelled.subs(p=3).subs(q="1/2")


def test_symbolic_empty_loops_converge_where_numeric_ones_do():
    def looped(x):
        arcs = [(0, None, 1, x), (1, None, 0, 2), (1, None, 1, "1/2"), (1, "a", 1, 1)]
        return ew.WFA.from_arcs({0: 1}, arcs, {1: 1})

    formal = looped(sympy.Symbol("p"))
    for x in ("1/5", "-2/5"):
        assert formal.subs(p=x) == looped(x)
    for x in ("1/4", "-1/2", 3):
        for build in (looped, lambda x: formal.subs(p=x)):
            with pytest.raises(ew.DivergenceError):
                build(x)


def generating_function_by_sympy(f):
    ratio = sum(map(sympy.Matrix, f.transitions.values()), sympy.zeros(f.n_states))
    onward = (sympy.eye(f.n_states) - z * ratio).LUsolve(sympy.Matrix(f.final))
    return sympy.Matrix(f.initial).dot(onward)


@pytest.mark.parametrize("weight", [5, p])
def test_the_generating_function_of_an_acyclic_automaton_with_several_initial_states(weight):
    arcs = [(0, "a", 1, 2), (0, "b", 2, -1), (1, "a", 2, weight), (1, "b", 3, 3), (2, "b", 3, 7)]
    f = ew.WFA.from_arcs({0: 1, 1: "1/2", 3: -4}, arcs, {1: 1, 3: 2})
    expected = generating_function_by_sympy(f)
    assert sympy.degree(sympy.cancel(expected), z) == 3
    assert sympy.cancel(f.generating_function() - expected) == 0


@pytest.mark.parametrize("weight", [5, Fraction(-2, 7), p])
def test_the_generating_function_of_a_sparse_cycle_with_chords(weight):
    n = 7
    arcs = [(i, "a", (i + 1) % n, i + 2) for i in range(n)] + [(4, "b", 2, weight), (0, "b", 0, 3)]
    f = ew.WFA.from_arcs({0: 1}, arcs, {3: 1, 5: "1/2"})
    expected = generating_function_by_sympy(f)
    assert sympy.cancel(f.generating_function() - expected) == 0
