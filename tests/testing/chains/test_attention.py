"""Linear attention, against a plain loop in several number types."""

import pickle

import mpmath
import numpy as np
import pytest

from exactwfa.errors import InputError, LimitError
from exactwfa.testing import Chain, Precision, assert_close, compare, error_bounds
from exactwfa.testing.chains.attention.inputs import Heads
from exactwfa.testing.chains.attention.sweeps import gradients, outputs
from exactwfa.testing.chains.attention.trials import evaluators
from exactwfa.testing.typical.arithmetic import Arithmetic

KINDS = [(decay, beta) for decay in (None, "shared", "by key") for beta in (False, True)]


def draw(decay, has_beta, length=150, heads=(2,), keys=5, values=3, seed=0):
    rng = np.random.default_rng(seed)
    steps = (length, *heads)
    q, k = rng.normal(size=(2, *steps, keys))
    arrays = {"q": q, "k": k / np.linalg.norm(k, axis=-1, keepdims=True)}
    arrays["v"] = rng.normal(size=(*steps, values))
    if decay:
        arrays["log_decay"] = -0.2 * rng.random(steps if decay == "shared" else q.shape)
    if has_beta:
        arrays["beta"] = 2 * rng.random(steps)
    arrays["initial"] = rng.normal(size=(*heads, keys, values))
    return {name: x.astype(np.float32) for name, x in arrays.items()}


def loop(q, k, v, initial, log_decay=None, beta=None, exp=np.exp):
    state, output = initial, []
    for t in range(len(q)):
        if log_decay is not None:
            state = state * exp(log_decay[t]).reshape(*state.shape[:-2], -1, 1)
        written = v[t]
        if beta is not None:
            written = beta[t][..., None] * (v[t] - (k[t][..., None] * state).sum(-2))
        state = state + k[t][..., None] * written[..., None, :]
        output.append((q[t][..., None] * state).sum(-2))
    return np.array(output), state


def precise(arrays):
    return {name: np.frompyfunc(mpmath.mpf, 1, 1)(x.astype(float)) for name, x in arrays.items()}


def precise_loop(arrays):
    return loop(**arrays, exp=np.frompyfunc(mpmath.exp, 1, 1))


def assert_encloses(reference, true, width):
    lower, upper = reference.bounds()
    assert (lower <= true).all()
    assert (true <= upper).all()
    assert (upper - lower).max() < width


@pytest.mark.parametrize(("decay", "has_beta"), KINDS)
def test_the_enclosures_hold_the_true_values(decay, has_beta):
    arrays = draw(decay, has_beta, length=60)
    chain = Chain.linear_attention(**arrays)
    with mpmath.workdps(60):
        output, state = precise_loop(precise(arrays))
        assert_encloses(chain.output, output, 1e-9)
        assert_encloses(chain.final_state, state, 1e-9)


@pytest.mark.parametrize(("decay", "has_beta"), KINDS)
def test_the_gradients_enclose_finite_differences(decay, has_beta):
    arrays = draw(decay, has_beta, length=6, heads=(1,), keys=3, values=2)
    cotangent = np.random.default_rng(1).normal(size=arrays["v"].shape)
    gradient = Chain.linear_attention(**arrays, cotangent=cotangent).gradient
    assert gradient._fields == tuple(arrays)
    with mpmath.workdps(90):
        exact, step = precise(arrays), mpmath.mpf(10) ** -40
        base = precise_loop(exact)[0]
        for name, array in exact.items():
            slopes = np.empty_like(array)
            for index in np.ndindex(array.shape):
                moved = array.copy()
                moved[index] += step
                change = precise_loop(exact | {name: moved})[0] - base
                slopes[index] = (change * cotangent).sum() / step
            assert_encloses(getattr(gradient, name), slopes, 1e-10)


@pytest.mark.parametrize("scale", [1e-160, 1e-25])
def test_the_bounds_allow_for_underflow(scale):
    arrays = {name: x.astype(float) for name, x in draw("shared", False, length=10).items()}
    arrays |= {"k": arrays["k"] * scale, "v": arrays["v"] * scale, "q": arrays["q"] * 1e30}
    arrays["initial"] *= 0
    output = Chain.linear_attention(**arrays).output
    with mpmath.workdps(60):
        assert_encloses(output, precise_loop(precise(arrays))[0], 1e-30)
    single, _ = loop(**{name: x.astype(np.float32) for name, x in arrays.items()})
    assert (abs(single - np.asarray(output)) <= error_bounds(output, dtype="float32")).all()


