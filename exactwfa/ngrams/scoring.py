"""The scores of sentences, as the file says and with KenLM's treatment of unknown words."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError, brief
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import ABSENT, END, START, Nodes, Trie

Sentence: TypeAlias = str | Iterable[str]

_UNKNOWN = ("<unk>", "<UNK>")  # two spellings of the word that stands for all others
_LOG_OF_UNKNOWN = -100.0  # KenLM's choice for a model that has neither
_WORD = re.compile(r"\S+", re.ASCII)  # other spaces, such as the no-break one, can be in a word


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each token: the words of each sentence, and then its end."""

    terms: NDArray[np.float64]  # the numbers of the model that add up to the token's logarithm
    is_unknown: NDArray[np.bool_]
    starts: Nodes  # the first row of each sentence, and the number of rows

    @property
    def n_tokens(self) -> int:
        return len(self.terms)

    @property
    def unknown_counts(self) -> list[int]:
        """For each sentence."""
        counts: list[int] = np.diff(np.append(0, self.is_unknown.cumsum())[self.starts]).tolist()
        return counts

    def log10_probabilities(self) -> list[Fraction | float]:
        """For each sentence: a fraction, or else -inf."""
        spans = zip(self.starts[:-1], self.starts[1:], strict=True)
        sentences = (self.terms[start:end] for start, end in spans)
        return [exact_sum(terms[terms != 0].tolist()) for terms in sentences]

    def perplexity(self, unknown: bool = True) -> float:
        """In floating point."""
        terms = self.terms if unknown else self.terms[~self.is_unknown]
        if not len(terms):
            raise InputError("a perplexity needs at least one sentence")
        with np.errstate(over="ignore"):
            return float(np.power(10.0, -(terms / len(terms)).sum()))


def exact_sum(logs: Sequence[float]) -> Fraction | float:
    """Of the shortest decimals that give these doubles. It is a float only if it is -inf."""
    if -math.inf in logs:
        return -math.inf
    return sum((Fraction(repr(log)) for log in logs), Fraction(0))


def score(tables: Tables, sentences: Iterable[Sentence]) -> Scores:
    """Each token takes the back-off weights of its contexts, down to the first that lists it."""
    trie = tables.trie
    words, is_unknown, openings = _numbered(trie, sentences)
    is_token = np.ones(len(words), bool)
    is_token[openings] = False
    ngrams = _ngrams_ending_at(trie, words, is_token)

    terms = np.zeros((len(words), trie.order))
    places = np.flatnonzero(is_token)  # of the tokens that are still backing off
    for order in range(trie.order, 0, -1):
        column = terms[:, order - 1]
        nodes = ngrams[order - 1][places]
        is_listed = (nodes != ABSENT) & tables.is_listed[nodes]
        column[places[is_listed]] = tables.log_probabilities[nodes[is_listed]]
        places = places[~is_listed]
        if order == 1:
            column[places] = _LOG_OF_UNKNOWN
        else:
            contexts = ngrams[order - 2][places - 1]
            column[places] = np.where(contexts == ABSENT, 0, tables.log_backoffs[contexts])
    starts = np.append(openings - np.arange(len(openings)), is_token.sum())
    return Scores(terms[is_token], is_unknown[is_token], starts)


def _numbered(trie: Trie, sentences: Iterable[Sentence]) -> tuple[Nodes, NDArray[np.bool_], Nodes]:
    """The words of all sentences with their marks, which are unknown, and where each <s> is."""
    if isinstance(sentences, str) or not _is_iterable(sentences):
        raise InputError(f"expected a list of sentences, not {brief(sentences)}")
    numbers = trie.numbers
    found: list[int] = []
    openings = []
    for sentence in sentences:
        openings.append(len(found))
        found += [numbers.get(word, ABSENT) for word in (START, *_words_of(sentence), END)]
    words = np.array(found, np.int64)
    stand_ins = [numbers[spelling] for spelling in _UNKNOWN if spelling in numbers]
    is_unknown = np.isin(words, [ABSENT, *stand_ins])
    if stand_ins:
        words[words == ABSENT] = stand_ins[0]
    return words, is_unknown, np.array(openings, np.int64)


def _is_iterable(value: object) -> bool:
    return np.iterable(value) and hasattr(value, "__iter__")


def _words_of(sentence: Sentence) -> list[str]:
    if isinstance(sentence, str):
        return _WORD.findall(sentence)
    if _is_iterable(sentence):
        words = list(sentence)
        if all(isinstance(word, str) for word in words):
            return words
    raise InputError(f"a sentence is a string or a list of strings, not {brief(sentence)}")


def _ngrams_ending_at(trie: Trie, words: Nodes, is_token: NDArray[np.bool_]) -> list[Nodes]:
    """For each order, the node of the n-gram that ends at each place of a sentence, or ABSENT."""
    ngrams = [np.where(words == ABSENT, ABSENT, words + 1)]
    can_extend = is_token & (words != ABSENT)
    for _ in range(1, trie.order):
        contexts = np.roll(ngrams[-1], 1)
        places = np.flatnonzero(can_extend & (contexts != ABSENT))
        nodes = np.full(len(words), ABSENT)
        nodes[places] = trie.child(contexts[places], words[places])
        ngrams.append(nodes)
    return ngrams
