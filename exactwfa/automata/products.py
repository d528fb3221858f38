"""Products of functions: concatenation, star, Hadamard product and shuffle.

On vector-valued functions they act output by output, and a scalar function goes with each.
"""

from __future__ import annotations

from exactwfa.automata.linear import component, components, stack
from exactwfa.automata.representation import Representation, joint_alphabet
from exactwfa.errors import DivergenceError, InputError
from exactwfa.limits import MAX_ENTRIES, MAX_STATES, require_at_most
from exactwfa.linalg.matrix import Matrix, hstack, vstack
from exactwfa.linalg.rational_functions import RationalFunction
from exactwfa.linalg.weights import ONE


def _output_pairs(f: Representation, g: Representation) -> list[tuple[int, int]]:
    d, e = f.n_outputs, g.n_outputs
    if d != e and min(d, e) > 1:
        raise InputError(f"the functions differ in their number of outputs: {d} and {e}")
    return [(i % d, i % e) for i in range(max(d, e))]


def concat(f: Representation, g: Representation) -> Representation:
    """w -> the sum of f(u) g(v) over all uv = w."""
    if f.n_outputs > 1:
        return stack([concat(component(f, i), component(g, j)) for i, j in _output_pairs(f, g)])
    n, size = f.n_states, f.n_states + g.n_states
    transitions = {}
    for symbol in joint_alphabet([f, g]):
        across = f.final @ (g.initial @ g.matrix(symbol))
        blocks = [(0, 0, f.matrix(symbol)), (0, n, across), (n, n, g.matrix(symbol))]
        transitions[symbol] = Matrix.from_blocks((size, size), blocks)
    initial = Matrix.from_blocks((1, size), [(0, 0, f.initial)])
    final = vstack([f.final @ (g.initial @ g.final), g.final], g.n_outputs)
    return Representation(initial, transitions, final, f.is_vector or g.is_vector)


def star(f: Representation) -> Representation:
    """The sum of all concatenation powers of f. State 0 of the result is new."""
    if f.n_outputs > 1:
        return stack([star(g) for g in components(f)])
    constant = (f.initial @ f.final)[0, 0]
    if type(constant) is not RationalFunction and abs(constant) >= 1:
        raise DivergenceError(
            f"the star diverges: the value on the empty word is {constant}, "
            "and it must lie strictly between -1 and 1"
        )
    size = f.n_states + 1
    # The weight of finishing a factor and passing any number of empty ones.
    restart = vstack([Matrix.identity(1), f.final], 1).scaled(ONE / (1 - constant))
    transitions = {
        symbol: Matrix.from_blocks((size, size), [(1, 1, matrix)])
        + Matrix.from_blocks((size, size), [(0, 1, restart @ (f.initial @ matrix))])
        for symbol, matrix in f.transitions.items()
    }
    return Representation(Matrix((1, size), {0: {0: ONE}}), transitions, restart, f.is_vector)


def hadamard(f: Representation, g: Representation) -> Representation:
    """w -> f(w) g(w)."""
    initial, final = _paired_ends(f, g)
    transitions = {a: f.matrix(a).kron(g.matrix(a)) for a in joint_alphabet([f, g])}
    return Representation(initial, transitions, final, f.is_vector or g.is_vector)


def shuffle(f: Representation, g: Representation) -> Representation:
    """w -> the sum of f(u) g(v) over all ways to interleave u and v into w."""
    initial, final = _paired_ends(f, g)
    left, right = Matrix.identity(f.n_states), Matrix.identity(g.n_states)
    transitions = {
        a: f.matrix(a).kron(right) + left.kron(g.matrix(a)) for a in joint_alphabet([f, g])
    }
    return Representation(initial, transitions, final, f.is_vector or g.is_vector)


def _paired_ends(f: Representation, g: Representation) -> tuple[Matrix, Matrix]:
    size = f.n_states * g.n_states
    require_at_most(MAX_STATES, size, "states in a product")
    arcs = sum(f.matrix(a).count() * matrix.count() for a, matrix in g.transitions.items())
    require_at_most(MAX_ENTRIES, arcs, "arcs in a product")
    columns = [component(f, i).final.kron(component(g, j).final) for i, j in _output_pairs(f, g)]
    return f.initial.kron(g.initial), hstack(columns, size)
