import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.classroom.answers import typed_automaton, typed_value
from exactwfa.classroom.exercises import DIFFICULTIES, KINDS
from exactwfa.display.blocks import Formulas, Prose, Table
from proofs_checks import naive
from tests.cases import invertible

every_kind = pytest.mark.parametrize("kind", KINDS)
every_difficulty = pytest.mark.parametrize("difficulty", DIFFICULTIES)


@every_kind
def test_the_seed_fixes_the_problem(kind):
    assert repr(ew.exercise(kind, 1)) == repr(ew.exercise(kind, 1)) != repr(ew.exercise(kind, 2))


def test_a_seed_that_was_handed_out_keeps_its_problem():
    assert ew.exercise("minimize", 7).answer == (
        "initial = (0, -1, 0); a = ((0, 0, 0), (1, 0, 2), (0, 1, 0)); "
        "b = ((1, -4, 2), (0, 1, 1), (0, 2, 1)); final = (1, 0, 0)"
    )


@every_kind
@every_difficulty
def test_the_numbers_are_small_and_the_key_is_right(kind, difficulty):
    for seed in range(4):
        task = ew.exercise(kind, seed, difficulty)
        assert not re.search(r"\d{3}|\d/\d", repr(task))
        assert task.check(task.answer)


@every_kind
def test_a_solution_restates_its_question_and_answers_before_it_checks(kind):
    task = ew.exercise(kind)
    solution = task.solution.text()
    headings = re.findall(r"(.*)\n---+\n", solution)
    assert repr(task) in solution
    assert (headings[0], *headings[-2:]) == ("Question.", "Answer.", "Check.")


@every_kind
def test_any_text_is_marked(kind):
    task = ew.exercise(kind)
    pieces = [
        "a",
        "b",
        "1",
        "0",
        "/",
        "-",
        ".",
        " ",
        "=",
        "(",
        "^",
        "initial=",
        "final=",
        "a=",
        "b=",
        "٣",
    ]

    @given(st.text() | st.lists(st.sampled_from(pieces)).map("".join))
    def is_marked(text):
        assert task.check(text).message.endswith(".")

    is_marked()


@every_kind
def test_a_blank_is_wrong(kind):
    assert ew.exercise(kind).check(" ") == ew.Feedback(False, "No answer was given.")


def test_guessing_the_rank_does_not_pay():
    tasks = [ew.exercise("rank", seed) for seed in range(60)]
    ranks = Counter(naive.rank(task.automaton) for task in tasks)
    assert ranks == Counter(int(task.answer) for task in tasks)
    assert sorted(ranks) == [1, 2, 3, 4]
    assert max(ranks.values()) < 24


def test_the_value_is_that_of_the_word_in_the_question():
    task = ew.exercise("evaluate", 3)
    right = task.automaton(re.search(r"Compute f\((\w+)\)", repr(task))[1])
    assert task.check(right)
    assert not task.check(right + 1)


@pytest.mark.parametrize("kind", ["minimize", "realize"])
def test_a_minimal_automaton_is_accepted_in_any_basis_and_no_other(kind):
    task = ew.exercise(kind, 5)
    right = task.automaton.minimize()
    assert task.check(right.change_basis(invertible(right.n_states, 0)))
    assert "fewer" in task.check((right + right) / 2).message
    assert task.check(right + ew.WFA.from_words({"ba": 1})).word == ("b", "a")


def test_a_built_automaton_need_not_be_minimal():
    task = ew.exercise("build")
    assert task.check((task.automaton + task.automaton) / 2)
    assert not task.check(2 * task.automaton)


@pytest.mark.parametrize("seed", range(8))
def test_equivalence_is_marked_by_the_two_automata(seed):
    task = ew.exercise("equiv", seed)
    witness = naive.first_nonzero_word(task.automaton - task.other)
    assert bool(task.check("equivalent")) == (witness is None)
    assert not task.check("a")
    assert witness is None or task.check(witness)


