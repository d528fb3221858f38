import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, powers, sparse
from tests.engines import as_if_large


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


@given(automata(max_states=8), st.data())
def test_values_agree_with_the_naive_products(f, data):
    letters = st.lists(st.sampled_from(f.alphabet), max_size=7) if f.alphabet else st.just([])
    words = data.draw(st.lists(letters, max_size=8))
    assert f.evaluate(iter(words)) == [naive.value(f, word) for word in words]


@pytest.mark.parametrize(
    "f",
    [
        dense(3, 0, outputs=2),
        dense(7, 1, weight=lambda rng: Fraction(rng.getrandbits(40), rng.getrandbits(40) + 1)),
        sparse(120, 2),
    ],
    ids=["dense", "unrelated denominators", "sparse"],
)
def test_evaluation_of_long_words(f):
    word = [("a", "b")[bin(i).count("1") % 2] for i in range(15 if f.n_states > 3 else 141)]
    words = [word, word[:-1], word[3:]]
    assert f.evaluate(words) == [naive.value(f, w) for w in words]


def test_nothing_overflows():
    assert powers("1/10")("a" * 10) == Fraction(1, 10**10)
    assert powers("2/3")("a" * 100_001) == Fraction(2, 3) ** 100_001
