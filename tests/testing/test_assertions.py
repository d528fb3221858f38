import math
from functools import partial

import numpy as np
import pytest

import exactwfa as ew
from benchmarks import implementations as code
from exactwfa import testing
from exactwfa.testing import assert_close, compare
from tests.cases import powers, sparse
from tests.testing.helpers import F


def test_the_dtype_is_never_inferred():
    single = partial(code.left_to_right, *(x.astype("f") for x in F.to_numpy()))
    assert not compare(single, F)
    with pytest.warns(testing.UncheckedWarning):
        assert compare(single, F, dtype=np.float32)


def test_long_signed_words_are_checked():
    rotation = ew.WFA([1, 0], {0: [["3/5", "4/5"], ["-4/5", "3/5"]]}, [1, 0])
    assert compare(lambda word: 0.0, rotation, [(0,) * 200]).n_failed == 1
    result = assert_close(partial(code.left_to_right, *rotation.to_numpy()), rotation)
    assert result.n_uninformative == 0


def test_logarithms_far_below_the_range_of_floats():
    f, word = powers("1/3") + ew.WFA.zero("b"), "a" * 20_000
    right = -20_000 * math.log(3)
    assert compare({word: right, "b": -math.inf, "": 0.0}, f, log=True).n_uninformative == 0
    assert compare({word: right, "b": -math.inf, "": 0.0}, f, log=True)
    assert compare({word: right * (1 + 1e-7), "b": -1e300, "": 1e-9}, f, log=True).n_failed == 3


def test_a_negative_value_has_no_logarithm_to_compare():
    with pytest.raises(ew.InputError, match="negative"):
        compare({"a": 0.0}, powers(-1), log=True)


def test_a_large_sparse_reference_is_checked_closely():
    f = sparse(600, 0)
    words = [word for word in testing.probe_words(f)[::10] if len(word) <= 256]
    values = [float(x) for x in f.evaluate(words)]
    assert compare(values, f, words)
    assert (
        compare([x * (1 + 1e-7) for x in values], f, words).n_failed == sum(map(bool, values)) > 0
    )


def test_assert_equivalent_allows_no_rounding():
    testing.assert_equivalent(F.minimize(), F + 0 * F)
    with pytest.raises(AssertionError, match=r"differ on \\e"):
        testing.assert_equivalent(F.to_numpy(), F)


def test_default_words_can_be_limited_in_length_and_batched():
    batches = []

    def function(words):
        batches.append(words)
        return np.array([0.5 ** len(word) for word in words])

    assert assert_close(function, powers("1/2"), min_length=1, max_length=9, batched=True).passed
    assert [sorted(map(len, batch)) for batch in batches] == [[*range(1, 10)]]


def test_a_limit_on_the_length_does_not_go_with_given_words():
    with pytest.raises(ew.InputError, match="default words"):
        compare({"a": 0.5}, powers("1/2"), max_length=5)


def test_default_words_leave_out_negative_values_in_logarithms():
    result = compare(lambda word: math.log((-0.5) ** len(word)), powers("-1/2"), log=True)
    assert result.passed
    assert {len(word) % 2 for word in result.words} == {0}
