"""Affine recurrences as chains: scans, filters and linear systems.

The state gets two more entries. One is the constant 1, through which the inputs enter. The other
adds up the outputs, each times its cotangent, so that the backward vectors give the gradient.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactwfa.limits import MAX_CHAIN_STATES, MAX_ENTRIES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.trellis import Block, Sign, Trellis, to_factors
from exactwfa.testing.verdict.expected import Expected


class Recurrence(NamedTuple):
    states: Expected
    output: Expected
    gradient: dict[str, Expected]


def _trellis(
    moves: Block, inputs: Block, first: Doubles, cotangents: Block, size: int, is_diagonal: bool
) -> Trellis:
    """z[0] = first and z[t] = z[t-1] moves[t] + inputs[t], for t from 1 to L, on each path.

    The weights of the blocks have the shape (paths, L, entries). The value is the sum over t of
    z[t] . cotangents[t]. Position t of the trellis holds z[t].
    """
    paths, length, _ = moves.weights.mantissa.shape
    one, total, states = size, size + 1, np.arange(size)
    delayed = Scaled.zeros(paths, length, len(cotangents.rows))
    delayed[:, 1:] = cotangents.weights[:, :-1]
    kept = np.array([one, total])
    pieces = [
        moves,
        inputs._replace(rows=np.full_like(inputs.columns, one)),
        Block(cotangents.rows, np.full_like(cotangents.rows, total), delayed),
        Block(kept, kept, Scaled.of(np.ones((paths, length, 2))), True),
    ]
    middle = Block(
        np.concatenate([x.rows for x in pieces]),
        np.concatenate([x.columns for x in pieces]),
        _side_by_side([x.weights for x in pieces]).reshape(paths * length, -1),
        np.concatenate([np.broadcast_to(x.is_copy, x.rows.shape) for x in pieces]),
    )
    ones = Scaled.of(np.ones((paths, 1)))
    columns, rows = np.append(states, one), np.append(cotangents.rows, total)
    start = Block(0 * columns, columns, _side_by_side([Scaled.of(first), ones]), columns == one)
    end = Block(rows, 0 * rows, _side_by_side([cotangents.weights[:, -1], ones]), rows == total)
    starts, middles, ends = np.split(np.arange(paths * (length + 2)), [paths, -paths])
    steps = np.column_stack([starts, middles.reshape(paths, length), ends])
    factors = to_factors([start, middle, end], size + 2, parts=1)
    return Trellis(factors, steps, has_inputs=True, is_diagonal=is_diagonal)


def _side_by_side(parts: list[Scaled]) -> Scaled:
    mantissas, exponents = [x.mantissa for x in parts], [x.exponent for x in parts]
    return Scaled(np.concatenate(mantissas, axis=-1), np.concatenate(exponents, axis=-1))


def scan(a: NDArray[Any], b: NDArray[Any], cotangent: NDArray[Any]) -> Recurrence:
    """A complex number is a pair of states, and its product is a rotation."""
    given = {"a": a, "b": b}
    is_complex = any(x.dtype.kind == "c" for x in (a, b, cotangent))
    shape, size, parts_axis = b.shape, 2 if is_complex else 1, [2] if is_complex else []
    states_held = b.size * (size + 2)
    require_at_most(MAX_CHAIN_STATES, states_held, "states along a chain (check fewer channels)")
    a, b, cotangent = (np.broadcast_to(x, shape).reshape(len(b), -1).T for x in (a, b, cotangent))

    def block(rows: list[int], columns: list[int], *weights: Doubles) -> Block:
        count = len(rows) if is_complex else 1
        stacked = Scaled.of(np.stack(weights[:count], axis=-1))
        return Block(np.array(rows[:count]), np.array(columns[:count]), stacked)

    moves = block([0, 0, 1, 1], [0, 1, 0, 1], a.real, a.imag, -a.imag, a.real)
    inputs, weights = (block([0, 1], [0, 1], x.real, x.imag) for x in (b, cotangent))
    trellis = _trellis(moves, inputs, np.zeros((len(a), size)), weights, size, not is_complex)

    def in_time_order(array: Doubles) -> Doubles:
        return array.swapaxes(0, 1).reshape(*shape, *parts_axis)

    def of_b(forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return backward[:, 1:-1, :size].rearranged(in_time_order)

    def of_a(forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        """The adjoint times the conjugate of the state before."""
        h, adjoints = forward[:, :-2, :size], backward[:, 1:-1, :size]
        product = adjoints * h[..., :1]
        if is_complex:
            product += adjoints[..., ::-1] * h[..., 1:] * sign(Scaled.of(np.array([1.0, -1])))
        product = product.rearranged(in_time_order)
        padded = (1,) * (len(shape) - given["a"].ndim) + given["a"].shape
        for axis in reversed([k for k, length in enumerate(padded) if length == 1]):
            product = product.sum(axis)  # over the places that share an entry of a
        return product.reshape(*given["a"].shape, *parts_axis)

    states = trellis.states(lambda x: in_time_order(x[:, 1:-1, :size]), is_complex=is_complex)
    gradient = {}
    for name, formula in (("a", of_a), ("b", of_b)):
        terms = size * b.size // given[name].size
        part = trellis.polynomial(f"gradient.{name}", formula, terms, is_complex)
        gradient[name] = part if given[name].dtype.kind == "c" else part.real
    return Recurrence(states, states, gradient)


def _driven(
    step: Block, size: int, inputs: Doubles, outputs: Indices, cotangent: Doubles
) -> Trellis:
    """The state ends in the next input, and the rest of it is the state before times `step`."""
    length, n_inputs = inputs.shape
    require_at_most(MAX_CHAIN_STATES, length * size, "states along a chain")
    require_at_most(MAX_ENTRIES, length * len(step.rows), "weights along a chain")
    repeated = step.weights.rearranged(lambda x: np.broadcast_to(x, (1, length, len(step.rows))))
    slots = np.arange(size - n_inputs, size)
    following = np.vstack([inputs[1:], 0 * inputs[:1]])
    return _trellis(
        step._replace(weights=repeated),
        Block(slots, slots, Scaled.of(following[None])),
        np.append(np.zeros(size - n_inputs), inputs[0])[None],
        Block(outputs, outputs, Scaled.of(cotangent[None])),
        size,
        is_diagonal=False,
    )


def summed_outer(left: Scaled, right: Scaled) -> Scaled:
    """The sum over t of the outer product of left[t] and right[t]."""
    total = Scaled.zeros(left.mantissa.shape[1], right.mantissa.shape[1])
    for t in range(0, len(left.mantissa), step := 200_000 // total.mantissa.size + 1):
        total += (left[t : t + step, :, None] * right[t : t + step, None, :]).sum(axis=0)
    return total


def linear_system(
    a: Doubles, b: Doubles, c: Doubles, d: Doubles, inputs: Doubles, cotangent: Doubles
) -> Recurrence:
    """The state after step t is x[t+1], y[t] and u[t+1]."""
    (n, m), p, length = b.shape, len(c), len(inputs)
    x, y, u = slice(n), slice(n, n + p), slice(n + p, n + p + m)
    step = Block.of(Scaled.of(np.block([[a, b], [c, d]]).T))
    step = step._replace(rows=np.where(step.rows < n, step.rows, step.rows + p))  # y feeds nothing
    trellis = _driven(step, n + p + m, inputs, np.arange(n, n + p), cotangent)

    def of_matrix(name: str, target: slice, source: slice) -> Expected:
        def formula(forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
            return summed_outer(backward[0, 1:-1, target], forward[0, :-2, source])

        return trellis.polynomial(f"gradient.{name}", formula, length)

    places = {"A": (x, x), "B": (x, u), "C": (y, x), "D": (y, u)}
    gradient = {name: of_matrix(name, *place) for name, place in places.items()}
    gradient["inputs"] = trellis.polynomial("gradient.inputs", lambda v, b, _: b[0, :-2, u], 1)
    states = trellis.states(lambda array: array[0, :-2, x], allows_trees=True)
    output = trellis.states(lambda array: array[0, 1:-1, y], "output", allows_trees=True)
    return Recurrence(states, output, gradient)


def digital_filter(b: Doubles, a: Doubles, signal: Doubles, cotangent: Doubles) -> Recurrence:
    """In direct form I: the state after step t is y[t], y[t-1], ..., then ..., x[t], x[t+1].

    Both that form and the transposed form II round each term of the difference equation.
    """
    n, size, length = len(a), len(a) + len(b), len(signal)
    outputs, inputs = np.arange(n), np.arange(n, size)
    taps = np.concatenate([outputs[:-1], inputs])
    coefficients = np.concatenate([-a[1:], b[::-1]]) / a[0]
    delayed_from = np.concatenate([outputs[:-1], inputs[1:]])
    delayed_to = np.concatenate([outputs[1:], inputs[:-1]])
    step = Block(
        rows=np.concatenate([taps, delayed_from]),
        columns=np.concatenate([np.zeros_like(taps), delayed_to]),
        weights=Scaled.of(np.concatenate([coefficients, np.ones(len(delayed_to))])),
        is_copy=np.arange(len(taps) + len(delayed_to)) >= len(taps),
    )
    trellis = _driven(step, size, signal[:, None], outputs[:1], cotangent[:, None])
    scale = Scaled.of(1 / a[:1])

    def of_b(forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return summed_outer(backward[0, 1:-1, :1], forward[0, :-2, n:size])[0, ::-1] * sign(scale)

    def of_a(forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return summed_outer(backward[0, 1:-1, :1], forward[0, 1:-1, :n])[0] * sign(scale * -1.0)

    gradient = {
        "b": trellis.polynomial("gradient.b", of_b, length),
        "a": trellis.polynomial("gradient.a", of_a, length),
        "x": trellis.polynomial("gradient.x", lambda v, b, _: b[0, :-2, size - 1], 1),
    }
    output = trellis.states(lambda array: array[0, 1:-1, 0], name="output")
    return Recurrence(output, output, gradient)
