"""The concatenation of functions, and the star."""

from __future__ import annotations

from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import DivergenceError
from exactwfa.kernels.algebra.linear import components, output_pairs, stack
from exactwfa.kernels.representation import (
    Representation,
    combined,
    joint_alphabet,
    require_one_input,
)
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import from_blocks, vstack
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix

_COPIED_SHARE = 3 / 4  # of all other arcs, up to which copies of arcs beat a new state


def concat(f: Representation, g: Representation) -> Representation:
    """w -> the sum of f(u) g(v) over all uv = w."""
    for factor in f, g:
        require_one_input(factor, "a concatenation")
    if f.n_outputs > 1:
        lefts = components(f)
        rights = components(g)
        return stack([concat(lefts[i], rights[j]) for i, j in output_pairs(f, g)])
    f = _with_few_final_states(f, g)
    n = f.n_states
    size = n + g.n_states
    transitions = {}
    for symbol in joint_alphabet([f, g]):
        across = f.final @ (g.initial @ g.matrix(symbol))
        blocks = [(0, 0, f.matrix(symbol)), (0, n, across), (n, n, g.matrix(symbol))]
        transitions[symbol] = from_blocks((size, size), blocks)
    initial = from_blocks((1, size), [(0, 0, f.initial)])
    final = vstack([f.final @ (g.initial @ g.final), g.final], g.n_outputs)
    return combined([f, g], initial, transitions, final)


def star(f: Representation) -> Representation:
    """The sum of all concatenation powers of f. State 0 of the result is new."""
    require_one_input(f, "a star")
    if f.n_outputs > 1:
        return stack([star(g) for g in components(f)])
    loop = f.initial @ f.final
    constant = loop[0, 0]
    if constant and not loop.field.has_parameters:
        _require_convergence(constant, loop.field)
    field = f.field
    f = _with_few_final_states(f, f)
    size = f.n_states + 1
    # The weight of finishing a factor and passing any number of empty ones.
    ends = vstack([Matrix.identity(1, field), f.final], 1)
    restart = ends.scaled(field.one / (field.one - constant))
    transitions = {
        symbol: from_blocks((size, size), [(1, 1, matrix)])
        + from_blocks((size, size), [(0, 1, restart @ (f.initial @ matrix))])
        for symbol, matrix in f.transitions.items()
    }
    initial = Matrix((1, size), {0: {0: field.one}}, field)
    starred = combined([f], initial, transitions, restart)
    return starred.with_conditions([loop] if loop.field.has_parameters else [])


def _require_convergence(constant: Scalar, field: Field) -> None:
    """A star sums the powers of the value on the empty word, which takes a limit."""
    field.require_rational("the star of a function that is not 0 on the empty word")
    if abs(constant) >= 1:
        raise DivergenceError(
            f"the star diverges: the value on the empty word is {constant}, "
            "and it must lie strictly between -1 and 1"
        )


def _with_few_final_states(f: Representation, g: Representation) -> Representation:
    """Going on to g gives each final state of f a copy of each first arc of g. Where those would
    about outnumber all other arcs, all paths of f are first led to one new final state."""
    first_arcs = sum((g.initial @ matrix).nnz for matrix in g.matrices)
    copies = f.final.nnz * first_arcs
    if copies <= thresholds.FEW_COPIES or copies <= _COPIED_SHARE * (f.n_arcs + g.n_arcs):
        return f
    n = f.n_states

    def led_on(part: Matrix, height: int) -> Matrix:
        return from_blocks((height, n + 1), [(0, 0, part), (0, n, part @ f.final)])

    matrices = (led_on(matrix, n + 1) for matrix in f.matrices)
    field = f.final.field
    final = Matrix((n + 1, 1), {n: {0: field.one}}, field)
    return f.with_parts([led_on(f.initial, 1), *matrices, final])
