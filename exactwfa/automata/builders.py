"""Automata for common functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from exactwfa.automata.construct import from_entries, state_numbers, to_matrix, to_row
from exactwfa.automata.wfa import WFA, wrap
from exactwfa.automata.words import require_known, to_alphabet, to_symbol, to_word
from exactwfa.errors import InputError, brief, inside
from exactwfa.linalg.weights import ONE


def constant(value: Any, alphabet: Any) -> WFA:
    """w -> value, which may be a tuple of weights."""
    return WFA([1], {symbol: [[1]] for symbol in to_alphabet(alphabet)}, [value])


def count(factor: Any, alphabet: Any) -> WFA:
    """w -> how often a letter or a longer word occurs in w, overlaps included."""
    word, symbols = to_word(factor), to_alphabet(alphabet)
    require_known([word], symbols)
    if not word:
        return length(symbols) + constant(1, symbols)
    last = len(word)
    arcs = {symbol: [(0, 0, ONE), (last, last, ONE)] for symbol in symbols}
    for i, symbol in enumerate(word):
        arcs[symbol].append((i, i + 1, ONE))
    return wrap(from_entries(last + 1, [(0, ONE)], arcs, [(last, 0, ONE)]))


def length(alphabet: Any) -> WFA:
    """w -> |w|."""
    return WFA([1, 0], {symbol: [[1, 1], [0, 1]] for symbol in to_alphabet(alphabet)}, [0, 1])


def from_hmm(initial: Any, transition: Any, emission: Any, alphabet: Any = None) -> WFA:
    """w -> the probability that a hidden Markov model's first |w| symbols are w.

    State i emits symbol number a with probability `emission[i][a]`, and then moves to j with
    probability `transition[i][j]`. `alphabet` names the columns of `emission`, in order.
    """
    with inside("initial"):
        start = to_row(initial, None)
    n = len(start)
    symbols = None if alphabet is None else to_word(alphabet)
    with inside("transition"):
        moves = to_matrix(transition, n, n)
    with inside("emission"):
        emits = to_matrix(emission, n, None if symbols is None else len(symbols))
    arcs = {
        symbol: [(i, j, emits[i, a] * x) for i, j, x in moves.entries()]
        for a, symbol in enumerate(symbols or range(emits.shape[1]))
    }
    if len(arcs) < emits.shape[1]:
        raise InputError(f"the alphabet {brief(symbols)} repeats a symbol")
    return wrap(from_entries(n, enumerate(start), arcs, [(i, 0, ONE) for i in range(n)]))


def from_dfa(
    start: Any, moves: Mapping[Any, Any], accepting: Iterable[Any], alphabet: Any = ()
) -> WFA:
    """w -> 1 if a DFA accepts w, else 0. `moves` maps (state, symbol) to the next state.

    If `accepting` is a mapping, it gives each state's output in place of 1.
    """
    if not isinstance(moves, Mapping) or any(type(k) is not tuple or len(k) != 2 for k in moves):
        raise InputError(f"the moves must map (state, symbol) to a state, not {brief(moves)}")
    arcs = [(state, to_symbol(a), target, 1) for (state, a), target in moves.items()]
    if isinstance(accepting, str) or not isinstance(accepting, Iterable):
        raise InputError(f"the accepting states are a set, such as {{{brief(accepting)}}}")
    states = list(accepting)
    state_numbers([start, *states])  # which refuses what cannot name a state
    outputs = accepting if isinstance(accepting, Mapping) else dict.fromkeys(states, 1)
    return WFA.from_arcs({start: 1}, arcs, outputs, alphabet)


def from_recurrence(coefficients: Any, first_terms: Any, symbol: Any = "a") -> WFA:
    """a^n -> u(n), where u(n) = coefficients[0] u(n - 1) + coefficients[1] u(n - 2) + ..."""
    with inside("coefficients"):
        weights = to_row(coefficients, None)
    n = len(weights)
    with inside("first_terms"):
        terms = to_row(first_terms, n)
    arcs = [(i, i + 1, ONE) for i in range(n - 1)] + [
        (n - 1, n - 1 - k, x) for k, x in enumerate(weights)
    ]
    ends = [(i, 0, x) for i, x in enumerate(terms)]
    return wrap(from_entries(n, [(0, ONE)][:n], {to_symbol(symbol): arcs}, ends))
