import re
from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.classroom.answers import (
    read_automaton,
    read_number,
    read_numbers,
    read_witness,
    typed_automaton,
)

EPSILON, MINUS = "\N{GREEK SMALL LETTER EPSILON}", "\N{MINUS SIGN}"


@pytest.mark.parametrize(
    "text",
    [
        "3",
        " 3.",
        "3.0",
        "Rank = 3",
        "The rank is three.",
        "$3$",
        "3 states",
        "rank(H) = 4 - 1 = 3",
        "It has rank 3",
        "(3)",
        "6/2",
    ],
)
def test_a_number(text):
    assert read_number(text) == 3


@pytest.mark.parametrize(
    "text", ["-3", f"{MINUS}3", "- 3", "f(abba) is -3", "f(abba) = 2*(-2) + 1 = -3"]
)
def test_a_negative_number(text):
    assert read_number(text, "abba") == -3


@pytest.mark.parametrize(
    "text",
    [
        "2 or 3",
        "not 3",
        "3,5",
        "1/0",
        "3²",
        "1½",
        "at least 3",
        "rank <= 3",
        "rank != 3",
        "?",
        "01-Feb",
    ],
)
def test_what_is_not_one_number(text):
    with pytest.raises(ew.InputError):
        read_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "1/4 3/4",
        "[1/4, 3/4]",
        "(0.25; .75).",
        "q = (¼, ¾)",
        r"\frac{1}{4} and \frac{3}{4}",
        "q(ab) = 3/4, q(a) = 1/4",
        "a: 1/4, ab: 3/4",
    ],
)
def test_a_list(text):
    assert list(map(str, read_numbers(text, ["a", "ab"]))) == ["1/4", "3/4"]


@pytest.mark.parametrize("text", ["1/4", "0,25 0,75", "a = 1/4, a = 3/4"])
def test_what_is_not_the_list(text):
    with pytest.raises(ew.InputError):
        read_numbers(text, ["a", "ab"])


@pytest.mark.parametrize(
    "text", ["equivalent", "Equivalent.", "Yes", "Yes, they are equivalent!", "f = g"]
)
def test_a_claim_of_equivalence(text):
    assert read_witness(text) == (None, [])


@pytest.mark.parametrize(
    "text",
    [
        "aab",
        "AAB",
        "[a, a, b]",
        "'aab'",
        "a a b",
        "a²b",
        "w = aab",
        "Not equivalent: aab",
        "No, a counterexample is aab.",
        "f(aab) != g(aab)",
        "They differ on aab: 3 and 5",
    ],
)
def test_a_witness(text):
    assert read_witness(text)[0] == ("a", "a", "b")


@pytest.mark.parametrize(
    "text",
    [EPSILON, "\N{GREEK LUNATE EPSILON SYMBOL}", "λ", "\\e", r"$\varepsilon$", "the empty word"],
)
def test_the_empty_word(text):
    assert read_witness(text) == ((), [])


@pytest.mark.parametrize(
    "text",
    [
        "not equivalent",
        "They aren't equivalent",
        "inequivalent",
        "ab or ba",
        "equivalent, aab",
        "abc",
        "equivalent?? maybe",
    ],
)
def test_what_settles_no_equivalence(text):
    with pytest.raises(ew.InputError):
        read_witness(text)


@pytest.mark.parametrize(
    "text",
    [
        "initial = (1, 0); a = ((1, 1/2), (0, 1)); b = ((1, 0), (-1, 1)); final = (0, 1)",
        "alpha=[1 0] A^a=[1 .5; 0 1] A^b=[1 0; -1 1] omega=[0 1]^T",
        f"ω = (0,1)\nA_b = [[1,0],[{MINUS}1,1]]\nA(a) = [[1,1/2],[0,1]]\nβ^T = (1,0)",
        '{"initial": [1, 0], "a": [[1, "1/2"], [0, 1]], "b": [[1, 0], [-1, 1]], "final": [0, 1]}',
    ],
)
def test_an_automaton(text):
    f = read_automaton(text)
    assert (f.initial, f.final) == ((1, 0), (0, 1))
    assert f.transitions == {"a": ((1, Fraction(1, 2)), (0, 1)), "b": ((1, 0), (-1, 1))}


@pytest.mark.parametrize(
    "text",
    ["initial = 1; a = 1; final = 1", "initial = 1 0; a = 1; b = 1; final = 1 0", "see attached"],
)
def test_what_is_no_automaton(text):
    with pytest.raises(ew.InputError):
        read_automaton(text)


@pytest.mark.parametrize("text", ["rank = 2 or rank = 3", "rank=1, rank=2, rank=3", "f(ab) =/= 2"])
def test_a_hedged_number_is_not_read(text):
    with pytest.raises(ew.InputError):
        read_number(text)


@pytest.mark.parametrize("text", ["They differ on a and b", "!equivalent", "Same rank", "(ab)^n"])
def test_an_unclear_witness_is_not_read(text):
    with pytest.raises(ew.InputError):
        read_witness(text)


def test_the_power_of_a_word():
    assert read_witness("(a^2b)^2")[0] == tuple("aabaab")


@pytest.mark.parametrize(
    "text",
    [
        "The rank is 3, since det(H) = 2",
        "det(H) = 2",
        "I am not sure: 2",
        "rank = 3 = 2",
        "1 + 2 = 2",
        "f(ab) = 2",
        "2!",
        "2\N{SUPERSCRIPT ONE}",
        "1= " * 600 + "x",
    ],
)
def test_no_rank_is_picked_out_of_an_answer(text):
    task = ew.exercise("rank")
    assert not task.check(text).is_understood


