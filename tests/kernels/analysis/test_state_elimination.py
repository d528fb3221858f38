import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.testing import strategies
from proofs_checks import naive
from tests.cases import dense

SYMBOLS = st.lists(
    st.text(min_size=1, max_size=2) | st.sampled_from([*"e'\\ <*(ε²ᵗᶜ", 0, 10, -1]),
    min_size=1,
    max_size=3,
)


@given(
    strategies.automata(min_states=0, max_states=3)
    | strategies.sparse_automata(max_states=8)
    | SYMBOLS.flatmap(lambda alphabet: strategies.automata(alphabet=alphabet, max_states=2))
)
def test_the_expression_denotes_the_function(f):
    g = ew.WFA.from_expression(f.to_expression(), f.alphabet)
    assert g == f
    assert all(g(word) == naive.value(f, word) for word in naive.words(f.alphabet, 2))


@pytest.mark.parametrize(
    "text", [r"\z", r"\e", r"\e+<-1>a", "a*", "<2>ab*c", "'DET''NOUN'", "<1/2>(a+<3>bb)"]
)
def test_a_simple_expression_comes_back_as_it_was(text):
    assert ew.WFA.from_expression(text).minimize().to_expression() == text


def test_a_counter():
    assert ew.count("a", "ab").to_expression() == "(a+b)*a(a+b)*"


def test_paths_that_cancel_leave_nothing():
    assert ew.WFA.from_expression("abc+<-1>abc").to_expression() == r"\z"


def test_an_expression_with_parameters_is_read_back():
    p, q = sympy.symbols("p q")
    f = ew.WFA([1, p], {"a": [[p**2, 1 - p], [0, -1 / (2 * q)]]}, [q, 1])
    assert ew.WFA.from_expression(f.to_expression(), parameters=[p, q]) == f


def test_a_long_chain():
    assert ew.WFA.from_words({"ab" * 2000: 3}).to_expression() == "<3>" + "ab" * 2000


def test_an_expression_too_long_to_read_back_is_refused():
    with pytest.raises(ew.LimitError, match="characters"):
        dense(30, 0).to_expression()
    with pytest.raises(ew.LimitError, match="nested brackets"):
        ew.WFA.from_words({"a" * n: 1 for n in range(150)}).to_expression()


def test_several_outputs_are_refused():
    with pytest.raises(ew.InputError, match="component"):
        ew.WFA.zero("a", 2).to_expression()
