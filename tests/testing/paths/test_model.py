import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.testing.bounds.scaled import Scaled, quietly
from exactwfa.testing.paths.model import AutomatonModel
from proofs_checks import naive
from tests.cases import sparse
from tests.testing.helpers import random_word, small_models


@given(small_models(), st.integers(0, 200))
def test_our_own_balls_hold_the_exact_value(arrays, length):
    f = ew.WFA.from_floats(*arrays) / 3
    reference, word = AutomatonModel(f.representation), random_word(arrays, length)
    with quietly():
        center, radius, *_ = reference.balls([(word, 0)])
    assert abs(center[0].rational() - reference.exact([(word, 0)])[0]) <= radius[0].rational()


def test_a_state_far_below_the_others_still_counts():
    f = ew.WFA([1, 1], {"a": [["1e-700", 0], [0, 1]], "b": [[1, 0], [0, "1e-9000"]]}, [1, -1])
    with quietly():
        [log] = AutomatonModel(f.representation).approximate([(tuple("aaab"), 0)]).log()
    assert log == pytest.approx(-2100 * math.log(10), rel=1e-14)


@pytest.mark.parametrize(
    "f",
    [
        ew.WFA.from_words({word: (i, 1) for i, word in enumerate(naive.words("ab", 6))}),
        sum(ew.WFA.from_words({word: "-1/3"}) for word in list(naive.words("ab", 4))[1:]).star(),
        sparse(300, 0),
    ],
    ids=["lexicon", "ambiguous", "fills in"],
)
def test_large_sparse_automata_give_the_same_values(f):
    reference = AutomatonModel(f.representation)
    places = reference.places([*naive.words("ab", 7), tuple("abb" * 20)])
    with quietly():
        center, radius, *_ = reference.balls(places)
    for i, exact in enumerate(reference.exact(places)):
        assert abs(center[i].rational() - exact) <= radius[i].rational()
    assert (radius <= (abs(center) + Scaled.of(1.0)) * 1e-9).all()
