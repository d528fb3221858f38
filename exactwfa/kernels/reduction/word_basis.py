"""Bases of words for a minimal automaton, and the canonical form that they give."""

from __future__ import annotations

from itertools import chain

from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, step_words
from exactwfa.linalg.closure.chooser import basis_steps
from exactwfa.linalg.closure.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.solving.coordinates import coordinates


def steps_to_states(minimal: Representation, *, least: bool = True) -> list[Step]:
    return basis_steps(minimal.initial, minimal.matrices, minimal.n_states, least=least)


def prefix_basis(minimal: Representation) -> list[Word]:
    """Words whose Hankel rows are a basis. They are closed under prefixes.

    They are the shortlex-least ones, unless the prime of the search hides one of those. Ruling that
    out would take far longer than the search.
    """
    steps = steps_to_states(minimal, least=False)
    return list(dict.fromkeys(step_words(steps, minimal.alphabet)))


def suffix_basis(minimal: Representation) -> list[Word]:
    """Short words whose Hankel columns span. With several outputs, fewer than the rank may do."""
    return [word[::-1] for word in prefix_basis(minimal.transposed())]


def canonical(minimal: Representation) -> Representation:
    """The automaton whose states are the shortlex-least words with independent Hankel rows.

    Its own weights show whether a prime hid an earlier word, which is far quicker than to rule that
    out beforehand.
    """
    steps = steps_to_states(minimal, least=False)
    f = _on_words(minimal, steps)
    return f if _are_earliest(steps, f) else _on_words(minimal, steps_to_states(minimal))


def _on_words(minimal: Representation, steps: list[Step]) -> Representation:
    vectors = step_vectors(minimal.initial, minimal.matrices, steps)
    images = [vectors @ matrix for matrix in minimal.matrices]
    weights = coordinates(vectors, [minimal.initial, *images])
    return minimal.with_parts([*weights, vectors @ minimal.final])


def _are_earliest(steps: list[Step], f: Representation) -> bool:
    """Whether each product is a combination of states that come no later than it does."""
    starts = (((ROOT, i), row) for i, row in f.initial.rows.items())
    products = (((i, a), row) for a, m in enumerate(f.matrices) for i, row in m.rows.items())
    is_in_order = steps == sorted(steps)
    return is_in_order and all(steps[max(row)] <= step for step, row in chain(starts, products))
