"""Each operation against its definition."""

import json
import pickle
from collections import defaultdict
from contextlib import nullcontext
from fractions import Fraction

import pytest
import sympy

import exactwfa as ew
from exactwfa import verifier
from exactwfa.formats import att, daut, native
from proofs_checks import naive
from tests.differential.draws import OTHER_FIELDS, POINT, RATIONAL, Draws, Plain, at_point
from tests.engines import ENGINES, as_if_large, using

FAMILIES = ("dense", "sparse", "symbolic")
SHARES = defaultdict(list)  # the checks of each field and family, each as often as its share


def check(share, *, symbolic=True, other_fields=True):
    def register(function):
        for family in FAMILIES[: 2 + symbolic]:
            SHARES[RATIONAL, family] += [function] * share
        for field in OTHER_FIELDS if other_fields else ():
            for family in FAMILIES[:2]:
                SHARES[field, family] += [function] * share
        return function

    return register


def values(f, words):
    rows = (x if f.is_vector_valued else [x] for x in f.evaluate(words))
    if f.modulus:
        residues = list(map(list, rows))
        assert all(type(x) is int and 0 <= x < f.modulus for row in residues for x in row)
        return residues
    return [[x if type(x) is Fraction else at_point(x) for x in row] for row in rows]


def require_well_formed(f):
    n, parts = f.n_states, f.representation.parts
    assert [part.shape for part in parts] == [(1, n), *[(n, n)] * len(f.alphabet), (n, f.n_outputs)]
    assert list(f.alphabet) == sorted(f.alphabet)
    for part in parts:
        assert all(part.rows.values())
        assert all(x and i < part.shape[0] and j < part.shape[1] for i, j, x in part.entries())


def agrees(draw, result, definition, *plains, most=3):
    require_well_formed(result)
    assert result.modulus == draw.modulus
    words = sorted({(), *(draw.word(plain, most) for plain in plains for _ in range(2))})
    assert values(result, words) == [list(definition(word)) for word in words], words


def by_output(definition, f, *others):
    """A definition for scalar functions, on each output."""

    def part(g, i):
        return lambda word: g(word)[i]

    outputs = range(f.n_outputs)
    return lambda word: [definition(*(part(g, i) for g in (f, *others)), word) for i in outputs]


def difference(f, g):
    def side_by_side(a):
        n, m = f.n_states, g.n_states
        left, right = f.transitions.get(a, [[0] * n] * n), g.transitions.get(a, [[0] * m] * m)
        return [[*row, *[0] * m] for row in left] + [[*[0] * n, *row] for row in right]

    matrices = {a: side_by_side(a) for a in sorted({*f.transitions, *g.transitions})}
    return Plain([*f.initial, *(-x for x in g.initial)], matrices, [*f.final, *g.final], *f[3:])


@check(6)
def evaluate(draw):
    f, plain = draw.automaton(may_be_large=True)
    is_long = draw.family != "symbolic" and draw.random() < 0.05
    words = [draw.word(plain, 200 if is_long else 6) for _ in range(draw.choice([1, 1, 5]))]
    assert values(f, words) == list(map(plain, words))


@check(12)
def minimize(draw):
    f, plain = draw.automaton(5, may_be_large=True)
    assert f.rank() == f.minimize().n_states == naive.rank(plain)
    agrees(draw, f.minimize(), plain, plain, most=5)


@check(5)
def canonical(draw):
    f, plain = draw.automaton(may_be_large=True)
    basis, g = [word for word, _ in naive.prefix_basis(plain)], f.canonical()
    prefixes, suffixes = ew.complete_basis(f)
    assert len(prefixes) == max(len(basis), 1) and all(u[:-1] in prefixes for u in prefixes)
    assert naive.matrix_rank([x for v in suffixes for x in plain(u + v)] for u in prefixes) == len(
        basis
    )
    for i, word in enumerate(basis):
        assert g.features(word) == tuple(int(i == j) for j in range(len(basis)))
    agrees(draw, g, plain, plain, most=5)


