import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, invertible, powers, redundant_automata
from tests.realization.helpers import word_lists


@given(redundant_automata())
def test_round_trip_on_a_complete_basis(engine, f):
    prefixes, suffixes = ew.complete_basis(f)
    assert len(prefixes) == max(1, f.rank()) >= len(suffixes)
    g = ew.realize(ew.hankel(f, prefixes, suffixes))
    assert g.n_states == naive.rank(f)
    assert naive.first_nonzero_word(f - g) is None


@given(automata(alphabet="ab"), st.integers(0, 99))
def test_any_rank_factorization_gives_the_formula_with_pseudo_inverses(f, seed):
    words = naive.words("ab", 3)[::-1]
    block = ew.hankel(f, words, words)
    if n := f.rank():
        basis = sympy.Matrix(invertible(n, seed))
        left, right = map(sympy.Matrix, block.factorize())
        left, right = left * basis, basis.inv() * right
        g = ew.realize(block, (left, right))
        shift = sympy.Matrix(block.shifted("a"))
        expected = (left.T * left).inv() * left.T * shift * right.T * (right * right.T).inv()
        assert sympy.Matrix(g.transitions["a"]) == expected
        assert list(g.initial) == list(left[-1, :])


@given(automata(alphabet="ab"), word_lists, word_lists, st.booleans())
def test_following_the_advice_ends_in_a_right_automaton(f, prefixes, suffixes, is_black_box):
    sides = {"prefix": list(map(tuple, prefixes)), "suffix": list(map(tuple, suffixes))}
    for _ in range(60):
        try:
            g = ew.realize(ew.hankel(f.__call__ if is_black_box else f, *sides.values(), "ab"))
            break
        except ew.IncompleteBasisError as error:
            assert error.word not in sides[error.side]
            sides[error.side].append(error.word)
    middles = naive.words("ab", 1)
    words = [u + m + v for u in sides["prefix"] for m in middles for v in sides["suffix"]]
    assert g.evaluate(words) == f.evaluate(words)
    assert is_black_box or g == f


def test_the_formula_alone_would_be_wrong_on_a_basis_with_a_gap():
    table = {"": 1, "a": 2, "aa": 3, "aaa": 6}
    for source in (table, table.get, ew.WFA.from_words(table)):
        with pytest.raises(ew.IncompleteBasisError, match=r"add the prefix a+$"):
            ew.realize(ew.hankel(source, ["", "aa"], [""], "a"))


def test_a_consistent_block_that_misses_part_of_an_automaton_or_a_table():
    f = powers(1) + ew.WFA.from_words({"aaaaa": 1})
    for source in (f, {"a" * k: f("a" * k) for k in range(6)}):
        with pytest.raises(ew.IncompleteBasisError, match="wrong on aaaaa"):
            ew.realize(ew.hankel(source, ["", "a"], ["", "a"], "a"))


def test_a_larger_dense_automaton_is_realized():
    f, words = dense(14, 0), ew.words_up_to("ab", 5)
    block = ew.hankel(f, words, words)
    assert block.rank() == 14
    assert ew.realize(block) == f


@pytest.mark.parametrize(
    ("factors", "message"),
    [(([[1]], [[2]]), "not the block"), (([[1, 0]], [[1], [0]]), "expected 1")],
)
def test_factors_that_are_no_rank_factorization_are_refused(factors, message):
    with pytest.raises(ew.InputError, match=message):
        ew.realize(ew.hankel(powers(2), [""], [""]), factors)
