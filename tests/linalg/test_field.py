"""How fields are joined, and the algebraic kernels over GF(7), beside plain integers."""

import pickle
import random
from contextlib import nullcontext
from fractions import Fraction
from itertools import product

import pytest
import sympy
from sympy.polys.matrices import DomainMatrix

import exactwfa as ew
from exactwfa.kernels import construct
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.field import RATIONAL_FUNCTIONS, RATIONALS, join
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.prime_field import field_of
from exactwfa.linalg.solving.coordinates import coordinates
from exactwfa.linalg.solving.solve import determinant
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.hankel import HankelBlock
from tests.engines import as_if_large

PRIME = 7
FIELD = field_of(PRIME)
P = sympy.Symbol("p")


def words(length):
    return ["".join(word) for k in range(length + 1) for word in product("ab", repeat=k)]


def automaton(initial, transitions, final):
    return ew.WFA(initial, transitions, final, modulus=PRIME)


def expression(text):
    return ew.WFA.from_expression(text, "ab", modulus=PRIME)


def matrix(rows):
    return construct.to_matrix(rows, None, None, FIELD.converter(), FIELD)


def random_rows(rng, height, width, density):
    def weight():
        return rng.randrange(PRIME) if rng.random() < density else 0

    return [[weight() for _ in range(width)] for _ in range(height)]


def random_automaton(rng):
    """With the function that it should compute."""
    n = rng.randint(1, 4)
    density = rng.choice([0.3, 0.6, 1])
    initial, final = random_rows(rng, 2, n, 0.8)
    transitions = {a: random_rows(rng, n, n, density) for a in "ab"}

    def value(word):
        vector = initial
        for a in word:
            vector = [sum(vector[i] * transitions[a][i][j] for i in range(n)) for j in range(n)]
        return sum(x * y for x, y in zip(vector, final, strict=True)) % PRIME

    return automaton(initial, transitions, final), value


def rank(rows):
    return DomainMatrix.from_list(rows, sympy.GF(PRIME)).rank()


def assert_computes(f, value, length=4):
    assert f.representation.field == FIELD
    assert f.evaluate(words(length)) == [value(word) % PRIME for word in words(length)]


@pytest.fixture(params=[nullcontext, as_if_large])
def routes(request):
    with request.param():
        yield


@pytest.fixture(params=range(12))
def rng(request, routes):
    return random.Random(request.param)


def test_the_join_is_the_larger_field():
    assert join(RATIONALS, RATIONAL_FUNCTIONS) == RATIONAL_FUNCTIONS
    assert join(RATIONAL_FUNCTIONS, RATIONALS) == RATIONAL_FUNCTIONS
    assert join(FIELD, field_of(PRIME)) == FIELD
    with pytest.raises(ew.InputError, match=r"modulo 7 cannot be combined with .* rationals"):
        expression("a") + ew.WFA.from_expression("a")


def test_an_automaton_is_rational_once_its_parameters_are_gone():
    f = ew.WFA([1], {"a": [[Fraction(1, 2)]]}, [1]) * P
    assert f.representation.field == RATIONAL_FUNCTIONS
    for g in (f / P, f.subs(p=1)):
        assert g.representation.field == RATIONALS
        assert g.total() == 2


def test_foreign_entries_do_not_pass_for_rationals():
    with pytest.raises(TypeError, match="must be told its field"):
        Matrix.column([FIELD.one])


def test_evaluation(rng):
    f, value = random_automaton(rng)
    assert_computes(f, value)
    long_word = "".join(rng.choices("ab", k=200))
    assert f(long_word) == value(long_word)
    assert_computes(pickle.loads(pickle.dumps(f)), value)


def test_the_algebra(rng):
    f, u = random_automaton(rng)
    g, v = random_automaton(rng)

    def concatenated(word):
        return sum(u(word[:i]) * v(word[i:]) for i in range(len(word) + 1))

    def shuffled(word):
        def part(sides, side):
            return [a for a, chosen in zip(word, sides, strict=True) if chosen == side]

        return sum(u(part(s, 0)) * v(part(s, 1)) for s in product([0, 1], repeat=len(word)))

    assert_computes(f + g, lambda w: u(w) + v(w))
    assert_computes(3 * f - g / 2, lambda w: 3 * u(w) - 4 * v(w))
    assert_computes(f.hadamard(g), lambda w: u(w) * v(w))
    assert_computes(f.concat(g), concatenated)
    assert_computes(f.shuffle(g), shuffled)
    assert_computes(f.reverse(), lambda w: u(w[::-1]))
    assert_computes(f.left_quotient("ab"), lambda w: u("ab" + w))


