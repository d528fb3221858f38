import random
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import assume, given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, matrices_of, powers, scalar_automata
from tests.engines import as_if_large

WORDS = naive.words("abc", 3)


def table(f):
    return [naive.value(f, word) for word in WORDS]


def function(f):
    return partial(naive.value, f)


@given(scalar_automata(), scalar_automata())
def test_sums_and_differences_act_on_the_values(f, g):
    x, y = function(f), function(g)
    assert table(f + g) == [x(w) + y(w) for w in WORDS]
    assert table(f - g) == [x(w) - y(w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_the_hadamard_product_multiplies_the_values(f, g):
    x, y = function(f), function(g)
    assert table(f.hadamard(g)) == [x(w) * y(w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_concatenation_sums_over_the_cuts_of_a_word(f, g):
    x, y = function(f), function(g)
    assert table(f.concat(g)) == [naive.concat(x, y, w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_the_shuffle_sums_over_the_interleavings(f, g):
    x, y = function(f), function(g)
    assert table(f.shuffle(g)) == [naive.shuffle(x, y, w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_a_stack_has_the_values_of_its_parts(f, g):
    x, y = function(f), function(g)
    assert table(ew.stack([f, g])) == [(x(w), y(w)) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_a_result_has_the_symbols_of_both_operands(f, g):
    for h in (f + g, f.hadamard(g), f.concat(g), f.shuffle(g), ew.stack([f, g])):
        assert set(h.alphabet) == {*f.alphabet, *g.alphabet}


@given(scalar_automata(), scalar_automata())
def test_a_sum_has_the_states_of_both_terms(f, g):
    assert (f + g).n_states == f.n_states + g.n_states


@given(automata())
def test_the_reverse_reads_words_backwards(f):
    x = function(f)
    assert table(f.reverse()) == [x(w[::-1]) for w in WORDS]


@given(automata())
def test_trimming_and_multiples_that_undo_each_other_keep_the_values(f):
    assert table(f.trim()) == table(sum([f, f]) / 2) == table(-(np.int64(-1) * f)) == table(f)


@given(automata())
def test_a_quotient_by_a_word_puts_it_before_or_after_the_argument(f):
    x = function(f)
    if word := f.alphabet[::-1]:
        assert table(f.left_quotient(word)) == [x(word + w) for w in WORDS]
        assert table(f.right_quotient(word)) == [x(w + word) for w in WORDS]


@given(scalar_automata())
def test_the_star_sums_over_all_factorizations_of_a_word(f):
    f = f / (2 * abs(f("")) + 1)
    assert table(f.star()) == [naive.star(function(f), w) for w in WORDS]


@pytest.mark.parametrize("constant", [1, -1, 2])
def test_a_star_that_diverges(constant):
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_words({"": constant, "a": 1}).star()


@given(automata(2, outputs=[2]), automata(2, outputs=[None, 2]))
def test_products_go_output_by_output(f, g):
    for product in (ew.WFA.concat, ew.WFA.hadamard, ew.WFA.shuffle):
        for i in range(2):
            a, b = f.component(i), g.component(i % g.n_outputs)
            assert product(f, g).component(i) == product(a, b)
            assert product(g, f).component(i) == product(b, a)


@given(automata(2, outputs=[2]))
def test_the_star_goes_output_by_output(f):
    assume(f("") == (0, 0))
    assert f.star().component(1) == f.component(1).star()


@given(automata(alphabet="ab"))
def test_a_quotient_by_a_function_is_linear_in_it(f):
    g = ew.WFA.from_words({"ab": 2, "b": "-1/3"})
    assert f.left_quotient(g) == 2 * f.left_quotient("ab") - f.left_quotient("b") / 3
    assert f.right_quotient(g) == 2 * f.right_quotient("ab") - f.right_quotient("b") / 3


def test_a_quotient_by_an_infinite_series():
    assert powers("1/2").left_quotient(powers(1)) == 2 * powers("1/2")
    with pytest.raises(ew.DivergenceError):
        powers(1).left_quotient(powers(1))


@given(scalar_automata(alphabet="abc"))
def test_two_symbols_can_be_swapped(f):
    assert f.rename({"a": "b", "b": "a"})("aab") == f("bba")


@given(scalar_automata(alphabet="abc"))
def test_merged_symbols_add_up_their_values(f):
    merged = f.rename({"c": "a"})
    assert merged.alphabet == ("a", "b")
    assert merged("aba") == sum(f(x + "b" + y) for x in "ac" for y in "ac")


def with_loops(empty):
    arcs = [(i, None, j, x) for i, row in enumerate(empty) for j, x in enumerate(row)]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


def test_empty_loops_are_summed():
    assert with_loops([["1/2"]])("") == 2
    assert with_loops([[0, "1/2"], ["-1/2", 0]])("") == Fraction(4, 5)
    assert with_loops([["1/2", 1], [0, 5]])("") == 2  # no successful path meets the loop of 5


def test_an_erased_symbol_becomes_an_empty_transition():
    erased = ew.WFA([1], {"a": [["1/3"]], "e": [["1/2"]]}, [1]).rename({"e": None})
    assert erased == 2 * powers("2/3")


@pytest.mark.parametrize("empty", [[[1]], [[-1]], [[2]], [["-1/2", "1/2"], ["1/2", "-1/2"]]])
def test_empty_loops_that_diverge(empty):
    with pytest.raises(ew.DivergenceError):
        with_loops(empty)


def test_a_change_of_basis_can_swap_two_states():
    f = ew.WFA([1, 0], {"a": [[1, 1], [0, 1]]}, [0, 1])
    assert matrices_of(f.change_basis([[0, 1], [1, 0]])) == (
        (0, 1),
        {"a": ((1, 0), (1, 1))},
        (1, 0),
    )


def test_a_singular_change_of_basis_is_refused():
    f = ew.WFA([1, 0], {"a": [[1, 1], [0, 1]]}, [0, 1])
    with pytest.raises(ew.InputError, match="singular"):
        f.change_basis([[1, 1], [1, 1]])


@pytest.mark.parametrize(
    "misuse",
    [
        lambda f, v: f * f,
        lambda f, v: f + v,
        lambda f, v: f / 0,
        lambda f, v: 0.1 * f,
        lambda f, v: f.concat("a"),
        lambda f, v: v.component(2),
        lambda f, v: v.hadamard(ew.stack([v, f])),
        lambda f, v: f.rename({"z": "a"}),
        lambda f, v: f.left_quotient("z"),
        lambda f, v: ew.stack([]),
        lambda f, v: ew.counterexample(f, v),
    ],
)
def test_an_operand_of_the_wrong_kind_is_refused(misuse):
    with pytest.raises(ew.InputError):
        misuse(powers(2), ew.stack([powers(2), powers(3)]))


def test_a_shuffle_that_cannot_fit_is_refused():
    f = ew.WFA.from_words({"a" * 5000: 1})
    with pytest.raises(ew.LimitError):
        f.shuffle(f)


def test_a_hadamard_product_of_long_chains_has_only_the_pairs_that_it_reaches():
    f = ew.WFA.from_words({"a" * 5000: 1})
    assert f.hadamard(f).n_states == 5001


SHORT_WORDS = naive.words("ab", 5)


def test_count_gives_the_occurrences_of_a_factor():
    for word in SHORT_WORDS:
        text = "".join(word)
        assert ew.count("aba", "ab")(word) == sum(text.startswith("aba", i) for i in range(5))
        assert ew.count("", "ab")(word) == len(word) + 1


def test_length_gives_the_length_of_a_word():
    for word in SHORT_WORDS:
        assert ew.length("ab")(word) == len(word)


def test_a_constant_has_one_value_on_all_words():
    for word in SHORT_WORDS:
        assert ew.constant((1, 2), "ab")(word) == (1, 2)


def test_a_dfa_gives_one_on_the_words_that_it_accepts():
    moves = {("even", "a"): "odd", ("odd", "a"): "even", ("even", "b"): "even"}
    for word in SHORT_WORDS:
        accepted = all(len(run) % 2 == 0 for run in "".join(word).split("b"))
        assert ew.from_dfa("even", moves, {"even"})(word) == accepted


def test_a_recurrence_gives_the_pell_numbers():
    pell = ew.from_recurrence([2, 1], [0, 1])
    assert [pell("a" * n) for n in range(7)] == [0, 1, 2, 5, 12, 29, 70]


def test_a_hidden_markov_model_sums_over_its_paths():
    start, move, emit = (
        ["0.6", "0.4"],
        [["0.7", "0.3"], ["0.4", "0.6"]],
        [["0.1", "0.9"], ["0.8", "0.2"]],
    )
    f = ew.from_hmm(start, move, emit, alphabet="yx")
    paths = [(start[i], emit[i][0], move[i][j], emit[j][1]) for i in (0, 1) for j in (0, 1)]
    assert f("yx") == sum(np.prod(list(map(Fraction, path))) for path in paths)
    assert f.total_of_length(9) == 1


def test_concatenation_and_star_of_lexicons_stay_sparse():
    table = {(i, i % 7): Fraction(i + 1, 3) for i in range(80)} | {(): Fraction(1, 2)}
    f = ew.WFA.from_words(table)
    words = [(), (3, 3), (9, 2, 8, 1), (9, 2, 8), (1, 1, 2, 2, 3, 3)]
    assert f.concat(f).evaluate(words) == [naive.concat(f, f, word) for word in words]
    assert f.star().evaluate(words) == [naive.star(f, word) for word in words]
    assert max(f.concat(f).n_arcs, f.star().n_arcs) < 5 * f.n_arcs


@cache
def large_lexicons():
    """Two tables, their automata, and their products on the words that they share."""
    left = {format(i**2, "b"): (i, 1) for i in range(3000)}
    right = {format(i**3, "b"): (2, -i) for i in range(3000)}
    f, g = ew.WFA.from_words(left), ew.WFA.from_words(right)
    both = {w: (left[w][0] * 2, right[w][1]) for w in left.keys() & right.keys()}
    return left, right, f, g, both


def test_the_hadamard_product_of_large_lexicons():
    *_, f, g, both = large_lexicons()
    assert f.hadamard(g) == ew.WFA.from_words(both)


def test_the_inner_product_of_large_lexicons():
    *_, f, g, both = large_lexicons()
    assert f.inner(g) == sum(map(sum, both.values()))


def test_the_distance_of_large_lexicons():
    left, right, f, g, _ = large_lexicons()
    for length in (None, 9):
        words = [w for w in left | right if len(w) <= (length or 99)]
        gaps = (
            x - y
            for w in words
            for x, y in zip(*(t.get(w, (0, 0)) for t in (left, right)), strict=True)
        )
        found = ew.l2_distance(f, g, max_length=length)
        assert found.lower**2 <= sum(gap**2 for gap in gaps) <= found.upper**2


def test_a_scalar_beside_a_vector_of_one_output_gives_a_vector():
    scalar, vector = powers(2), ew.stack([powers(3)])
    for result in (scalar + vector, scalar.shuffle(vector), vector.shuffle(scalar)):
        assert result.is_vector_valued


def test_numbered_states_keep_their_numbers_and_named_ones_their_order():
    f = ew.WFA.from_arcs({2: 1}, [(2, "b", 0, 5), (0, "b", 2, 7), (2, "a", 2, 1)], {0: 1})
    assert list(f.arcs()) == [(2, "a", 2, 1), (0, "b", 2, 7), (2, "b", 0, 5)]
    assert ew.WFA.from_arcs({"start": 1}, [("start", "a", 5, 1)], {5: 1}).initial == (1, 0)
    assert ew.WFA.from_arcs({}, [], {}).n_states == 0


def test_words_on_rows_that_each_have_their_own_denominator():
    rng, n = random.Random(0), 7

    def row():
        total = rng.getrandbits(60)
        return [Fraction(rng.randint(-9, 9), total) for _ in range(n)]

    ends = [[Fraction(1, rng.getrandbits(60)) for _ in range(n)] for _ in range(n)]
    f = ew.WFA(ends[0], {a: [row() for _ in range(n)] for a in "ab"}, ends)
    words = [*naive.words("ab", 2), tuple(rng.choices("ab", k=60))]
    with as_if_large():
        assert f.evaluate(words) == [naive.value(f, word) for word in words]
