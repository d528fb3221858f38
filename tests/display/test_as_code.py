import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.testing import strategies

p, q = sympy.symbols("p q")
SYMBOLS = st.lists(st.text(min_size=1, max_size=3) | st.integers(), min_size=1, max_size=2)


def parts(f):
    return f.initial, f.transitions, f.final, f.n_outputs, f.is_vector_valued


def rebuilt(f):
    return eval(repr(f), {"WFA": ew.WFA, "p": p, "q": q})


@given(
    strategies.automata(min_states=0)
    | strategies.vector_valued_automata()
    | strategies.sparse_automata()
    | SYMBOLS.flatmap(lambda alphabet: strategies.automata(alphabet=alphabet))
)
def test_the_repr_rebuilds_the_matrices(f):
    assert parts(rebuilt(f)) == parts(f)


@pytest.mark.parametrize(
    "f",
    [
        ew.WFA.zero("ab", 2),
        ew.WFA([1], {}, [[2]]),
        ew.WFA([p / 2 + sympy.Rational(1, 3)], {"a": [[-(p**2) / (3 * q)]]}, [1 / (1 - p)]),
        ew.WFA.from_arcs({}, [(0, "a", 1, 2)], {19: 0}, "ab"),
        ew.WFA.from_arcs({3: 1}, [(3, "a", 11, "1/2")], {3: (1, 0)}),
    ],
    ids=["no states", "no symbols", "parameters", "isolated states", "sparse with two outputs"],
)
def test_unusual_automata_are_rebuilt(f):
    assert parts(rebuilt(f)) == parts(f)


@pytest.mark.parametrize(
    "f",
    [ew.WFA.from_expression("a{5000}"), ew.WFA([10**5000], {"a": [[1]]}, [1])],
    ids=["states", "digits"],
)
def test_a_large_automaton_is_summarized(f):
    assert repr(f) == f"<WFA: {f.n_states} states, alphabet ['a']>"


def test_no_code_is_given_that_would_lose_the_condition_of_a_star():
    assert repr(ew.WFA([p], {"a": [[1]]}, [1]).star()).startswith("<WFA")


def test_hypothesis_reports_code():
    @settings(report_multiple_bugs=False)
    @given(strategies.automata())
    def has_rank_below_two(f):
        assert f.rank() < 2

    with pytest.raises(AssertionError) as failure:
        has_rank_below_two()
    code = failure.value.__notes__[0].partition("f=")[2].rpartition(",")[0]
    assert eval(code, {"WFA": ew.WFA}).rank() == 2
