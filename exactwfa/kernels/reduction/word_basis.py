"""Bases of words for a minimal automaton, and the canonical form that they give."""

from __future__ import annotations

from exactwfa.arithmetic.weights import ONE
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, step_words
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.closure.chooser import basis_steps
from exactwfa.linalg.closure.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.matrix import Matrix, Rows, positions
from exactwfa.linalg.solve import solve


def steps_to_states(minimal: Representation, *, least: bool = True) -> list[Step]:
    return basis_steps(minimal.initial, minimal.matrices, minimal.n_states, least=least)


def prefix_basis(minimal: Representation) -> list[Word]:
    """The shortlex-least words whose Hankel rows are a basis. They are closed under prefixes."""
    return list(dict.fromkeys(step_words(steps_to_states(minimal), minimal.alphabet)))


def suffix_basis(minimal: Representation) -> list[Word]:
    """Short words whose Hankel columns span. With several outputs, fewer than the rank may do."""
    mirrored = step_words(steps_to_states(minimal.transposed()), minimal.alphabet)
    return list(dict.fromkeys(word[::-1] for word in mirrored))


def canonical(minimal: Representation) -> Representation:
    """The automaton whose state i is the i-th word of `prefix_basis`."""
    n, matrices = minimal.n_states, minimal.matrices
    steps = steps_to_states(minimal)
    vectors = step_vectors(minimal.initial, matrices, steps)
    # A basis word that extends to a basis word needs no solving.
    moves: list[Rows] = [{} for _ in matrices]
    for i, (parent, a) in enumerate(steps):
        if parent != ROOT:
            moves[a][parent] = {i: ONE}
    leaving, images = [], []
    for a, matrix in enumerate(matrices):
        image = vectors @ matrix
        rows = [i for i in (range(n) if vectors.is_full else image.rows) if i not in moves[a]]
        leaving += [(i, a) for i in rows]
        images.append(image.select(rows=positions(rows)))
    for row, coordinates in solve(vectors.T, vstack(images, n).T).T.rows.items():
        i, a = leaving[row]
        moves[a][i] = coordinates
    if minimal.n_inputs == 1:
        initial = Matrix.from_vectors([{0: ONE} if n else {}], n)
    else:
        initial = solve(vectors.T, minimal.initial.T).T
    transitions = (Matrix((n, n), rows) for rows in moves)
    return minimal.with_parts([initial, *transitions, vectors @ minimal.final])