@every_kind
@every_difficulty
def test_each_symbol_is_named_in_a_sentence_before_a_formula_uses_it(kind, difficulty):
    said = ""
    for block in ew.exercise(kind, 0, difficulty).solution.blocks:
        if isinstance(block, Prose):
            said += ew.Document([block]).text()
        elif isinstance(block, Formulas | Table):
            used = re.findall(r"[A-Z\u0391-\u03c9]|\\e|\b[hyz]\(", ew.Document([block]).text())
            assert {x for x in used if not re.search(f"{re.escape(x)}(?![a-z]{{2}})", said)} <= {
                "T"
            }


@every_difficulty
@pytest.mark.parametrize("seed", range(3))
def test_the_joint_rank_is_that_of_the_tasks_in_the_question(seed, difficulty):
    task = ew.exercise("joint-rank", seed, difficulty)
    rank = naive.rank(task.automaton)
    assert task.check(f"The joint rank is {rank}.")
    assert str(task.check(rank + 1)) == f"The joint rank is not {rank + 1}."


def test_a_value_with_several_outputs_is_marked_whole():
    task = ew.exercise("evaluate-outputs", 1)
    word = re.search(r"Compute f\((\w+)\)", repr(task))[1]
    x, y = task.automaton(word)
    for answer in (f"({x}, {y})", f"f({word}) = [{x} {y}]", f"The values are {x} and {y}.", [x, y]):
        assert task.check(answer)
    wrong = task.check(f"{y}, {x}")
    assert wrong.is_understood and not wrong
    for answer in (x, f"{x}", f"{x}, {y}, 0", f"f(a) = ({x}, {y})", f"({x}, {y}) or (0, 0)"):
        assert not task.check(answer).is_understood


def test_final_weights_with_several_outputs_go_state_by_state():
    task = ew.exercise("realize-outputs", 1)
    f = task.automaton.change_basis(invertible(3, 0))
    assert task.check(typed_automaton(f).replace("final", "Ω"))
    wrong = task.check(
        typed_automaton(ew.WFA(f.initial, f.transitions, [x[::-1] for x in f.final]))
    )
    assert wrong.word is not None and not wrong
    start = typed_automaton(f).partition("final")[0]
    for final in (tuple(zip(*f.final, strict=True)), sum(f.final, ()), f.final[:2]):
        assert not task.check(f"{start}final = {typed_value(final)}").is_understood


@pytest.mark.parametrize("kind", ["evaluate-diagram", "minimize-diagram"])
@every_difficulty
def test_the_arrows_in_plain_text_are_the_automaton(kind, difficulty):
    task = ew.exercise(kind, 2, difficulty)
    text = repr(task)
    arcs = re.findall(r"(q_\d) --\[(\w) \| (\S+)\]--> (q_\d)", text)
    initial = {q: x for x, q in re.findall(r"  --\[(\S+)\]--> (q_\d)", text)}
    final = dict(re.findall(r"(q_\d) --\[(\S+)\]-->\n", text))
    assert ew.WFA.from_arcs(initial, [(p, a, q, x) for p, a, x, q in arcs], final) == task.automaton


def test_a_wrong_probability_is_named():
    task = ew.exercise("quantize")
    assert task.check([*task.answer.split(", ")[:3], 1]).word == ("b", "a")


@pytest.mark.parametrize(
    ("kind", "answer", "message"),
    [
        ("quantize", "0.344, 0.531, 0.031, 0.094", "is not 0.344. Give exact fractions"),
        ("quantize", "2/2000 0 0 0", "is not 2/2000."),
        ("evaluate", "0.333", "is not 0.333."),
        ("evaluate-outputs", "0.25, 2/6", "is not (0.25, 2/6)."),
        ("quantize", "1/2, 1/4, 1/4", "it has 3 numbers, but 4 are needed, one for each word."),
        ("evaluate-outputs", "7", "it has 1 number, but 2 are needed, one for each output."),
    ],
)
def test_feedback_speaks_of_what_was_typed(kind, answer, message):
    assert message in ew.exercise(kind).check(answer).message


@every_difficulty
@pytest.mark.parametrize("kind", ["realize", "realize-outputs"])
def test_the_form_that_feedback_shows_can_be_read_for_that_problem(kind, difficulty):
    task = ew.exercise(kind, 0, difficulty)
    form = task.check("no idea").message.partition(" as in ")[2]
    assert task.check(form).word is not None
