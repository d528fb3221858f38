from hypothesis import given

import exactwfa as ew
from exactwfa import testing
from tests.cases import automata, powers


@given(
    automata(max_states=3, alphabet="ab", outputs=[None]),
    automata(max_states=4, alphabet="ab", outputs=[None]),
)
def test_a_complete_test_set_is_complete(f, g):
    words = testing.complete_test_set(f, max_states=4)
    assert (f.evaluate(words) == g.evaluate(words)) == (f == g)


def test_a_complete_test_set_reaches_the_deepest_difference():
    impostor = ew.from_recurrence([0, 0, 0, 0], [1, 1, 1, 1])
    assert max(map(len, testing.complete_test_set(powers(1), 4))) == len(
        ew.counterexample(powers(1), impostor).word
    )
