"""Products whose states are pairs of states: the Hadamard product and the shuffle."""

from __future__ import annotations

from itertools import product

from exactwfa.kernels.algebra.linear import (
    inputs,
    output_pairs,
    paired,
    require_same_inputs,
    stack_inputs,
)
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import (
    Representation,
    combined,
    joint_alphabet,
    require_one_input,
)
from exactwfa.kernels.words import Symbol
from exactwfa.limits import MAX_FILL, MAX_STATES, require_at_most, require_room, weights_that_fit
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.field import join
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Entry, Matrix, positions


def hadamard(f: Representation, g: Representation) -> Representation:
    """w -> f(w) g(w), entry by entry. A function with one input goes with each input."""
    if f.is_matrix_valued or g.is_matrix_valued:
        if min(f.n_inputs, g.n_inputs) > 1:
            require_same_inputs(f, g)
        lefts = inputs(f)
        rights = inputs(g)
        pairs = paired(f.n_inputs, g.n_inputs)
        return stack_inputs([hadamard(lefts[i], rights[j]) for i, j in pairs])
    if min(f.n_states, g.n_states) > thresholds.ALL_PAIRS and f.is_sparse and g.is_sparse:
        return _on_accessible_pairs(f, g)
    arcs = sum(f.matrix(a).nnz * matrix.nnz for a, matrix in g.transitions.items())
    initial, final = _paired_ends(f, g, arcs, f.bits + g.bits)
    transitions = {a: f.matrix(a).kron(g.matrix(a)) for a in joint_alphabet([f, g])}
    return combined([f, g], initial, transitions, final)


def shuffle(f: Representation, g: Representation) -> Representation:
    """w -> the sum of f(u) g(v) over all ways to interleave u and v into w."""
    for factor in f, g:
        require_one_input(factor, "a shuffle")
    arcs = f.n_arcs * g.n_states + f.n_states * g.n_arcs
    initial, final = _paired_ends(f, g, arcs, max(f.bits, g.bits))
    left = Matrix.identity(f.n_states, f.field)
    right = Matrix.identity(g.n_states, g.field)
    transitions = {
        a: f.matrix(a).kron(right) + left.kron(g.matrix(a)) for a in joint_alphabet([f, g])
    }
    return combined([f, g], initial, transitions, final)


def _paired_ends(
    f: Representation, g: Representation, arcs: int, bits: int
) -> tuple[Matrix, Matrix]:
    size = f.n_states * g.n_states
    outputs = output_pairs(f, g)
    require_at_most(MAX_STATES, size, "states in a product")
    require_room(arcs, bits, "arcs in a product")
    left = f.final.T
    right = g.final.T
    ends = [left.select(rows={i: 0}).kron(right.select(rows={j: 0})) for i, j in outputs]
    return f.initial.kron(g.initial), vstack(ends, size).T


def _on_accessible_pairs(f: Representation, g: Representation) -> Representation:
    """Of two lexicons or corpora, hardly any pair of states is reached by one word."""
    field = join(f.field, g.field)
    alphabet = joint_alphabet([f, g])
    outputs = output_pairs(f, g)
    left = rows_by_source(map(f.matrix, alphabet))
    right = rows_by_source(map(g.matrix, alphabet))
    most_arcs = min(MAX_FILL, weights_that_fit(f.bits + g.bits))
    held = f.initial.nnz * g.initial.nnz
    require_at_most(most_arcs, held, "arcs in a product")
    pairs = list(product(sorted(f.initial.row(0)), sorted(g.initial.row(0))))
    initial = [(s, f.initial[0, i] * g.initial[0, j]) for s, (i, j) in enumerate(pairs)]
    number = positions(pairs)
    arcs: dict[Symbol, list[Entry]] = {symbol: [] for symbol in alphabet}
    final: list[Entry] = []
    for source, (i, j) in enumerate(pairs):  # the list grows
        if i in f.final.rows and j in g.final.rows:
            ends = (f.final[i, a] * g.final[j, b] for a, b in outputs)
            final += [(source, d, x) for d, x in enumerate(ends)]
        ours = left.get(i, {})
        theirs = right.get(j, {})
        for a in sorted(ours.keys() & theirs.keys()):
            held += len(ours[a]) * len(theirs[a])
            require_at_most(most_arcs, held, "arcs in a product")
            for (p, x), (q, y) in product(sorted(ours[a].items()), sorted(theirs[a].items())):
                target = number.setdefault((p, q), len(pairs))
                if target == len(pairs):
                    pairs.append((p, q))
                arcs[alphabet[a]].append((source, target, x * y))
    h = from_entries(len(pairs), initial, arcs, final, len(outputs), field)
    return combined([f, g], h.initial, h.transitions, h.final)
