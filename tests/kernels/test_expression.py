import contextlib
import re

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive

parse = ew.WFA.from_expression


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("<2>(<3>a+<5>b)*", {"": 2, "ab": 30}),
        ("<2>a*", {"aa": 2}),
        ("a<2>*", {"aa": 4}),
        ("<1/2> a . <0.2>b<1e1>", {"ab": 1}),
        ("ab* + a", {"a": 2, "abb": 1, "aba": 0}),
        (r"\e + \z + <-1>a", {"": 1, "a": -1}),
        ("(a+a){2}", {"aa": 4, "a": 0}),
        ("a{1,2} + a{3,} + a? + a{+}", {"": 1, "a": 3, "aa": 2, "aaaa": 2}),
        ("(a*a*) & (<2>a)*", {"aa": 12}),
        ("ab : a", {"aab": 2, "aba": 1, "baa": 0}),
        ("(ab){T}", {"ba": 1, "ab": 0}),
        ("[a-cx]*", {"cbx": 1}),
        (r"'DET' 'NOUN'* \+ 10", {("DET", "NOUN", "+", 1, 0): 1}),
        (r"(<1/2>\e + a)*", {"": 2, "a": 4}),
    ],
)
def test_each_operator_gives_its_values(text, values):
    assert parse(text).evaluate(values) == list(values.values())


def test_the_alphabet_keeps_dead_letters():
    assert parse(r"a\z + <0>b + c{0}", alphabet="d").alphabet == tuple("abcd")


def test_a_negated_class_takes_the_rest_of_the_alphabet():
    assert parse("[^a]", alphabet="abc") == parse("b+c")


def test_parameters_must_be_declared():
    assert parse("(<1-p>a)*", parameters=["p"])("a") == 1 - sympy.Symbol("p")
    with pytest.raises(ew.InputError, match="not a rational"):
        parse("<p>a")


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("(a+b", 5, "expected ')'"),
        ("a++b", 3, "expected a letter"),
        ("a)", 2, "unexpected ')'"),
        ("a<2b", 2, "closing '>'"),
        ("ab<1/0>", 4, "divides by zero"),
        ("(0.5a)*", 2, "angle brackets"),
        ("a+·", 3, "expected a letter"),
        ("a|b", 2, "unexpected '|'"),
        ("(a*)*", 5, "diverges"),
        ("0.5*a", 1, "angle brackets"),
        ("a{3,2}", 2, "empty"),
        ("a{999999999}", 2, "too many"),
        ("", 1, "expected a letter"),
    ],
)
def test_errors_show_a_caret(text, column, cause):
    with pytest.raises(ew.InputError, match=re.escape(cause)) as error:
        parse(text)
    assert str(error.value).endswith(f"column {column}\n  {text}\n {' ' * column}^")


def test_nesting_is_refused_only_when_it_is_very_deep():
    assert parse("(" * 100 + "a" + ")" * 100)("a") == 1
    with pytest.raises(ew.InputError, match="nested"):
        parse("(" * 5000)


def test_a_long_expression_is_read():
    assert parse("ab" * 1000).rank() == 2001


def _expressions():
    """Pairs of text and the function that it stands for. Only proper series get a star."""
    letters = st.sampled_from("ab").map(lambda a: (a, lambda w: int(w == (a,))))

    def extend(inner):
        pairs = st.tuples(inner, inner)
        return st.one_of(
            pairs.map(lambda p: (f"({p[0][0]}+{p[1][0]})", lambda w: p[0][1](w) + p[1][1](w))),
            pairs.map(
                lambda p: (f"({p[0][0]}{p[1][0]})", lambda w: naive.concat(p[0][1], p[1][1], w))
            ),
            inner.map(lambda e: (f"(<-3>{e[0]})", lambda w: -3 * e[1](w))),
            inner.map(lambda e: (f"({e[0]}{{+}})", lambda w: naive.star(e[1], w) - (not w))),
        )

    return st.recursive(letters, extend, max_leaves=5)


@given(_expressions())
def test_against_the_definitions(case):
    text, function = case
    words = naive.words("ab", 4)
    assert parse(text, "ab").evaluate(words) == list(map(function, words))


@given(st.text("ab()[]{}<>+*?&:.,\\ez'-^/12p ", max_size=14))
def test_any_text_gives_an_automaton_or_our_error(text):
    with contextlib.suppress(ew.ExactWFAError):
        assert isinstance(parse(text, parameters=["p"]), ew.WFA)


@pytest.mark.parametrize("most", [1, 2, 5, 6, 7, 12])
def test_a_range_of_powers(most):
    assert parse(f"(a+<2>\\e){{0,{most}}}") == sum(
        parse(f"(a+<2>\\e){{{i}}}") for i in range(most + 1)
    )


@pytest.mark.parametrize(
    ("printed", "typed"),
    [("(x+y)³", "(x+y){3}"), ("xy¹⁰", "xy{10}"), ("⟨1/2⟩x+ε+∅", r"<1/2>x+\e"), ("(xy)ᵗ", "yx")],
)
def test_unicode_expressions(file, printed, typed):
    assert ew.load(file(printed + "\n", "f.expr")) == parse(typed)


def test_a_complement_is_refused_by_name(file):
    with pytest.raises(ew.FormatError, match="complement"):
        ew.load(file("xᶜ", "f.expr"))


def test_an_expression_keeps_the_users_symbol():
    t = sympy.Symbol("t", positive=True)
    assert ew.WFA.from_expression("<t>a", parameters=[t])("a") == t
