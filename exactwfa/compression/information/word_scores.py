"""The probabilities that a nonnegative automaton gives to a list of words."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, fmpq

from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_bits
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.graph import rows_by_source
from exactwfa.types import Word

_MEAN_DEPTH = 200  # beyond which the words of a tree take far more room than the tree


def values(f: Representation, words: Sequence[Word]) -> list[fmpq]:
    """Exact. A word with a symbol outside the alphabet has the value 0."""
    g = WFA.from_representation(with_symbols(f, set().union(*words)))
    return [x for [x] in exact_values(g, words)]


def enclosed_values(f: Representation, words: Sequence[Word]) -> list[arb]:
    """At the working precision. A value is exactly 0 or certainly positive.

    Long weights, such as exact normalization leaves, are first rounded down by a share of at most
    2^-bits. No path then loses more than that share for each of its weights.
    """
    bits = working_bits()
    if all(x.height_bits() <= 2 * bits for x in f.weights()):
        return list(map(arb, values(f, words)))

    def shortened(x: fmpq) -> fmpq:
        unit = fmpq(2) ** (floor_log2(x) - bits)
        return (x / unit).floor() * unit

    factor = 1 + arb(0, 1) * arb(2) ** -bits
    short = values(f.mapped(lambda part: part.map(shortened)), words)
    # A path has a weight for each letter, and an initial and a final one.
    return [x * factor ** (len(word) + 2) for x, word in zip(short, words, strict=True)]


def listed_words(f: Representation) -> dict[Word, fmpq] | None:
    """Shortest first, if the trim automaton f is a tree that is not too deep, as a sample's is."""
    if not f.is_deterministic or f.n_arcs != f.n_states - 1:
        return None
    leaving = rows_by_source(f.matrices)
    alphabet = f.alphabet
    letters = 0
    nodes: list[tuple[Word, int, fmpq]] = [((), j, x) for j, x in f.initial.row(0).items()]
    for word, i, x in nodes:  # breadth first: the list grows
        for a, row in leaving.get(i, {}).items():
            nodes += [((*word, alphabet[a]), j, x * y) for j, y in row.items()]
        letters += len(word)
        if letters > _MEAN_DEPTH * f.n_states:
            return None
    return {word: x * f.final[i, 0] for word, i, x in nodes if f.final[i, 0]}