@check(10)
def compare(draw):
    f, plain = draw.automaton(3, may_be_large=True)
    if draw.random() < 0.2:
        draw.alphabet = draw.choice(["a", "ab", "bc"])
        g, other = draw.automaton(2)
    else:  # the same function, or one that differs late
        extra = draw.automaton(2).wfa
        word, x = draw.word(plain, 6), draw.choice([0, 0, 1, 30, Fraction(2, 13)])
        is_same = not draw.plain(x)
        g = f.minimize() + extra - extra.minimize()
        g += ew.WFA.from_words(
            {word: (x,) * draw.outputs if draw.outputs else x}, modulus=f.modulus
        )
        assert getattr(ew.counterexample(f, g), "word", None) == (None if is_same else word)
        assert (f == g) == is_same
        assert not is_same or hash(f) == hash(g)
        return
    word = naive.first_nonzero_word(difference(plain, other))
    assert getattr(ew.counterexample(f, g), "word", None) == word
    assert (f == g) == (word is None)


@check(3)
def linear(draw):
    (f, x), (g, y), c = draw.automaton(may_be_large=True), draw.automaton(), draw.weight()
    combination = by_output(lambda u, v, w: at_point(c) * u(w) - v(w), x, y)
    agrees(draw, f * c - g, combination, x, y)
    agrees(draw, ew.stack([f, g]), lambda w: x(w) + y(w), x, y)
    agrees(draw, f.component(-1), lambda w: x(w)[-1:], x)


@check(6)
def product(draw):
    f, x = draw.automaton(3, may_be_large=True)
    draw.alphabet = draw.choice([draw.alphabet, "ab"])
    g, y = draw.automaton(3, may_be_large=f.n_states < 20)
    name, definition = draw.choice(
        [
            ("concat", naive.concat),
            ("shuffle", naive.shuffle),
            ("hadamard", lambda u, v, w: u(w) * v(w)),
        ]
    )
    agrees(draw, getattr(f, name)(g), by_output(definition, x, y), x, y, most=2)
    if draw.outputs and name != "shuffle" and g.n_states < 20:  # a scalar goes with each output
        scalar, expected = (
            g.component(0),
            by_output(lambda u, w: definition(u, lambda v: y(v)[0], w), x),
        )
        assert not scalar.is_vector_valued
        assert getattr(scalar, name)(f).is_vector_valued
        agrees(draw, getattr(f, name)(scalar), expected, x, most=2)


@check(3, symbolic=False)
def star(draw):
    f, plain = draw.automaton(3, may_be_large=True)
    if draw.field != RATIONAL and any(plain(())):  # the sum of its powers would be a limit
        proper = f - ew.WFA.from_words({(): f(())}, modulus=f.modulus)
        expected = by_output(lambda u, w: naive.star(lambda v: u(v) * bool(v), w), plain)
        agrees(draw, proper.star(), expected, plain)
    elif draw.field == RATIONAL and max(map(abs, plain(()))) >= 1:
        with pytest.raises(ew.DivergenceError):
            f.star()
    else:
        agrees(draw, f.star(), by_output(naive.star, plain), plain)


@check(5)
def rearrange(draw):
    f, plain = draw.automaton(may_be_large=True)
    u = draw.word(plain, 2)
    result, definition = draw.choice(
        [
            (f.reverse, lambda w: plain(w[::-1])),
            (f.trim, plain),
            (lambda: f.left_quotient(u), lambda w: plain(u + w)),
            (lambda: f.right_quotient(u), lambda w: plain(w + u)),
            (lambda: pickle.loads(pickle.dumps(f)), plain),
        ]
    )
    agrees(draw, result(), definition, plain)


