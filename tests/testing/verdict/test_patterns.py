"""A report says where the errors are, and offers a precision only if they look like its errors."""

import re

import numpy as np
import pytest

from exactwfa.testing import Chain, compare
from tests.cases import powers
from tests.testing.verdict.test_limits import MANY, TYPICAL, Given, at_first, judged

LENGTH = 75
CHUNK = 16
WIDTH = 6


def halved(x):
    return x.astype("float16").astype("float32")


def kernel(q, k, v, g, change):
    state = np.zeros((WIDTH, WIDTH), "float32")
    outputs = []
    for start in range(0, len(q), CHUNK):
        Q, K, V, G = (x[start : start + CHUNK] for x in (q, k, v, g))
        G = np.cumsum(G)[:, None]
        logs = np.minimum(G - G.T, 0)
        if change == "clamp":
            logs = np.maximum(logs, -6)
        scores = Q @ K.T * np.tril(np.exp(logs))
        if change == "scores in float16":
            scores = halved(scores)
        outputs.append(scores @ V + (Q * np.exp(G)) @ state)
        decay = np.exp(G[-1])
        if change == "last decay" and len(Q) < CHUNK:
            decay *= 0.999
        if change == "last outputs" and len(Q) < CHUNK:
            outputs[-1] += scores @ V / 1000
        state = decay * state + (K * np.exp(G[-1] - G)).T @ V
        if change == "state in float16":
            state = halved(state)
    if change == "final state in float16":
        state = halved(state)
    return np.concatenate(outputs), state


def inputs(strength=0.1):
    rng = np.random.default_rng(0)
    q, k, v = rng.standard_normal((3, LENGTH, WIDTH), "float32")
    return q, k, v, -rng.random(LENGTH, "float32") * strength


def report(change=None, strength=0.1, scale=1.0):
    q, k, v, g = inputs(strength)
    chain = Chain.linear_attention(q, k, v, g)
    results = kernel(q * scale, k, v, g, change)
    result = compare(results, (chain.output, chain.final_state), dtype="float32")
    assert result.n_failed
    return str(result)


def test_values_beyond_their_own_limit_are_the_first_and_the_counted_ones():
    errors = np.full(MANY, 5 * TYPICAL)
    errors[[70, 90]] = 20 * TYPICAL, 30 * TYPICAL
    result = judged(Given(np.ones(MANY)), errors)
    assert result.n_failed == 2
    assert str(result).startswith(f"2 of {MANY} values are suspect")
    assert "first: value[70]" in str(result)
    assert "Together, the smaller errors are 5 times the typical ones" in str(result)


def test_an_array_that_fails_only_as_a_whole_has_no_first_value():
    text = str(judged(Given(np.ones(MANY)), 5 * TYPICAL))
    assert text.startswith("The values are suspect as a whole")
    assert "first:" not in text


def test_a_part_that_fails_only_as_a_whole_is_not_the_first():
    q, k, v, g = inputs()
    chain = Chain.linear_attention(q, k, v, g)
    references = chain.output, chain.final_state
    output, state = map(np.array, references)
    output[CHUNK:] += 5 * compare(output, chain.output, dtype="float32").typical[CHUNK:]
    state[2, 3:5] += 1, 10
    text = str(compare((output, state), references, dtype="float32"))
    assert "  output: No single error is large" in text
    assert "  final_state: 2 of 36 fail, at 2 on the first axis." in text
    assert "first: final_state[2, 3]" in text


def test_each_part_has_its_count_and_its_steps():
    text = report("last outputs")
    assert re.search(r"  output: 6\d of 450 fail, in steps 64 to 74\.", text)
    assert "  final_state: 0 of 36 fail." in text


@pytest.mark.parametrize(
    ("change", "strength"), [("last decay", 0.1), ("last outputs", 0.1), ("clamp", 2)]
)
def test_no_precision_is_offered_for_a_fault_that_spares_many_values(change, strength):
    text = report(change, strength)
    assert "would explain" not in text
    assert "too many values are accurate" in text


@pytest.mark.parametrize("change", ["scores in float16", "state in float16"])
def test_a_precision_is_offered_where_one_stage_rounds(change):
    assert re.search("dtype=Precision.* would explain .* small fault", report(change))


def test_a_precision_is_offered_where_the_last_steps_are_spared_as_in_a_gradient():
    errors = np.where(np.arange(MANY) < 0.7 * MANY, 5e-3, 1e-7)
    assert "would explain" in str(judged(Given(np.ones(MANY), 1e-7), errors))


def test_one_rounded_result_does_not_loosen_the_others():
    assert 'rounded_to("float16") on final_state' in report("final state in float16")


@pytest.mark.parametrize(("scale", "shown"), [(6**0.5, "2.45"), (-1, "-1"), (1.001, "1.001")])
def test_a_constant_factor_is_named(scale, shown):
    text = report(scale=scale)
    assert f"all {shown} times the true values" in text
    assert "would explain" not in text


def test_a_constant_factor_is_named_for_words_and_under_a_tolerance():
    table = {"a" * n: 3 / 2**n for n in range(6)}
    assert "all 3 times" in str(compare(table, powers("1/2"), rtol="1e-6"))
    assert "times the true" not in str(compare(table | {"a": 1.6}, powers("1/2")))


def test_other_errors_have_no_factor():
    assert "times the true" not in report("state in float16")
    assert "times the true" not in str(judged(Given(np.arange(1, MANY + 1)), at_first(1)))


def test_appended_steps_give_the_gradient_through_the_final_state():
    q, k, v, g = inputs()
    weights = np.random.default_rng(1).normal(size=(WIDTH, WIDTH))
    zeros = np.zeros((WIDTH, WIDTH))
    added = np.eye(WIDTH), zeros, zeros, zeros[0]
    longer = map(np.concatenate, zip((q, k, v, g), added, strict=True))
    chain = Chain.linear_attention(*longer, cotangent=np.concatenate([0 * v, weights]))
    later_decays = np.exp(g.sum(dtype=float) - g.cumsum(dtype=float))
    assert np.asarray(chain.gradient.v[:LENGTH]) == pytest.approx(
        later_decays[:, None] * k @ weights
    )
