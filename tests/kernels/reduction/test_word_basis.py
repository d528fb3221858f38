from hypothesis import given
from hypothesis import strategies as st

from proofs_checks import naive
from tests.cases import invertible, matrices_of, redundant_automata


@given(redundant_automata(), st.integers(0, 99))
def test_equal_functions_have_one_canonical_form(engine, f, seed):
    g = f.change_basis(invertible(f.n_states, seed))
    assert matrices_of(f.canonical()) == matrices_of(g.canonical())
    assert f.canonical() == f


@given(redundant_automata())
def test_the_canonical_states_are_the_shortlex_least_words(engine, f):
    minimal, n = f.minimize(), f.rank()
    words = [word for word, _ in naive.reachable([minimal.initial], minimal.transitions)]
    identity = [tuple(int(i == j) for j in range(n)) for i in range(n)]
    assert [f.canonical().features(word) for word in words] == identity
