"""Linear systems in state space."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.affine import (
    AFTER_STEP,
    BEFORE_STEP,
    Affine,
    driven_trellis,
    gradient_like,
    in_parts,
    named_part,
)
from exactwfa.testing.chains.arrays import (
    require_finite,
    require_shape,
    to_array,
    to_broadcastable,
)
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.plain import Polynomial, Sign, States, Total
from exactwfa.testing.chains.system_trials import SystemTrials
from exactwfa.testing.chains.trellis import Block, Trellis, summed_outer
from exactwfa.testing.verdict.estimated import Estimated
from exactwfa.testing.verdict.expected import Expected

_TIMES_I = np.array([[0.0, 1], [-1, 0]])  # for a row that holds a real and an imaginary part


class StateSpace(Affine):
    """The state after step t is x[t+1], y[t] and u[t+1]. A complex number is a pair of states."""

    def __init__(
        self,
        A: object,
        B: object,
        C: object,
        D: object,
        inputs: object,
        initial: object,
        cotangent: object,
    ) -> None:
        b = _to_numbers(B, "B", None, None)
        n, m = b.shape
        c = _to_numbers(C, "C", None, n)
        p = len(c)
        a, d = _to_numbers(A, "A", n, n), _to_numbers(D, "D", p, m)
        signal = to_array(inputs, "inputs")
        signal = _to_numbers(signal[:, None] if signal.ndim == 1 else signal, "inputs", None, m)
        self._given = {"A": a, "B": b, "C": c, "D": d, "inputs": signal}
        if initial is not None:
            self._given["initial"] = _to_numbers(initial, "initial", n)
        first = self._given.get("initial", np.zeros(n))
        shape = len(signal), p
        weights = np.broadcast_to(to_broadcastable(cotangent, "cotangent", shape), shape)

        arrays = a, b, c, d, signal, first, weights
        self._is_complex = any(x.dtype.kind == "c" for x in arrays)
        kind = complex if self._is_complex else float
        self._trials = SystemTrials(*(x.astype(kind) for x in arrays))
        self._of_signals = self._trials.of_signals()
        self._parts = 2 if self._is_complex else 1
        x_end, y_end, u_end = self._parts * np.cumsum([n, p, m])
        self._x, self._y, self._u = slice(x_end), slice(x_end, y_end), slice(y_end, u_end)
        self._trellis = self._unrolled(np.block([[a, b], [c, d]]).T, signal, first, weights)

    def _unrolled(
        self, move: NDArray[Any], signal: NDArray[Any], first: NDArray[Any], weights: NDArray[Any]
    ) -> Trellis:
        if self._is_complex:
            move = np.kron(move.real, np.eye(2)) + np.kron(move.imag, _TIMES_I)
        states = np.arange(self._u.stop)
        x, y, u = states[self._x], states[self._y], states[self._u]
        step = Block.of(Scaled.of(move))
        step = step._replace(rows=np.concatenate([x, u])[step.rows])  # y feeds nothing
        inputs = self._as_states(signal)
        following = np.vstack([inputs[1:], 0 * inputs[:1]])
        start = np.concatenate([self._as_states(first), np.zeros(len(y)), inputs[0]])
        cotangents = Block(y, y, Scaled.of(self._as_states(weights)[None]))
        return driven_trellis(
            step, Block(u, u, Scaled.of(following[None])), start[None], cotangents
        )

    def _as_states(self, numbers: NDArray[Any]) -> Doubles:
        return in_parts(numbers, self._is_complex).reshape(*numbers.shape[:-1], -1)

    def _as_numbers(self, positions: int | slice, states: slice, array: Doubles) -> Doubles:
        picked = array[0, positions, states]
        return picked.reshape(*picked.shape[:-1], -1, 2) if self._is_complex else picked

    def _signal(self, name: str, positions: slice, states: slice) -> Estimated:
        select = partial(self._as_numbers, positions, states)
        proven = States(name, self._trellis, select, is_complex=self._is_complex)
        return Estimated(proven, self._of_signals)

    @cached_property
    def _first_to_final(self) -> Estimated:
        return self._signal("states", slice(None, -1), self._x)

    @cached_property
    def states(self) -> Expected:
        return named_part(self._first_to_final, "states", slice(None, -1))

    @cached_property
    def final_state(self) -> Expected:
        return named_part(self._first_to_final, "final_state", -1)

    @cached_property
    def output(self) -> Expected:
        return Expected(self._signal("output", AFTER_STEP, self._y))

    @cached_property
    def gradient(self) -> Gradient:
        x, y, u = self._x, self._y, self._u
        terms = self._parts * len(self._given["inputs"])
        recipes = {
            "A": (Total, partial(self._of_matrix, x, x), terms),
            "B": (Total, partial(self._of_matrix, x, u), terms),
            "C": (Total, partial(self._of_matrix, y, x), terms),
            "D": (Total, partial(self._of_matrix, y, u), terms),
            "inputs": (Polynomial, partial(self._adjoints, BEFORE_STEP, u), 1),
            "initial": (Polynomial, partial(self._adjoints, 0, x), 1),
        }
        evaluators = self._trials.of_gradient()
        parts = {}
        for name, array in self._given.items():
            kind, formula, count = recipes[name]
            title = f"gradient.{name}"
            proven = kind(title, self._trellis, formula, count, is_complex=self._is_complex)
            parts[name] = gradient_like(array, Estimated(proven, evaluators))
        return Gradient(parts)

    def _adjoints(
        self, positions: int | slice, states: slice, forward: Scaled, backward: Scaled, sign: Sign
    ) -> Scaled:
        return backward.rearranged(partial(self._as_numbers, positions, states))

    def _of_matrix(
        self, target: slice, source: slice, forward: Scaled, backward: Scaled, sign: Sign
    ) -> Scaled:
        """The adjoints of the target times the conjugates of the source."""
        sums = summed_outer(backward[0, AFTER_STEP, target], forward[0, BEFORE_STEP, source])
        if not self._is_complex:
            return sums
        rows, columns = sums.mantissa.shape
        pairs = sums.reshape(rows // 2, 2, columns // 2, 2).rearranged(lambda x: x.swapaxes(1, 2))
        return pairs[..., 0] + pairs[..., ::-1, 1] * sign(Scaled.of(np.array([1.0, -1])))


def _to_numbers(value: object, name: str, *shape: int | None) -> NDArray[Any]:
    """Finite, and real or complex."""
    array = to_array(value, name)
    require_shape(array.shape, name, shape)
    return require_finite(array, name)
