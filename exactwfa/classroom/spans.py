"""The textbook's search for a basis of words, with every word that it tries."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_EXPLAINED, MAX_EXPLAINED_WORDS, require_at_most
from exactwfa.linalg.closure.elimination import Echelon
from exactwfa.linalg.matrix import Matrix, Vector, vector_times
from exactwfa.types import Word


class Trial(NamedTuple):
    """One word that was tried, and its vector in terms of the basis so far."""

    root: int  # the row of the initial weights from which the word starts
    word: Word
    vector: Vector
    coordinates: Vector
    is_new: bool


def trials(f: Representation) -> Iterator[Trial]:
    """Words in shortlex order; only a word that joins the basis is extended."""
    n = f.n_states
    field = f.field
    roots = range(f.initial.shape[0])
    require_at_most(MAX_EXPLAINED, n, "states to explain")
    require_at_most(MAX_EXPLAINED_WORDS, n * len(f.alphabet) + len(roots), "words to explain")
    # Column n + i records how much of basis vector i has been taken out.
    echelon = Echelon(dict.fromkeys(range(n, 2 * n), math.inf), field)
    waiting: deque[tuple[int, Word, Vector]] = deque((i, (), f.initial.row(i)) for i in roots)
    while waiting:
        root, word, vector = waiting.popleft()
        residual = echelon.residual(vector)
        size = len(echelon.tails)
        if min(residual, default=n) >= n:
            yield Trial(root, word, vector, {j - n: x for j, x in residual.items()}, False)
            continue
        echelon.add(residual | {n + size: -field.one})
        yield Trial(root, word, vector, {size: field.one}, True)
        for a, matrix in f.transitions.items():
            waiting.append((root, (*word, a), vector_times(vector, matrix.rows)))


def on_basis(f: Representation, tried: Sequence[Trial]) -> Representation:
    """The automaton whose states are the new words among those tried."""
    basis = [trial for trial in tried if trial.is_new]
    found = {(trial.root, trial.word): trial.coordinates for trial in tried}
    rows = [[found[i, ()] for i in range(f.initial.shape[0])]]
    rows += [[found[t.root, (*t.word, a)] for t in basis] for a in f.alphabet]
    field = f.field
    final = Matrix.from_vectors([t.vector for t in basis], f.n_states, field) @ f.final
    return f.with_parts([*(Matrix.from_vectors(part, len(basis), field) for part in rows), final])
