"""A small back-off model as an automaton with an arc for every context and word."""

from __future__ import annotations

import math
from decimal import Context, Decimal
from functools import cache

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactwfa import limits
from exactwfa.automata.wfa import WFA
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import END, ROOT, START, Nodes

_DIGITS = 17  # of each power of ten: as many as it takes to tell doubles apart


def spelled_out(tables: Tables) -> WFA:
    trie = tables.trie
    size = trie.n_contexts * len(trie.words)
    limits.require_at_most(limits.MAX_SPELLED_OUT_ARCS, size, "arcs to spell out the model")
    weights, targets = _moves(tables)
    letters = {word: number for word, number in trie.numbers.items() if word not in (START, END)}
    start = int(targets[ROOT, trie.numbers[START]])

    arcs = []
    states = [start]
    reached = {start}
    for state in states:  # which grows
        row = targets[state].tolist()
        for word, number in letters.items():
            target = row[number]
            arcs.append((state, word, target, weights[state, number]))
            if target not in reached:
                reached.add(target)
                states.append(target)
    final = {state: weights[state, trie.numbers[END]] for state in states}
    return WFA.from_arcs({start: 1}, arcs, final, letters)


def _moves(tables: Tables) -> tuple[NDArray[np.object_], Nodes]:
    """The probability of each word after each context, and the context that follows."""
    trie = tables.trie
    power_of_ten = cache(_power_of_ten)
    shape = (trie.n_contexts, len(trie.words))
    weights = np.full(shape, fmpq(0), object)
    targets = np.full(shape, ROOT)
    first_children = trie.keys.searchsorted(np.arange(trie.n_contexts + 1) * len(trie.words))
    for context in range(trie.n_contexts):  # each comes after its suffix
        shorter = trie.suffix[context]
        weights[context] = weights[shorter] * power_of_ten(float(tables.log_backoffs[context]))
        targets[context] = targets[shorter]
        for node in range(first_children[context], first_children[context + 1]):
            word = trie.last_word[node]
            targets[context, word] = node if node < trie.n_contexts else trie.suffix[node]
            if tables.is_listed[node]:
                weights[context, word] = power_of_ten(float(tables.log_probabilities[node]))
    return weights, targets


def _power_of_ten(log: float) -> fmpq:
    if log == -math.inf:
        return fmpq(0)
    limits.require_at_most(limits.MAX_EXPONENT, math.ceil(abs(log)), "digits in a power of ten")
    return fmpq(*Context(prec=_DIGITS).power(10, Decimal(repr(log))).as_integer_ratio())
