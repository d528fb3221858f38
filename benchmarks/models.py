"""Seeded models of the kinds that users bring, as float arrays (initial, transitions, final)."""

import numpy as np
import scipy.signal

BIQUAD = (27.262106, -37.770844, 14.561749), (20.543825, -39.777084, 19.273789)


def hmm_parameters(n, k, seed=0, *, left_to_right=False):
    """Start, transition and emission probabilities."""
    rng = np.random.default_rng(seed)
    start, moves = rng.dirichlet(np.ones(n)), rng.dirichlet(np.ones(n), n)
    if left_to_right:
        start, stay = np.eye(n)[0], np.append(rng.uniform(0.8, 0.99, n - 1), 1)
        moves = np.diag(stay) + np.diag(1 - stay[:-1], 1)
    return start, moves, rng.dirichlet(np.ones(k), n)


def hmm(n, k, seed=0, **kind):
    start, moves, emissions = hmm_parameters(n, k, seed, **kind)
    return start, emissions.T[:, :, None] * moves, np.ones(n)


def impulse_response(b, a):
    """In companion form, from the second sample on."""
    matrix, into, out_of, _ = scipy.signal.tf2ss(b, a)
    return into[:, 0], matrix.T[None], out_of[0]


def biquad():
    return impulse_response(*BIQUAD)


def butterworth(order, cutoff=0.1):
    return impulse_response(*scipy.signal.butter(order, cutoff))


def leaky_sum(decay=0.9, inputs=(1.0,)):
    """h = decay * h + the input that the letter stands for."""
    return np.array([0.0, 1]), np.array([[[decay, 0], [x, 1]] for x in inputs]), np.array([1.0, 0])


def moving_average(width, inputs=(-1.0, 0.3, 2.0)):
    """The mean of the last inputs, from a shift register."""
    transitions = np.tile(np.eye(width + 1, k=1), (len(inputs), 1, 1))
    transitions[:, 0, 0], transitions[:, 0, 1] = 1, inputs
    return np.eye(width + 1)[0], transitions, np.append(0, np.full(width, 1 / width))


def orthogonal_rnn(n, k=2, seed=0):
    rng = np.random.default_rng(seed)
    initial, final = (x / np.linalg.norm(x) for x in rng.normal(size=(2, n)))
    return initial, np.linalg.qr(rng.normal(size=(k, n, n)))[0], final


def contracting_rnn(n, k=4, seed=0):
    """h = h W[a] + b[a], with a last state that holds the constant 1."""
    rng = np.random.default_rng(seed)
    transitions = np.zeros((k, n + 1, n + 1))
    transitions[:, :n, :n] = rng.normal(size=(k, n, n)) * 0.9 / np.sqrt(n)
    transitions[:, n] = np.append(rng.normal(size=(k, n)), np.ones((k, 1)), axis=1)
    return np.eye(n + 1)[n], transitions, np.append(rng.normal(size=n), 0)


def random_signed(n, k, seed=0):
    """Square-summable, as a spectrally learned model is."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=n), rng.normal(size=(k, n, n)) * 0.9 / np.sqrt(n * k), rng.normal(size=n)
