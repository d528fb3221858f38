"""Plain float code and finite differences, against which chains are checked."""

import itertools

import numpy as np
import pytest


def assert_near(reference, expected, rel=1e-12):
    assert np.asarray(reference) == pytest.approx(np.asarray(expected), rel=rel, abs=rel)


def assert_is_gradient(gradient, function, arrays):
    """By central differences. For complex entries it follows PyTorch's convention."""
    for k, (part, array) in enumerate(zip(gradient, arrays, strict=True)):
        expected = np.zeros_like(array)
        for place in np.ndindex(array.shape):
            for unit in (1, 1j) if array.dtype.kind == "c" else (1,):
                moved = [[x.copy() for x in arrays] for _ in range(2)]
                moved[0][k][place] += 1e-6 * unit
                moved[1][k][place] -= 1e-6 * unit
                expected[place] += unit * (function(*moved[0]) - function(*moved[1])) / 2e-6
        assert_near(part, expected, 1e-6)


def path_scores(scores, moves, start=0, end=0):
    (length, n), start, end = scores.shape, start + 0 * scores[0], end + 0 * scores[0]
    paths = np.array(list(itertools.product(range(n), repeat=length)))
    steps = scores[range(length), paths].sum(axis=1) + moves[paths[:, :-1], paths[:, 1:]].sum(
        axis=1
    )
    return paths, steps + start[paths[:, 0]] + end[paths[:, -1]]


def forward_backward(scores, moves):
    """In the dtype of the scores: the log states, the log value and the marginals."""
    forward, backward = [scores[0]], [0 * scores[0]]
    for t in range(1, len(scores)):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + moves) + scores[t])
        backward.append(np.logaddexp.reduce(moves + (scores[-t] + backward[-1]), axis=1))
    total = np.logaddexp.reduce(forward[-1])
    return np.array(forward), total, np.exp(np.array(forward) + backward[::-1] - total)


def sequential_scan(a, b):
    states = [0 * b[0]]
    for decay, value in zip(a, b, strict=True):
        states.append(decay * states[-1] + value)
    return np.array(states[1:])


def parallel_scan(a, b):
    for shift in 2 ** np.arange((len(a) - 1).bit_length()):
        b = np.concatenate([b[:shift], a[shift:] * b[:-shift] + b[shift:]])
        a = np.concatenate([a[:shift], a[shift:] * a[:-shift]])
    return b
