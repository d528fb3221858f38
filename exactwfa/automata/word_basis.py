"""Bases of words for a minimal automaton, and the canonical form that they give."""

from __future__ import annotations

from exactwfa.automata.representation import Representation
from exactwfa.automata.words import Word, step_words
from exactwfa.linalg.independent import basis_steps
from exactwfa.linalg.matrix import Matrix, positions, vstack
from exactwfa.linalg.solve import solve
from exactwfa.linalg.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.weights import ONE


def steps_to_states(minimal: Representation, *, least: bool = True) -> list[Step]:
    return basis_steps(minimal.initial, minimal.matrices, minimal.n_states, least=least)


def prefix_basis(minimal: Representation) -> list[Word]:
    """The shortlex-least words whose Hankel rows are a basis. They are closed under prefixes."""
    return step_words(steps_to_states(minimal), minimal.alphabet)


def suffix_basis(minimal: Representation) -> list[Word]:
    """Short words whose Hankel columns span. With several outputs, fewer than the rank may do."""
    mirrored = step_words(steps_to_states(minimal.transposed()), minimal.alphabet)
    return list(dict.fromkeys(word[::-1] for word in mirrored))


def canonical(minimal: Representation) -> Representation:
    """The automaton whose state i is the i-th word of `prefix_basis`."""
    n, matrices = minimal.n_states, minimal.matrices
    steps = steps_to_states(minimal)
    vectors = step_vectors(minimal.initial, matrices, steps)
    state_of = {step: {i: ONE} for i, step in enumerate(steps)}
    # A basis word that extends to a basis word needs no solving.
    rest = [[i for i in range(n) if (i, a) not in state_of] for a in range(len(matrices))]
    images = [
        vectors.select(rows=positions(rows)) @ m for rows, m in zip(rest, matrices, strict=True)
    ]
    solved = solve(vectors.T, vstack(images, n).T).T
    leaving = ((i, a) for a, rows in enumerate(rest) for i in rows)
    state_of.update({step: solved.row(row) for row, step in enumerate(leaving)})
    initial = Matrix.from_vectors([state_of.get((ROOT, 0), {})], n)
    moves = (
        Matrix.from_vectors([state_of[i, a] for i in range(n)], n) for a in range(len(matrices))
    )
    return minimal.with_parts([initial, *moves, vectors @ minimal.final])