@pytest.mark.parametrize("text", ["f(ba) = 5", "rank 5", "5 states", "f(a) = 1, f(ab) = 5"])
def test_an_answer_to_another_question_is_not_read(text):
    with pytest.raises(ew.InputError):
        read_number(text, "ab")


@pytest.mark.parametrize("word", ["a", "b", "ab"])
@pytest.mark.parametrize(
    "form",
    ["f({0}) != g({0})", "No: f({0}) \N{NOT EQUAL TO} g({0}).", "f({0}) = 1 but g({0}) = 2"],
)
def test_a_word_that_is_named_twice_is_not_doubled(form, word):
    assert read_witness(form.format(word))[0] == tuple(word)


@pytest.mark.parametrize(
    "text",
    [
        "f(a) != g(b)",
        "f(ab) = g(ab)",
        "a, b",
        "not ab",
        "equal on ab",
        "f = g + 1",
        "2 states, equivalent",
        "(a^99)^99",
    ],
)
def test_no_verdict_is_picked_out_of_an_answer(text):
    with pytest.raises(ew.InputError):
        read_witness(text)


def test_values_beside_a_witness_must_be_its_values():
    tasks = (ew.exercise("equiv", seed) for seed in range(20))
    task = next(task for task in tasks if task.answer != "equivalent")
    w = task.answer
    left, right = task.automaton(w), task.other(w)
    assert task.check(f"f({w}) = {left}, g({w}) = {right}")
    assert not task.check(f"f({w}) = {left}, g({w}) = {left}").is_understood


@pytest.mark.parametrize(
    "text", ["p = 1/2 1/2, q = 1/4 3/4", "not a = 1/4, ab = 3/4", "a = 1/4 3/4, ab =", "1/4-3/4"]
)
def test_no_list_is_picked_out_of_an_answer(text):
    with pytest.raises(ew.InputError):
        read_numbers(text, ["a", "ab"])


@pytest.mark.parametrize(
    ("before", "matrix"),
    [
        ("twice this: ", "[1 2; 3 4]"),
        ("", "[1 2; 3 4]^T"),
        ("", "[1 2; 3 4]'"),
        ("", "((1, 2, 3), (4))"),
        ("", "[1-2 3 4]"),
    ],
)
def test_no_automaton_is_picked_out_of_an_answer(before, matrix):
    with pytest.raises(ew.InputError):
        read_automaton(f"{before}initial = 1 0; a = {matrix}; b = 1 0 0 1; final = 0 1")


@pytest.mark.parametrize(
    ("kind", "forms"),
    [
        ("rank", ["rank f = {}", "n = {}", "rk = {}", "rank(f) = rank(H) = {}", "f has rank {}"]),
        ("joint-rank", ["rank f = {}", "joint rank: {}", "number of states = {}"]),
        ("evaluate", ["f = {}", "f(x)={}", "The value of f is {}", "f(w) = (1)*({0}) = ({0})"]),
        ("evaluate-outputs", ["f = {}", "f(x)={}", "The outputs are {}"]),
        ("quantize", ["q(w) = {}", "The probabilities are {}"]),
        ("minimize", ["Minimal automaton: {}", "A minimal automaton is {}", "M = ({})"]),
    ],
)
def test_an_answer_may_follow_the_name_of_what_is_asked_for(kind, forms):
    task = ew.exercise(kind)
    assert [form for form in forms if not task.check(form.format(task.answer))] == []


@pytest.mark.parametrize("kind", ["build", "minimize", "realize", "realize-outputs"])
def test_semicolons_may_take_the_place_of_all_commas(kind):
    task = ew.exercise(kind)
    f = read_automaton(task.answer.replace(",", ";"), task.automaton.n_outputs)
    assert task.check(f)
    assert typed_automaton(f) == task.answer


@pytest.mark.parametrize("matrix", ["[[1; 2] [3; 4]]", "[[1; 2], [3; 4]]", "((1; 2; 3); (4))"])
def test_what_may_be_columns_is_not_read_as_rows(matrix):
    with pytest.raises(ew.InputError):
        read_automaton(f"initial = 1 0; a = {matrix}; b = 1 0 0 1; final = 0 1")


@pytest.mark.parametrize("form", ["{} states: ", "n = {}; ", "An automaton with {} states: "])
def test_a_stated_number_of_states_must_be_that_of_the_automaton(form):
    text = "initial = 1 0; a = 1 2 3 4; b = 1 0 0 1; final = 0 1"
    assert read_automaton(form.format(2) + text).n_states == 2
    with pytest.raises(ew.InputError, match="another number of states"):
        read_automaton(form.format(3) + text)


@pytest.mark.parametrize("kind", ["evaluate", "evaluate-outputs"])
def test_the_value_of_another_word_is_pointed_out(kind):
    task = ew.exercise(kind, 0)
    asked = re.search(r"Compute f\((\w+)\)", repr(task))[1]
    feedback = task.check(f"f(ab) = {task.answer}")
    assert not feedback.is_understood
    assert f"the problem asks about {asked}, and not about ab." in feedback.message
    assert task.check(f"f({' '.join(asked)}) = {task.answer}")


@pytest.mark.parametrize(
    "text", ["ab, not equivalent", "No (e.g. ab)", "Not equivalent (counterexample: ab)", "[a, b]"]
)
def test_a_witness_may_stand_beside_its_verdict(text):
    assert read_witness(text)[0] == ("a", "b")
