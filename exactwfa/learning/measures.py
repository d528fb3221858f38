"""Next-symbol distributions, perplexity and word error rate. All of this is floating point.

After a prefix, a model scores each symbol by the sum of its values on all words that continue
so, and the stop by its value on the prefix. A learned model's scores may be negative. They are
counted, taken in absolute value and normalized. Then `FLOOR` of the mass is spread evenly over
the symbols, the stop and one unknown symbol, which leaves the state as it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from exactwfa.arithmetic.weights import binary_value, to_float
from exactwfa.automata.wfa import WFA, checked
from exactwfa.errors import InputError
from exactwfa.kernels.construct import to_row
from exactwfa.kernels.representation import require_scalar
from exactwfa.kernels.words import to_word, to_words
from exactwfa.learning.algorithm import Arrays
from exactwfa.learning.samples import Array, Sample, Words, count_words
from exactwfa.types import ArrayLike, FloatArray, Symbol, WordLike

FLOOR = 1e-3
_CACHED_SCORES = 1 << 16


@dataclass(frozen=True)
class Measures:
    """How well a model predicts each symbol of each word, and its stop. In floating point.

    Attributes
    ----------
    perplexity : float
        Per prediction.
    wer : float
        The share of predictions whose likeliest outcome is not the true one.
    bits_per_word : float
    predictions, negative_predictions, unknown_symbols : int
        How many predictions there were, how often the true outcome had a negative score, and how
        often it was outside the alphabet.

    Examples
    --------
    >>> coin = WFA([1], {"a": [["1/2"]]}, ["1/2"])
    >>> measure(coin, ["aa", "b"]).unknown_symbols
    1
    """

    perplexity: float
    wer: float
    bits_per_word: float
    predictions: int
    negative_predictions: int
    unknown_symbols: int


def measure(model: WFA, words: Words) -> Measures:
    """Measure how well a model predicts each next symbol, in floating point.

    Parameters
    ----------
    model : WFA
    words : iterable of words, or mapping from words to counts

    Returns
    -------
    Measures

    Raises
    ------
    InputError
        If there is no word, or the model has several outputs.

    Examples
    --------
    >>> coin = WFA([1], {"a": [["1/2"]]}, ["1/2"])
    >>> round(measure(coin, ["aa", ""]).perplexity, 2)
    2.0
    """
    return measured(_weights(model), Sample.of(count_words(words), model.alphabet))


def next_symbols(model: WFA, prefix: WordLike) -> dict[Symbol | None, float]:
    """The repaired distribution of the next symbol after a prefix, in floating point.

    Parameters
    ----------
    model : WFA
    prefix : word

    Returns
    -------
    dict
        The key None is the stop. A little probability is kept for an unknown symbol.

    Examples
    --------
    >>> coin = WFA([1], {"a": [["1/2"]]}, ["1/2"])
    >>> round(next_symbols(coin, "aa")[None], 2)
    0.5
    """
    weights = _weights(model)
    states, _ = _states(weights, Sample.of({to_word(prefix): 1}, model.alphabet))
    sizes = abs(states[-1:] @ _readout(weights))
    shares = _probabilities(sizes[0], sizes.sum(), sizes.shape[1])
    return dict(zip([*model.alphabet, None], shares.tolist(), strict=False))


def pautomac_score(model: WFA, words: Iterable[WordLike], probabilities: ArrayLike) -> float:
    """The perplexity by which the PAutomaC competition judged a model.

    The absolute values and the true probabilities are each normalized over the given words.

    Parameters
    ----------
    model : WFA
    words : iterable of words
    probabilities : array_like
        The true probability of each word.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If there is not one probability for each word.

    Examples
    --------
    >>> coin = WFA([1], {"a": [["1/2"]]}, ["1/2"])
    >>> round(pautomac_score(coin, ["", "a"], [0.5, 0.25]), 3)
    1.89
    """
    values = abs(word_values(_weights(model), model.alphabet, words))
    targets = np.array([to_float(x) for x in to_row(probabilities, None, binary_value)])
    if targets.shape != values.shape or not targets.sum() > 0:
        raise InputError(f"expected {len(values)} probabilities, one for each word")
    values = np.maximum(values, np.finfo(float).tiny)
    return float(2 ** (targets @ (np.log2(values.sum()) - np.log2(values)) / targets.sum()))


def _weights(model: WFA) -> Arrays:
    require_scalar(checked(model).representation, "a prediction")
    return Arrays(*model.component(0).to_numpy())


def measured(weights: Arrays, sample: Sample) -> Measures:
    states, readout = _states(weights, sample)[0], _readout(weights)
    bits = errors = negatives = 0.0
    step = max(64, _CACHED_SCORES // readout.shape[1])
    for part in (slice(start, start + step) for start in range(0, len(states), step)):
        outcomes, counts = sample.letters[1:][part], sample.weights[part]
        scores = states[part] @ readout
        true, sizes = scores[np.arange(len(outcomes)), outcomes], abs(scores)
        bits -= counts @ np.log2(_probabilities(abs(true), sizes.sum(axis=1), sizes.shape[1]))
        errors += counts @ (sizes.argmax(axis=1) != outcomes)
        # A state and its negative make the same predictions.
        negatives += counts @ (np.where(scores.sum(axis=1) < 0, -true, true) < 0)
    total = int(sample.weights.sum())
    return Measures(
        perplexity=float(2 ** (bits / total)),
        wer=float(errors / total),
        bits_per_word=float(bits / sample.size),
        predictions=total,
        negative_predictions=int(negatives),
        unknown_symbols=int(sample.weights @ (sample.letters[1:] > sample.k)),
    )


def _probabilities(sizes: Array, sums: Array, outcomes: int) -> Array:
    shares = np.divide(sizes, sums, out=np.full(sizes.shape, 1 / outcomes), where=sums > 0)
    return (1 - FLOOR) * shares + FLOOR / outcomes


def _readout(weights: Arrays) -> Array:
    """From a state to the scores of the symbols, the stop and the unknown symbol."""
    _, transitions, final = weights
    ahead = np.eye(len(final)) - transitions.sum(axis=0)
    try:
        onward = np.linalg.solve(ahead, final)
    except np.linalg.LinAlgError:
        onward = np.linalg.lstsq(ahead, final, rcond=None)[0]
    return np.nan_to_num(np.vstack([transitions @ onward, final, 0 * final]).T, posinf=0, neginf=0)


def _states(weights: Arrays, sample: Sample) -> tuple[Array, Array]:
    """The state vector at each place, and the power of two by which it has been divided."""
    (initial, transitions, _), k = weights, sample.k
    states = np.empty((len(sample.weights), len(initial)))
    exponents = np.zeros(len(states), int)
    states[places := sample.starts] = initial
    while len(places := places[sample.letters[places + 1] != k]):
        letters, vectors = sample.letters[places + 1], states[places]
        if len(places) * len(initial) < 200 * k:
            known = (letters < k).nonzero()[0]
            vectors[known] = (vectors[known, None] @ transitions[letters[known]])[:, 0]
        else:
            order = np.argsort(letters, kind="stable")
            for chosen in np.split(order, np.diff(letters[order]).nonzero()[0] + 1):
                if (a := letters[chosen[0]]) < k:
                    vectors[chosen] = vectors[chosen] @ transitions[a]
        shifts = np.frexp(abs(vectors).max(axis=1, initial=0))[1]
        states[places + 1] = np.ldexp(vectors, -shifts[:, None])
        exponents[places + 1] = exponents[places] + shifts
        places = places + 1
    return states, exponents


def word_values(
    weights: Arrays, alphabet: Sequence[Symbol], words: Iterable[WordLike]
) -> FloatArray:
    """The model's own values, negative ones included; 0 on a word with an unknown symbol."""
    listed = to_words(words)
    number = {word: i for i, word in enumerate(dict.fromkeys(listed))}
    sample = Sample.of(dict.fromkeys(number, 1), alphabet)
    (states, exponents), ends = _states(weights, sample), sample.ends
    unknown = np.diff((sample.letters[1:] > sample.k).cumsum()[ends], prepend=0)
    values = np.ldexp(states[ends] @ weights.final, exponents[ends]) * (unknown == 0)
    return np.asarray(values[[number[word] for word in listed]])
