from random import Random

import pytest

import exactwfa as ew
from exactwfa.classroom.described_functions import described_function


@pytest.mark.parametrize("level", range(3))
def test_the_automaton_computes_the_definition(level):
    words = list(map("".join, ew.words_up_to("ab", 5)))
    for seed in range(20):
        described = described_function(Random(seed), level)
        assert described.automaton.evaluate(words) == list(map(described.value, words))