@check(4, symbolic=False, other_fields=False)
def erase(draw):
    draw.alphabet = "abc"
    f, plain = draw.automaton(3, scale=draw.choice([1, Fraction(1, 4), Fraction(1, 64)]))
    step, states = naive.any_symbol(plain._replace(transitions=_sizes(plain))), range(f.n_states)
    reached = _reached([i for i in states if plain.initial[i]], step)
    ends = [i for i, row in enumerate(naive.columns_of(plain)) if any(row)]
    useful = reached & _reached(ends, naive.transpose(step))
    empty = [[plain.transitions["c"][i][j] * ({i, j} <= useful) for j in states] for i in states]
    if not naive.is_stable([[empty[i][j] for j in useful] for i in useful]):
        with pytest.raises(ew.DivergenceError):
            f.rename({"c": None})
        return
    free = naive.geometric(empty)
    merged = naive.any_symbol(plain._replace(transitions={a: plain.transitions[a] for a in "ab"}))
    start = naive.times(plain.initial, free, f.n_states)
    expected = plain._replace(initial=start, transitions={"a": naive.product_of(merged, free)})
    agrees(draw, f.rename({"b": "a", "c": None}), expected, expected)


def _sizes(plain):
    return {a: [[x != 0 for x in row] for row in m] for a, m in plain.transitions.items()}


def _reached(states, step):
    for i in states:
        states += [j for j, x in enumerate(step[i]) if x and j not in states]
    return set(states)


@check(6, symbolic=False, other_fields=False)
def total(draw):
    f, plain = draw.automaton(3, scale=draw.choice([1, Fraction(1, 3), Fraction(1, 40)]))
    if (expected := naive.total(plain)) is None:
        with pytest.raises(ew.DivergenceError):
            f.total()
        return
    assert f.total() == (tuple(expected) if draw.outputs else expected[0])
    u = draw.word(plain, 2)
    vector = plain.initial
    for a in u:
        vector = naive.times(vector, plain.transitions[a], f.n_states)
    assert values(f.prefix_version(), [u]) == [naive.total(plain._replace(initial=vector))]


@check(2, symbolic=False, other_fields=False)
def weighted_sums(draw):
    draw.outputs = None
    (f, x), (g, y) = (draw.automaton(2, scale=Fraction(1, 30)) for _ in range(2))
    u = draw.word(x, 2)
    counting = Plain([1, 0], dict.fromkeys(x.transitions, ((1, 1), (0, 1))), [0, 1], 1, False)
    if None in (expected := [naive.total(h) for h in (x, _paired(x, counting))]):
        return
    [mass], [letters] = expected
    if mass:
        assert f.expected_length() == letters / mass
    if (inner := naive.total(_paired(x, y))) is not None:
        assert [f.inner(g)] == inner
    ends = x.final
    for a in reversed(u):
        ends = naive.times(ends, naive.transpose(x.transitions[a]), x.n_states)
    assert [f.suffix_version()(u)] == naive.total(x._replace(final=ends))
    if _is_small(x) and _is_small(y):
        assert [f.left_quotient(g)(u)] == naive.total(_paired(x._replace(final=ends), y))
        gaps = difference(x, y)
        [square], found = naive.total(_paired(gaps, gaps)), ew.l2_distance(f, g)
        assert max(found.lower, 0) ** 2 <= square <= found.upper**2


def _is_small(f):
    sizes = (sum(abs(x) for m in f.transitions.values() for x in m[i]) for i in range(f.n_states))
    return f.n_states < 3 and max(sizes, default=0) < 1


def _paired(f, g):
    def kron(u, v):
        return [x * y for x in u for y in v]

    matrices = {
        a: [kron(u, v) for u in m for v in g.transitions[a]] for a, m in f.transitions.items()
    }
    return Plain(kron(f.initial, g.initial), matrices, kron(f.final, g.final), 1, False)


