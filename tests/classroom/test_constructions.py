import re

import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, powers, redundant_automata


@given(redundant_automata())
def test_the_steps_of_a_minimization_arrive_at_a_minimal_automaton(f):
    document = ew.explain(f)
    assert document.result.n_states == naive.rank(f)
    assert naive.first_nonzero_word(document.result - f) is None
    assert document.text().count("new: state r") == len(naive.reachable([f.initial], f.transitions))


@given(redundant_automata())
def test_the_steps_of_a_realization_arrive_at_the_function(f):
    assert ew.explain(ew.hankel(f, *ew.complete_basis(f))).result == f


@given(automata(outputs=[None]), automata(outputs=[None]))
def test_the_steps_of_an_equivalence_find_the_first_difference(f, g):
    found = ew.explain(f, g).result
    assert (found and found.word) == naive.first_nonzero_word(f - g)
    assert "They are equivalent" in ew.explain(f, f.minimize()).text()


@pytest.mark.parametrize("seed", range(10))
def test_a_student_who_redoes_the_check_gets_the_same_numbers(seed):
    f = ew.exercise("rank", seed, "hard").automaton
    text = " ".join(ew.explain(f).text().split())
    values = re.findall(r"f\(([ab]+)\) = \S+ \S+ \S = (\S+)", text)
    assert [str(f(word)) for word, _ in values] == [value for _, value in values] != []
    header, *lines = ew.explain(f).blocks[-1].items[0].text.replace("\\e", "_").split("\n")
    columns = [x.strip("_") for x in re.findall("[ab_]+", header)]
    rows = [re.search("[ab_]+", line)[0].strip("_") for line in lines]
    minor = sympy.Matrix([[f(x + y) for y in columns] for x in rows])
    assert minor.shape == (f.rank(), f.rank())
    assert f"det(H) = {minor.det()} " in f"{text} "


def test_three_automata_share_no_state_name():
    text = ew.explain(ew.length("ab") + ew.count("a", "ab")).text()
    assert re.findall(r"has the states (\w)", text) == ["q", "r", "s"]


def test_dependencies_are_shown_with_the_users_numbers():
    assert "= -2/3 y(\\e) + y(a)" in ew.explain(ew.from_recurrence([1, "-2/3"], [0, 1])).text()
    assert "(p + 1) y(\\e)" in ew.explain(powers(sympy.Symbol("p") + 1)).text()


def checked_word(document):
    return re.search(r"f\((\S+)\) =", document.text().partition("Check.")[2])[1].replace("\\e", "")


@pytest.mark.parametrize("kind", ["build", "minimize", "minimize-diagram"])
@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_the_word_of_a_check_has_a_value_and_as_many_letters_as_any(kind, difficulty):
    for seed in range(8):
        task = ew.exercise(kind, seed, difficulty)
        f, word = task.automaton, checked_word(task.solution)
        assert f(word) != 0
        assert len(set(word)) == max(len(set(w)) for w in ew.words_up_to("ab", 7) if f(w))


@pytest.mark.parametrize("kind", ["realize", "realize-outputs"])
@pytest.mark.parametrize(("difficulty", "size"), [("easy", 2), ("medium", 3), ("hard", 4)])
def test_the_entry_of_a_check_has_a_value_and_as_many_letters_as_any(kind, difficulty, size):
    ends = ["", "a", "b", "ab"][:size]
    words = [u + x + v for u in ends for x in ("", "a", "b") for v in ends]
    for seed in range(8):
        task = ew.exercise(kind, seed, difficulty)
        text = " ".join(task.solution.text().split())
        assert re.search(r" is (\S+)\. It belongs to the word", text)[1] != "0"
        most = max(len(set(w)) for w in words if task.automaton(w)) if kind == "realize" else 2
        assert len(set(checked_word(task.solution))) == most


@pytest.mark.parametrize("modulus", [None, 2])
@pytest.mark.parametrize(
    ("words", "best"),
    [
        (["", "aaaa", "bbbbabbbb"], "bbbbabbbb"),
        (["", "a", "ccbbcc", "bbacc"], "bbacc"),
        (["", "bb"], "bb"),
        ([""], ""),
    ],
)
def test_a_check_finds_a_rare_word_with_a_value(words, best, modulus):
    f = ew.WFA.from_words(dict.fromkeys(words, 1), "abc", modulus=modulus)
    assert checked_word(ew.explain(f)) == checked_word(ew.explain(f, f)) == best


def test_the_word_of_a_check_has_three_letters_if_there_are_three():
    assert "f(abc) =" in ew.explain(ew.count("a", "abc")).text()


def test_a_step_that_removes_no_state_says_so():
    def idle_steps(f):
        return ["removes no state" in x for x in ew.explain(f).text().split("Step ")[1:]]

    assert idle_steps(ew.WFA([1, 0], {"a": [[1, 0], [0, 2]]}, [1, 1])) == [False, True]
    assert idle_steps(ew.WFA([1, 1], {"a": [[1, 0], [0, 2]]}, [1, 0])) == [True, False]


def test_the_states_of_separate_tasks_are_added_up():
    assert "need 2 + 3 = 5 states" in ew.exercise("joint-rank").solution.text()