def test_expressions(routes):
    f = expression("<1/2>(<3>a+b)* + \\z")
    assert_computes(f, lambda w: 4 * 3 ** w.count("a"))
    assert expression("<3>a+<4>a") == expression("\\z")
    assert expression("<2>ab").rename({"a": None}) == expression("<2>b")
    assert expression(f.to_expression()) == f
    with pytest.raises(ew.InputError, match="1/7 has no value in the integers modulo 7"):
        expression("<1/7>a")


def test_minimize_reaches_the_rank_of_the_hankel_matrix(rng):
    f, value = random_automaton(rng)
    g, _ = random_automaton(rng)
    minimal = (f + g + 6 * g).minimize()
    assert_computes(minimal, value)
    assert minimal.n_states == rank([[value(u + v) for v in words(3)] for u in words(3)])


def test_a_vector_that_is_orthogonal_to_itself_is_kept(routes):
    f = automaton([1, 2, 3], {"a": [[0, 1, 0], [0, 0, 1], [1, 0, 0]]}, [1, 0, 0])
    values = [1, 3, 2, 1, 3]
    assert f.rank() == rank([values[i : i + 3] for i in range(3)])


def test_equality_hash_and_counterexamples(rng):
    f, u = random_automaton(rng)
    g, v = random_automaton(rng)
    assert f + g - g == f
    assert hash(f + g - g) == hash(f)
    first = next((tuple(w) for w in words(7) if u(w) != v(w)), None)
    assert (f == g) == (first is None)
    if first is not None:
        found = ew.counterexample(f, g)
        assert (found.word, found.left, found.right) == (first, u(first), v(first))


def test_the_canonical_states_are_the_first_independent_words(rng):
    f, value = random_automaton(rng)
    g, _ = random_automaton(rng)
    canonical = (g + f - g).canonical()
    assert canonical.representation == f.canonical().representation
    assert_computes(canonical, value)
    rows = []
    for prefix in words(3):
        row = [value(prefix + suffix) for suffix in words(3)]
        if rank([*rows, row]) > len(rows):
            unit = tuple(int(i == len(rows)) for i in range(canonical.n_states))
            assert canonical.features(prefix) == unit
            rows.append(row)
    assert canonical.n_states == len(rows)


def test_coordinates_and_determinants(rng):
    basis = random_rows(rng, 5, 5, 1)
    while rank(basis) < 5:
        basis = random_rows(rng, 5, 5, 1)
    weights = [*random_rows(rng, 3, 5, 0.6), [0, 1, 0, 0, 0]]
    vectors = (sympy.Matrix(weights) * sympy.Matrix(basis)).tolist()
    [found] = coordinates(matrix(basis), [matrix(vectors)])
    assert weight_rows(found) == tuple(map(tuple, weights))
    assert int(determinant(matrix(basis))) == sympy.Matrix(basis).det() % PRIME


def test_realize(rng):
    f, value = random_automaton(rng)
    assert_computes(ew.realize(ew.hankel(f, words(3), words(3))), value)
    box = BlackBox(value, "ab", as_strings=True, convert=FIELD.from_integer, field=FIELD)
    sides = tuple(map(tuple, words(3)))
    realized = ew.realize(HankelBlock(box, sides, sides))
    assert_computes(realized, value, 6)
    assert realized.n_states == f.rank()


@pytest.mark.parametrize(
    "job",
    [
        ew.WFA.total,
        ew.WFA.norm,
        ew.WFA.singular_values,
        ew.WFA.star,
        ew.WFA.normalize,
        ew.WFA.is_probabilistic,
        ew.WFA.to_numpy,
        lambda f: f.inner(f),
        lambda f: f.sample(1),
        lambda f: f.find_negative(1),
        lambda f: f.log_value("a"),
        lambda f: f.rename({"a": None}),
    ],
)
def test_what_needs_an_order_or_a_limit_is_refused(job):
    with pytest.raises(ew.InputError, match="needs rational weights, not weights in the integers"):
        job(automaton([1], {"a": [[3]]}, [2]))