@check(1, symbolic=False, other_fields=False)
def normalize(draw):
    draw.outputs, x = None, draw.automaton(3, scale=Fraction(1, 20)).plain
    [initial], final = _absolute([x.initial]), _absolute([row[:1] for row in naive.columns_of(x)])
    f, plain = draw.pair(initial, {a: _absolute(m) for a, m in x.transitions.items()}, final)
    if (mass := naive.total(plain)) in (None, [0]):
        with pytest.raises(ew.InputError):
            f.normalize()
        return
    assert f.normalize().is_probabilistic()
    agrees(draw, f.normalize(), lambda word: [plain(word)[0] / mass[0]], plain)
    assert all(plain(word)[0] > 0 for word in f.sample(2))


def _absolute(rows):
    return [list(map(abs, row)) for row in rows]


@check(1, symbolic=False)
def change_basis(draw):
    f, plain = draw.automaton()
    basis = draw.grid(f.n_states, f.n_states)
    if naive.matrix_rank(draw.plain(basis)) < f.n_states:
        with pytest.raises(ew.InputError, match="singular"):
            f.change_basis(basis)
        return
    initial = naive.times(plain.initial, draw.plain(basis), f.n_states)
    assert draw.plain(list(f.change_basis(basis).initial)) == initial
    agrees(draw, f.change_basis(basis), plain, plain)


@check(2)
def by_length(draw):
    f, plain = draw.automaton(3)
    sums = plain._replace(transitions={0: naive.any_symbol(plain)})
    k, value = draw.randint(0, 5), lambda x: list(map(at_point, x if draw.outputs else [x]))
    assert value(f.total_of_length(k)) == sums((0,) * k)
    if draw.random() < 0.1 and f.n_states < 5 and draw.field == RATIONAL:
        z = Fraction(1, 10**20 + 39)
        scaled = [[x * z for x in row] for row in sums.transitions[0]]
        expected = sums._replace(
            initial=naive.times(sums.initial, naive.geometric(scaled), f.n_states)
        )
        functions = f.generating_function() if draw.outputs else [f.generating_function()]
        assert [
            at_point(g.xreplace({sympy.Symbol("z"): sympy.Rational(z)})) for g in functions
        ] == expected(())


@check(1, symbolic=False, other_fields=False)
def distance(draw):
    (f, x), (g, y), length = draw.automaton(3), draw.automaton(2), draw.randint(0, 2)
    gaps = map(difference(x, y), naive.words(draw.alphabet, length))
    square, found = (
        sum(gap**2 for row in gaps for gap in row),
        ew.l2_distance(f, g, max_length=length),
    )
    assert max(found.lower, 0) ** 2 <= square <= found.upper**2
    assert found.upper - found.lower <= found.upper / 10**9


@check(2, symbolic=False, other_fields=False)
def signs(draw):
    f, plain = draw.automaton(3)
    negative = (word for word in naive.words(draw.alphabet, 3) if min(plain(word)) < 0)
    assert f.find_negative(3) == next(negative, None)


@check(4)
def hankel(draw):
    f, plain = draw.automaton(3)
    rows, columns = (sorted({(), *(draw.word(plain, 2) for _ in range(3))}) for _ in range(2))
    block = ew.hankel(f, rows, columns)
    g = ew.realize(ew.hankel(f.__call__, *ew.complete_basis(f), f.alphabet, modulus=f.modulus))
    assert g.n_states == naive.rank(plain) and g == f
    agrees(draw, g, plain, plain, most=5)
    rank = naive.matrix_rank([x for v in columns for x in plain(u + v)] for u in rows)
    assert block.rank() == rank
    if rank < naive.rank(plain):
        with pytest.raises(ew.IncompleteBasisError):
            ew.realize(block)
    else:
        g = ew.realize(block)
        assert g.n_states == rank
        agrees(draw, g, plain, plain, most=5)


@check(1, symbolic=False)
def queries(draw):
    f, plain = draw.automaton(2)
    learned = ew.learn_from_queries(f).automaton
    assert learned.n_states == naive.rank(plain)
    agrees(draw, learned, plain, plain, most=5)


