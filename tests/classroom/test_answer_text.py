import pytest

import exactwfa as ew
from exactwfa.classroom.answer_text import without_lead_in
from exactwfa.classroom.exercises import KINDS

PLAIN = [
    "Answer: {}",
    "The answer is {}.",
    "So, my final answer is:\n{}",
    "({})",
    '"{}"',
    "(Answer: {}.)",
    "**{}**",
    "=> {}",
    "{} is the answer",
]
DOUBTFUL = [
    "not {}",
    "Not sure: {}",
    "The answer is not {}",
    "Wrong answer: {}",
    "{}?",
    "({0}) or ({0})",
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_takes_the_same_lead_ins_and_keeps_its_verdict(kind):
    tasks = [ew.exercise(kind, seed) for seed in range(4)]
    for task in tasks:
        assert task.check(task.answer)
        for answer in (other.answer for other in tasks):  # most are wrong for this task
            alone = task.check(answer)
            assert [form for form in PLAIN if task.check(form.format(answer)) != alone] == []


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_drops_words_that_could_change_the_meaning(kind):
    task = ew.exercise(kind)
    assert [x for x in DOUBTFUL if task.check(x.format(task.answer)).is_understood] == []


@pytest.mark.parametrize("text", ["(1) + (2)", "'1' '2'", "((1)", "(1]", "'"])
def test_only_a_pair_that_holds_everything_is_taken_off(text):
    assert without_lead_in(text) == text


@pytest.mark.parametrize("text", ["Answer - 3", "rank - 3"])
def test_a_dash_is_not_taken_for_a_minus(text):
    assert not ew.exercise("rank").check(text).is_understood
