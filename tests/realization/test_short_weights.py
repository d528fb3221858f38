import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, redundant_automata
from tests.engines import as_if_large
from tests.realization.helpers import word_lists


def deterministic(n, outputs=1):
    """Its weights are short in a basis of prefixes, and long in one of suffixes."""
    rng = random.Random(n)

    def weight():
        return Fraction(rng.randrange(1, 10**6), 10**6)

    arcs = [(i, "a", (i + 1) % n, weight()) for i in range(n)]
    arcs += [(i, x, rng.randrange(n), weight()) for i in range(n) for x in "bc"]
    return ew.WFA.from_arcs({0: 1}, arcs, {i: [weight() for _ in range(outputs)] for i in range(n)})


def sources(f, prefixes, suffixes):
    words = [u + x + v for u in prefixes for x in ew.words_up_to(f.alphabet, 1) for v in suffixes]
    return f, f.__call__, dict(zip(words, f.evaluate(words), strict=True))


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_side_with_short_weights_is_taken(outputs, is_reversed):
    f = deterministic(20, outputs).reverse() if is_reversed else deterministic(20, outputs)
    sides = ew.complete_basis(f)
    for source in sources(f, *sides):
        g = ew.realize(ew.hankel(source, *sides, f.alphabet))
        assert g.n_states == f.rank() and g.evaluate(["abcabc" * 5]) == f.evaluate(["abcabc" * 5])
        assert g == f
        if outputs == 1 or not is_reversed:
            assert g.n_arcs == f.n_arcs


def test_a_given_factorization_is_used_as_it_is():
    f = deterministic(14)
    block = ew.hankel(f, *ew.complete_basis(f))
    left, _ = factors = block.factorize()
    g = ew.realize(block, factors)
    assert g.initial == left[0] and g.n_arcs > f.n_arcs and g == f


@given(redundant_automata(), st.integers(0, 2))
def test_the_round_trip_on_the_routes_for_large_blocks(engine, f, more):
    short = ew.words_up_to(f.alphabet, more)
    with as_if_large():
        sides = [sorted({*side, *short}) for side in ew.complete_basis(f)]
        for source in sources(f, *sides):
            g = ew.realize(ew.hankel(source, *sides, f.alphabet))
            assert g.n_states == naive.rank(f)
            assert naive.first_nonzero_word(f - g) is None


@given(automata(alphabet="ab"), word_lists, word_lists)
def test_any_block_is_refused_or_matched_with_its_shifts(engine, f, prefixes, suffixes):
    prefixes, suffixes = ([(), *map(tuple, side)] for side in (prefixes, suffixes))
    table = sources(f, prefixes, suffixes)[2]

    def outcome():
        try:
            g = ew.realize(ew.hankel(f.__call__, prefixes, suffixes, "ab"))
        except ew.IncompleteBasisError:
            return None
        assert [naive.value(g, word) for word in table] == [naive.value(f, word) for word in table]
        return g.n_states

    by_textbook = outcome()
    with as_if_large():
        assert outcome() == by_textbook


@pytest.mark.parametrize("length", [6, 7, 9, 10])
def test_one_wrong_value_anywhere_in_a_large_table_is_noticed(length):
    f, words = dense(14, 0), ew.words_up_to("ab", 4)
    table = dict(zip(every := ew.words_up_to("ab", 10), f.evaluate(every), strict=True))
    table[tuple(("ba" * 5)[:length])] += 1
    with pytest.raises(ew.IncompleteBasisError):
        ew.realize(ew.hankel(table, words, words, "ab"))
