"""Next-symbol distributions, perplexity and word error rate. All of this is floating point.

After a prefix, a model scores each symbol by the sum of its values on all words that continue
so, and the stop by its value on the prefix. A learned model's scores may be negative. They are
counted, taken in absolute value and normalized. Then `FLOOR` of the mass is spread evenly over
the symbols, the stop and one unknown symbol, which leaves the state as it is.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactwfa.automata.construct import to_row
from exactwfa.automata.representation import require_scalar
from exactwfa.automata.wfa import WFA, record
from exactwfa.automata.words import Symbol, to_word, to_words
from exactwfa.errors import InputError
from exactwfa.learning.algorithm import Weights
from exactwfa.learning.samples import Array, Sample, count_words
from exactwfa.linalg.weights import binary_value, to_float

FLOOR = 1e-3


@dataclass(frozen=True)
class Measures:
    """Over all predictions: one for each symbol of each word, and one for its stop."""

    perplexity: float  # per prediction
    wer: float  # the share of predictions whose likeliest outcome is not the true one
    bits_per_word: float
    predictions: int
    negative_predictions: int  # where the true outcome had a negative score
    unknown_symbols: int


def measure(model: WFA, words: Any) -> Measures:
    return measured(_weights(model), Sample.of(count_words(words), model.alphabet))


def next_symbols(model: WFA, prefix: Any) -> dict[Symbol | None, float]:
    """The distribution after a prefix; None is the stop. A little is kept for an unknown symbol."""
    scores = _scores(_weights(model), Sample.of({to_word(prefix): 1}, model.alphabet))
    return dict(zip([*model.alphabet, None], _distributions(scores)[-1].tolist(), strict=False))


def pautomac_score(model: WFA, words: Any, probabilities: Any) -> float:
    """The competition's perplexity: the absolute values and the true probabilities, each
    normalized over the given words."""
    values, targets = (
        abs(word_values(_weights(model), model.alphabet, words)),
        np.array([to_float(x) for x in to_row(probabilities, None, binary_value)]),
    )
    if targets.shape != values.shape or not targets.sum() > 0:
        raise InputError(f"expected {len(values)} probabilities, one for each word")
    values = np.maximum(values, np.finfo(float).tiny)
    return float(2 ** (targets @ (np.log2(values.sum()) - np.log2(values)) / targets.sum()))


def _weights(model: WFA) -> Weights:
    require_scalar(record(model), "a prediction")
    return Weights(*model.component(0).to_numpy())


def measured(weights: Weights, sample: Sample) -> Measures:
    scores, outcomes, counts = _scores(weights, sample), sample.letters[1:], sample.weights
    distributions, places = _distributions(scores), np.arange(len(outcomes))
    bits, total = float(counts @ -np.log2(distributions[places, outcomes])), int(counts.sum())
    return Measures(
        perplexity=2 ** (bits / total),
        wer=float(counts @ (distributions.argmax(axis=1) != outcomes)) / total,
        bits_per_word=bits / sample.size,
        predictions=total,
        negative_predictions=int(counts @ (scores[places, outcomes] < 0)),
        unknown_symbols=int(counts @ (outcomes > sample.k)),
    )


def _distributions(scores: Array) -> Array:
    sizes = abs(scores)
    sums = sizes.sum(axis=1, keepdims=True)
    even = 1 / scores.shape[1]
    return (1 - FLOOR) * np.divide(
        sizes, sums, out=np.full(sizes.shape, even), where=sums > 0
    ) + FLOOR * even


def _scores(weights: Weights, sample: Sample) -> Array:
    """For each place: the symbols, the stop and the unknown one, with a positive sum."""
    _, transitions, final = weights
    ahead = np.eye(len(final)) - transitions.sum(axis=0)
    try:
        onward = np.linalg.solve(ahead, final)
    except np.linalg.LinAlgError:
        onward = np.linalg.lstsq(ahead, final, rcond=None)[0]
    scores = _states(weights, sample)[0] @ np.vstack([transitions @ onward, final, 0 * final]).T
    return np.nan_to_num(
        scores * np.where(scores.sum(axis=1, keepdims=True) < 0, -1, 1), posinf=0, neginf=0
    )


def _states(weights: Weights, sample: Sample) -> tuple[Array, Array]:
    """The state vector at each place, and the power of two by which it has been divided."""
    (initial, transitions, _), k = weights, sample.k
    states, exponents = (
        np.empty((len(sample.weights), len(initial))),
        np.zeros(len(sample.weights), int),
    )
    states[places := sample.starts] = initial
    while len(places := places[sample.letters[places + 1] != k]):
        letters, vectors = sample.letters[places + 1], states[places]
        if len(places) * len(initial) < 200 * k:
            known = (letters < k).nonzero()[0]
            vectors[known] = (vectors[known, None] @ transitions[letters[known]])[:, 0]
        else:
            for a in np.unique(letters[letters < k]).tolist():
                chosen = (letters == a).nonzero()[0]
                vectors[chosen] = vectors[chosen] @ transitions[a]
        shifts = np.frexp(abs(vectors).max(axis=1, initial=0))[1]
        states[places + 1], exponents[places + 1] = (
            np.ldexp(vectors, -shifts[:, None]),
            exponents[places] + shifts,
        )
        places = places + 1
    return states, exponents


def word_values(weights: Weights, alphabet: Any, words: Any) -> Array:
    """The model's own values, negative ones included; 0 on a word with an unknown symbol."""
    listed = to_words(words)
    number = {word: i for i, word in enumerate(dict.fromkeys(listed))}
    sample = Sample.of(dict.fromkeys(number, 1), alphabet)
    (states, exponents), ends = _states(weights, sample), sample.ends
    unknown = np.diff((sample.letters[1:] > sample.k).cumsum()[ends], prepend=0)
    values = np.ldexp(states[ends] @ weights.final, exponents[ends]) * (unknown == 0)
    return values[[number[word] for word in listed]]
