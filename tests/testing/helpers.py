"""Models, words and float evaluators for the tests of the oracle."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from benchmarks import implementations as code
from tests.cases import dense


def random_word(arrays, length, seed=0):
    return tuple(np.random.default_rng(seed).integers(0, len(arrays[1]), length).tolist())


@st.composite
def small_models(draw):
    """Stable, unstable, triangular and ill-conditioned ones, whose weights are float16 numbers."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(1, 5))
    transitions = np.linalg.qr(rng.normal(size=(2, n, n)))[0] * draw(st.floats(0.9, 1.05))
    if draw(st.booleans()):
        transitions = np.triu(transitions)
    basis = np.eye(n) + np.triu(rng.normal(size=(n, n)), 1) * draw(st.sampled_from([0, 1, 4]))
    arrays = rng.normal(size=n), np.linalg.inv(basis) @ transitions @ basis, rng.normal(size=n)
    return tuple(np.where(abs(x) > 1e-4, x, 0).astype("float16").astype(float) for x in arrays)


F = dense(4, 0, alphabet=(0, 1))
EVALUATE = partial(code.left_to_right, *F.to_numpy())


def evaluator(arrays, dtype="float64", function=code.left_to_right):
    return partial(function, *(x.astype(dtype) for x in arrays))


def from_length(length, value, function):
    return lambda word: value if len(word) >= length else function(word)


def samples(count):
    return [(0,) * n for n in range(count)]
