"""Next-symbol distributions, perplexity and word error rate. All of this is floating point.

After a prefix, a model scores each symbol by the sum of its values on all words that continue
so, and the stop by its value on the prefix. A learned model's scores may be negative. They are
counted, taken in absolute value and normalized. Then `FLOOR` of the mass is spread evenly over
the symbols, the stop and one unknown symbol, which leaves the state as it is.

An HMM never stops, so it scores a symbol by its value on the prefix followed by that symbol.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from exactwfa.arithmetic.weights import binary_value, to_float
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError
from exactwfa.kernels.construct import to_row
from exactwfa.kernels.words import to_word, to_words
from exactwfa.learning.hankel.samples import Array, Sample, Words, count_words
from exactwfa.learning.scoring.walkers import Walker, walker_of
from exactwfa.linalg.matrix import positions
from exactwfa.types import ArrayLike, FloatArray, Symbol, WordLike

FLOOR = 1e-3  # the share of the mass that is spread evenly, so that no outcome is impossible
_CACHED_SCORES = 1 << 16
_LEAST_BATCH = 256  # places; in smaller batches the calls of NumPy cost more than the cache saves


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

    Notes
    -----
    A negative score is counted and taken in absolute value, as in `Repaired`. An unknown symbol is
    counted too, and leaves the state as it is. A large sparse model is measured without forming its
    full matrices.

    A model that never stops, such as one from `from_hmm`, gives the probability of each next
    symbol, and the stop gets almost none. A model is taken to never stop if the empty word has the
    value 1 and the probabilities that leave each state add up to 1. Both may be off by 2%, so an
    HMM with rounded weights still counts.

    Examples
    --------
    >>> coin = WFA([1], {"a": [["1/2"]]}, ["1/2"])
    >>> round(measure(coin, ["aa", ""]).perplexity, 2)
    2.0
    """
    return measured(walker_of(model), Sample.of(count_words(words), model.alphabet))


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
    walker = walker_of(model)
    _, vectors, _ = walker.walk(Sample.of({to_word(prefix): 1}, model.alphabet))
    [shares] = next_distributions(walker, vectors[-1:])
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
    values = abs(word_values(walker_of(model), model.alphabet, words))
    targets = np.array([to_float(x) for x in to_row(probabilities, None, binary_value)])
    if targets.shape != values.shape or (targets < 0).any() or not targets.any():
        raise InputError(f"expected {len(values)} probabilities, one for each word")
    # A value of 0 would make the score infinite.
    values = np.maximum(values, np.finfo(float).tiny)
    return float(2 ** (targets @ (np.log2(values.sum()) - np.log2(values)) / targets.sum()))


def measured(walker: Walker, sample: Sample) -> Measures:
    bits = errors = negatives = 0.0
    for places, vectors in _batches(walker, sample):
        scores = walker.scores(vectors)
        outcomes = sample.letters[places + 1]
        counts = sample.weights[places]
        true = scores[np.arange(len(outcomes)), outcomes]
        sizes = abs(scores)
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


def next_distributions(walker: Walker, vectors: Array) -> Array:
    """For each state vector, over the letters, the stop and the unknown symbol."""
    sizes = abs(walker.scores(vectors))
    return _probabilities(sizes, sizes.sum(axis=1, keepdims=True), sizes.shape[1])


def _batches(walker: Walker, sample: Sample) -> Iterator[tuple[Array, Array]]:
    """Places and their vectors, few enough at a time that their scores fit the cache."""
    places, vectors, _ = walker.walk(sample)
    step = max(_LEAST_BATCH, _CACHED_SCORES // (sample.k + 2))
    return ((places[i : i + step], vectors[i : i + step]) for i in range(0, len(places), step))


def _distinct(words: Iterable[WordLike], alphabet: Sequence[Symbol]) -> tuple[Sample, list[int]]:
    """A sample with each word once, and the number of each given word in it."""
    listed = to_words(words)
    number = positions(dict.fromkeys(listed))
    return Sample.of(dict.fromkeys(number, 1), alphabet), [number[word] for word in listed]


def word_bits(walker: Walker, alphabet: Sequence[Symbol], words: Iterable[WordLike]) -> FloatArray:
    """-log2 of the probability of each word, by the next-symbol distributions."""
    sample, numbers = _distinct(words, alphabet)
    bits = np.zeros(len(sample.weights))
    for places, vectors in _batches(walker, sample):
        shares = next_distributions(walker, vectors)
        bits[places] = -np.log2(shares[np.arange(len(places)), sample.letters[places + 1]])
    return np.asarray(np.add.reduceat(bits, sample.starts)[numbers])


def word_values(
    walker: Walker, alphabet: Sequence[Symbol], words: Iterable[WordLike]
) -> FloatArray:
    """The model's own values, negative ones included; 0 on a word with an unknown symbol."""
    sample, numbers = _distinct(words, alphabet)
    places, vectors, exponents = walker.walk(sample)
    ends = np.argsort(places)[sample.ends]
    # How many unknown symbols each word has, from a running count at the ends of the words.
    unknown = np.diff((sample.letters[1:] > sample.k).cumsum()[sample.ends], prepend=0)
    values = np.ldexp(vectors[ends] @ walker.final, exponents[ends]) * (unknown == 0)
    return np.asarray(values[numbers])