@check(3, symbolic=False)
def certificate(draw):
    f, plain = draw.automaton(may_be_large=True)
    if not (f.modulus or f.representation.field.is_rational):
        with pytest.raises(ew.InputError, match="needs rational weights"):
            ew.certificate(f)
        return
    proof = json.loads(json.dumps(ew.certificate(f)))
    assert f"fewer than {naive.rank(plain)} states" in verifier.verify(proof)[1]


@check(3)
def files(draw):
    f, plain = draw.automaton(may_be_large=True)
    kinds = [lambda g: native.read(native.write(g))]
    if not draw.outputs and draw.family != "symbolic" and draw.field == RATIONAL:
        kinds.append(lambda g: daut.read(daut.write(g), None))
        kinds.append(lambda g: att.read(att.write(g, "plain"), "plain", False, None))
    agrees(draw, ew.WFA.from_representation(draw.choice(kinds)(f.representation)), plain, plain)


@check(1, other_fields=False)
def substitute(draw):
    f, plain = draw.automaton()
    agrees(draw, f.subs({p: POINT[p] for p in f.parameters}), plain, plain)
    point = {p: sympy.Integer(draw.randint(-1, 2)) for p in POINT}
    if f.parameters and f.rank_condition().xreplace(point):
        assert naive.rank(f.subs({p: point[p] for p in f.parameters})) == naive.rank(plain)


@check(3, symbolic=False)
def expression(draw):
    text, definition = _expression(draw, 3)
    words = [tuple(draw.choices("ab", k=k)) for k in (0, 1, 2, 3, 4)]
    require_well_formed(f := ew.WFA.from_expression(text, "ab", modulus=draw.modulus))
    assert values(f, words) == [[definition(word)] for word in words], text
    if draw.field != RATIONAL and f.n_states < 8:
        assert ew.WFA.from_expression(f.to_expression(), modulus=f.modulus) == f


def _expression(draw, depth):
    if not depth or draw.random() < 0.2:
        word = tuple(draw.choices("ab", k=draw.choice([0, 1, 1, 1, 2])))
        return f"({' '.join(word)})" if word else "\\e", lambda w: draw.plain(int(tuple(w) == word))
    (x, f), (y, g), c = _expression(draw, depth - 1), _expression(draw, depth - 1), draw.weight()
    has_star = abs(f(())) < 1 if draw.field == RATIONAL else not f(())
    return draw.choice(
        [
            (f"({x}+{y})", lambda w: f(w) + g(w)),
            (f"({x}{y})", lambda w: naive.concat(f, g, w)),
            (f"({x}&{y})", lambda w: f(w) * g(w)),
            (f"({x}:{y})", lambda w: naive.shuffle(f, g, w)),
            (f"(<{c}>{x})", lambda w: draw.plain(c) * f(w)),
            (f"({x}{{T}})", lambda w: f(w[::-1])),
            (f"({x}{{1,2}})", lambda w: f(w) + naive.concat(f, f, w)),
            (f"({x}{{,2}})", lambda w: (not w) + f(w) + naive.concat(f, f, w)),
            *[(f"({x}*)", lambda w: naive.star(f, w))] * has_star,
        ]
    )


def run_case(number, family=None, function=None, field=RATIONAL):
    """The family and the check are drawn unless they are given."""
    draw = Draws(number)
    family = family or draw.choices(FAMILIES, [9, 8, 3 * (field == RATIONAL)])[0]
    draw.start(family, field)
    function, engine = function or draw.choice(SHARES[field, family]), draw.choice(ENGINES)
    try:
        with using(engine), as_if_large() if draw.random() < 0.4 else nullcontext():
            function(draw)
    except (Exception, pytest.fail.Exception) as error:
        error.add_note(f"case {number}: {function.__name__}, {field}, {family}, {engine}")
        return family, function.__name__, error
    return family, function.__name__, None
