"""Sample from a model with negative values, and score words against it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from exactwfa.automata.wfa import WFA
from exactwfa.errors import to_count
from exactwfa.learning.hankel.samples import Words, count_words
from exactwfa.learning.scoring.measures import next_distributions, word_bits
from exactwfa.learning.scoring.walkers import walker_of
from exactwfa.limits import MAX_LETTERS, MAX_WORDS, require_at_most
from exactwfa.types import FloatArray, Word, WordLike

_SCORES_AT_ONCE = 1 << 22  # words are drawn in batches, which bounds the memory


class Repaired:
    """The distribution over words that `measure` makes of any model. It is in floating point.

    After each prefix, the model's scores for the next symbol and the stop are taken in absolute
    value and normalized. Then 0.1% of the mass is spread evenly over the symbols, the stop and one
    unknown symbol. `next_symbols` shows the result.

    Parameters
    ----------
    model : WFA

    Raises
    ------
    InputError
        If the model has several outputs, or parameters.

    Examples
    --------
    >>> signed = WFA([1], {"a": [["1/2"]], "b": [["-1/100"]]}, ["1/2"])
    >>> signed("b") < 0, 0 < Repaired(signed).probabilities(["b"]).item() < 0.01
    (True, True)
    """

    def __init__(self, model: WFA) -> None:
        self._walker = walker_of(model)
        self._alphabet = model.alphabet

    def log2_probabilities(self, words: Iterable[WordLike]) -> FloatArray:
        """Score each word. Unlike the probabilities, these do not underflow on long words.

        Parameters
        ----------
        words : iterable of words

        Returns
        -------
        ndarray

        Examples
        --------
        >>> coin = Repaired(WFA([1], {"a": [["1/2"]]}, ["1/2"]))
        >>> coin.log2_probabilities(["", "aa"]).round(2).tolist()
        [-1.0, -3.0]
        """
        return -word_bits(self._walker, self._alphabet, words)

    def probabilities(self, words: Iterable[WordLike]) -> FloatArray:
        """The probability of each word.

        Parameters
        ----------
        words : iterable of words

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Repaired(WFA([1], {"a": [["1/2"]]}, ["1/2"])).probabilities(["a"]).round(3).tolist()
        [0.25]
        """
        return np.exp2(self.log2_probabilities(words))

    def kl(self, words: Words) -> float:
        """The KL in bits per sequence, from the frequencies of a sample to this distribution.

        Parameters
        ----------
        words : iterable of words, or mapping from words to counts

        Returns
        -------
        float

        Examples
        --------
        >>> round(Repaired(WFA([1], {"a": [["1/2"]]}, ["1/2"])).kl(["a", "a"]), 2)
        2.0
        """
        counts = count_words(words)
        p = np.array(list(counts.values())) / counts.total()
        return float(p @ (np.log2(p) - self.log2_probabilities(list(counts))))

    def sample(self, count: int, seed: int = 0) -> list[Word]:
        """Draw independent words. The unknown symbol is never drawn.

        Parameters
        ----------
        count : int
        seed : int

        Returns
        -------
        list of tuple

        Raises
        ------
        LimitError
            If the words are too many or too long.

        Examples
        --------
        >>> Repaired(WFA.from_words({"ab": -1})).sample(2)
        [('a', 'b'), ('a', 'b')]
        """
        require_at_most(MAX_WORDS, to_count(count, "the number of words"), "words to sample")
        rng = np.random.default_rng(to_count(seed, "a seed"))
        k = len(self._alphabet)
        words: list[list[int]] = [[] for _ in range(count)]
        drawn = 0
        batch = max(1, _SCORES_AT_ONCE // (k + 2 + len(self._walker.final)))
        for first in range(0, count, batch):
            growing = np.arange(first, min(count, first + batch))
            vectors = self._walker.start[np.zeros(len(growing), int)]
            while len(growing):
                # A uniform draw falls between the running sums of the letters and the stop.
                bounds = next_distributions(self._walker, vectors)[:, : k + 1].cumsum(axis=1)
                letters = (bounds < rng.random((len(growing), 1)) * bounds[:, -1:]).sum(axis=1)
                going = (letters < k).nonzero()[0]
                growing = growing[going]
                letters = letters[going]
                drawn += len(going)
                require_at_most(MAX_LETTERS, drawn, "symbols in a sample")
                for i, a in zip(growing.tolist(), letters.tolist(), strict=True):
                    words[i].append(a)
                if len(growing):
                    vectors, _ = self._walker.step(vectors[going], letters)
        return [tuple(self._alphabet[a] for a in word) for word in words]
