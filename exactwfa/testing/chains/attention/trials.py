"""The typical errors of linear attention. Nothing is pooled across heads or sequences."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.chains.attention.chunks import CHUNK, Chunks, as_kernels_sum_them
from exactwfa.testing.chains.attention.inputs import STATES, Heads, Results, Tokens
from exactwfa.testing.chains.attention.steps import Operations, Steps
from exactwfa.testing.chains.attention.sweeps import Method
from exactwfa.testing.typical.arithmetic import MOST_TRIALS, Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import SAMPLES, Pooling, along_time, root_mean_square
from exactwfa.testing.verdict.estimated import Evaluators

Sweep: TypeAlias = Callable[[Method[Any], Tokens, Array], Results]

_WIDE = 16  # entries of a row that make up for half of the trials, when they are pooled


def evaluators(heads: Heads, sweep: Sweep) -> Evaluators:
    by_method = {x: partial(_evaluated, heads, sweep, x) for x in ("steps", "chunks")}
    pooling = {name: _pooling(name, heads) for name in heads.shapes}
    is_wide = min(*heads.initial.shape[1:], heads.tokens.q.shape[1]) >= _WIDE
    trials = SAMPLES if is_wide else MOST_TRIALS
    return Evaluators(by_method, "steps", pooling=pooling, trials=trials)


def _evaluated(heads: Heads, sweep: Sweep, method: str, arithmetic: Arithmetic) -> Results:
    def of_group(tokens: Tokens, initial: Array) -> Results:
        moved = _moved(arithmetic, tokens)
        first = arithmetic.signals(initial, is_operand=False)
        if method == "steps":
            return sweep(Steps(Operations(arithmetic.matmul)), moved, first)
        return sweep(Chunks(arithmetic, moved), as_kernels_sum_them(arithmetic, moved), first)

    return {name: heads.as_given(name, x) for name, x in heads.in_groups(of_group).items()}


def _moved(arithmetic: Arithmetic, tokens: Tokens) -> Tokens:
    """The stability of the delta rule rests on its keys and on beta, so those hardly move."""
    return Tokens(
        arithmetic.signals(tokens.q),
        arithmetic.signals(tokens.k) if tokens.beta is None else arithmetic.weights(tokens.k),
        arithmetic.signals(tokens.v),
        arithmetic.signals(tokens.log_decay, is_operand=False),
        None if tokens.beta is None else arithmetic.weights(tokens.beta),
        arithmetic.signals(tokens.cotangent),
    )


def _pooling(name: str, heads: Heads) -> Pooling:
    if name in STATES:
        return _within_states
    return {"gradient.log_decay": _along_chunks, "gradient.beta": along_time}.get(name, _of_vectors)


def _within_states(errors: Doubles, sizes: Doubles) -> Doubles:
    return _as_product(errors, -2)


def _of_vectors(errors: Doubles, sizes: Doubles) -> Doubles:
    return np.maximum(along_time(errors, sizes), _as_product(errors, 0))


def _along_chunks(errors: Doubles, sizes: Doubles) -> Doubles:
    """Neighbours in a cumulative sum err together, so it takes many to tell anything new."""
    return over_nearby_times(np.where(np.isfinite(errors), errors, 0))


def _as_product(errors: Doubles, rows: int) -> Doubles:
    """A level for each column times one for each row, so that a loud one hides no quiet one."""
    known = np.where(np.isfinite(errors), errors, 0)
    of_columns = level(known, rows)
    of_rows = level(known / np.where(of_columns, of_columns, 1), -1)
    return np.where(errors, of_rows * of_columns, 0)


def level(numbers: Doubles, axis: int) -> Doubles:
    """The root mean square along an axis, which stays with the length 1."""
    return np.expand_dims(root_mean_square(np.moveaxis(numbers, axis, 0)), axis)


def over_nearby_times(sizes: Doubles) -> Doubles:
    """The root mean square over the CHUNK steps around each one."""
    from scipy.ndimage import convolve1d

    largest = sizes.max(axis=0)
    shares = sizes / np.where(largest, largest, 1)
    window = np.full(CHUNK + 1, 1 / (CHUNK + 1))
    pooled: Doubles = largest * np.sqrt(convolve1d(shares * shares, window, axis=0))
    return pooled