def test_the_bound_of_the_delta_rule_does_not_blow_up():
    arrays = draw(None, True, length=2000, keys=16)
    output = Chain.linear_attention(**arrays).output
    lower, upper = output.bounds()
    assert (upper - lower).max() < 1e-7


@pytest.mark.parametrize(("decay", "has_beta"), KINDS)
@pytest.mark.parametrize("sweep", [outputs, gradients])
def test_chunks_and_steps_compute_the_same(decay, has_beta, sweep):
    arrays = {"log_decay": None, "beta": None} | draw(decay, has_beta)
    methods = evaluators(Heads.read(**arrays, cotangent=arrays["v"]), sweep).by_method
    twin = Arithmetic(Precision("float32"), 4, is_twin=True)
    by_steps, by_chunks = methods["steps"](twin), methods["chunks"](twin)
    for name, result in by_steps.items():
        np.testing.assert_allclose(by_chunks[name], result, atol=1e-9)


@pytest.mark.parametrize(("decay", "has_beta"), KINDS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_loop_passes_and_a_shifted_input_fails(decay, has_beta, dtype):
    arrays = {name: x.astype(dtype) for name, x in draw(decay, has_beta).items()}
    chain = pickle.loads(pickle.dumps(Chain.linear_attention(**arrays)))
    references = chain.output, chain.final_state
    assert_close(loop(**arrays), references, dtype=dtype)
    assert not compare(loop(**arrays), references, dtype=dtype, bound="proven").n_failed
    name = "log_decay" if decay else "v"
    shifted = arrays | {name: np.roll(arrays[name], 1, axis=0)}
    with pytest.raises(AssertionError, match="wrong"):
        assert_close(loop(**shifted), references, dtype=dtype)


def test_a_loud_head_or_column_hides_no_quiet_one():
    arrays = draw("shared", True, keys=16, values=16)
    arrays["v"][:, 0] *= 1e6
    arrays["v"][..., 0] *= 1e6
    output, _ = loop(**arrays)
    output[100, 1, 1] += 1e-3
    assert compare(output, Chain.linear_attention(**arrays).output, dtype="float32").n_failed == 1


def test_minus_infinity_clears_the_state_in_each_of_many_heads():
    arrays = draw("shared", False, length=20, heads=(3, 50))
    arrays["log_decay"][7] = -np.inf
    chain = Chain.linear_attention(**arrays)
    assert_close(loop(**arrays), (chain.output, chain.final_state), dtype="float32")
    assert np.isfinite(chain.output.bounds()).all()


def test_a_gradient_of_log_decay_may_be_a_sum_of_differences():
    arrays = draw("shared", False, length=64) | {"initial": None}
    arrays["log_decay"] *= np.float32([1, 200])
    gradient = pickle.loads(pickle.dumps(Chain.linear_attention(**arrays).gradient))
    terms = arrays["q"] * np.float32(gradient.q) - arrays["k"] * np.float32(gradient.k)
    of_logs = terms.sum(-1)[::-1].cumsum(0)[::-1]
    assert_close(of_logs, gradient.log_decay, dtype="float32")
    assert compare(of_logs * 1.001, gradient.log_decay, dtype="float32").n_failed


def test_nan_is_wrong():
    arrays = draw("shared", True, length=20)
    output, _ = loop(**arrays)
    output[3, 0, 0] = np.nan
    assert compare(output, Chain.linear_attention(**arrays).output, dtype="float32").n_failed == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": np.ones(4)}, "q has the shape"),
        ({"k": np.ones((4, 2, 4))}, "k has the shape"),
        ({"v": np.ones((3, 2, 3))}, "v has the shape"),
        ({"log_decay": np.ones((4, 2, 3))}, r"\(4, 2\) or \(4, 2, 5\)"),
        ({"beta": np.full((4, 2), np.nan)}, "is nan"),
        ({"initial": np.ones((2, 3, 5))}, "initial has the shape"),
        ({"cotangent": np.ones(7)}, "cotangent has the shape"),
        ({"log_decay": np.full((4, 2), 500)}, "overflows"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        np.asarray(Chain.linear_attention(**draw("shared", True, length=4) | change).output)


def test_a_huge_state_is_refused():
    wide = np.ones((1, 10_000))
    with pytest.raises(LimitError, match="fewer heads"):
        Chain.linear_attention(wide, wide, wide)
