"""Plain evaluators of a scan. Arrays have the axes (trials, time, channels...)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.chains.affine_trials import accumulated, backwards, delayed, shaken_weights
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Pooling, along_time
from exactwfa.testing.verdict.estimated import Evaluators

_CHUNK = 256  # Mamba-2's; the sums within shorter chunks are smaller, and so are their errors
_DIP = 65  # steps on each side of a place where two signals cross zero together


def _by_steps(decays: Array, inputs: Array) -> Array:
    states = inputs.copy()
    for t in range(1, inputs.shape[1]):
        states[:, t] = decays[:, t] * states[:, t - 1] + inputs[:, t]
    return states


def _by_tree(
    decays: Array,
    inputs: Array,
    join: Callable[[Array, Array], Array] = np.multiply,
    apply: Callable[[Array, Array], Array] = np.multiply,
) -> Array:
    """Join the steps in pairs, scan the pairs, and fill in the states between them."""
    length = inputs.shape[1]
    if length == 1:
        return inputs
    first = np.s_[:, : length - 1 : 2]
    second = np.s_[:, 1::2]
    between = np.s_[:, 2::2]
    pair_decays = join(decays[first], decays[second])
    pair_inputs = apply(decays[second], inputs[first]) + inputs[second]
    states = inputs.copy()
    states[second] = _by_tree(pair_decays, pair_inputs, join, apply)
    states[between] = apply(decays[between], states[:, 1:-1:2]) + inputs[between]
    return states


def _by_chunks(arithmetic: Arithmetic, logs: Array, inputs: Array) -> Array:
    """An input is weighted by the exponential of a difference of two cumulative sums.

    That is the sum of the differences between neighbours. So a tree over those has the same
    roundings of the cumulative sums, and needs no matrix for each chunk and channel.
    """
    differences = []
    for start in range(0, logs.shape[1], _CHUNK):
        sums = np.add.accumulate(logs[:, start : start + _CHUNK], axis=1)
        differences.append(sums - delayed(sums))
    decayed = partial(_decayed, arithmetic)
    return _by_tree(np.concatenate(differences, axis=1), inputs, np.add, decayed)


def _decayed(arithmetic: Arithmetic, logs: Array, signal: Array) -> Array:
    product: Array = arithmetic.operand(np.exp(logs)) * signal
    return product


def shared_axes(shape: tuple[int, ...], places: tuple[int, ...]) -> list[int]:
    """Those along which one entry of an array serves several places, when it is broadcast."""
    padded = (1,) * (len(places) - len(shape)) + shape
    return [axis for axis, size in enumerate(padded) if size < places[axis]]


class _Solver(NamedTuple):
    decays: Array  # in the form that `solve` and `apply` take
    solve: Callable[[Array, Array], Array]
    apply: Callable[[Array, Array], Array] = np.multiply


@dataclass(frozen=True)
class ScanTrials:
    """`b` and `cotangent` have one shape, to which `a` can be broadcast.

    `initial` can be broadcast to one step.
    """

    a: Array
    b: Array
    cotangent: Array
    initial: Array | None = None

    def of_states(self) -> Evaluators:
        return self._evaluators(self._states, {"states": along_time})

    def of_gradient(self) -> Evaluators:
        pooling: dict[str, Pooling] = {"gradient.b": along_time}
        if 0 not in shared_axes(self.a.shape, self.b.shape):
            pooling["gradient.a"] = _across_dips
        return self._evaluators(self._gradient, pooling)

    def _evaluators(
        self, results: Callable[[str, Arithmetic], dict[str, Array]], pooling: dict[str, Pooling]
    ) -> Evaluators:
        has_logs = self.a.dtype.kind != "c" and (self.a > 0).all()
        rare = ("chunks",) if has_logs else ()
        by_method = {method: partial(results, method) for method in ("steps", "tree", *rare)}
        return Evaluators(by_method, "steps", rare, pooling)

    def _padded_a(self) -> Array:
        return self.a.reshape((1,) * (self.b.ndim - self.a.ndim) + self.a.shape)

    def _solver(self, method: str, arithmetic: Arithmetic) -> _Solver:
        a = self._padded_a()
        if method == "steps":
            solver = _Solver(arithmetic.weights(a), _by_steps)
        elif method == "tree":
            solver = _Solver(shaken_weights(arithmetic, a), _by_tree)
        else:
            logs = arithmetic.signals(np.log(a), is_operand=False)
            solver = _Solver(logs, partial(_by_chunks, arithmetic), partial(_decayed, arithmetic))
        shape = arithmetic.trials, len(self.b), *a.shape[1:]
        return solver._replace(decays=np.broadcast_to(solver.decays, shape, subok=True))

    def _states(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        return {"states": self._solved(self._solver(method, arithmetic), arithmetic)}

    def _first(self, arithmetic: Arithmetic) -> Array | None:
        if self.initial is None:
            return None
        return arithmetic.signals(np.broadcast_to(self.initial, self.b.shape[1:]))

    def _solved(self, solver: _Solver, arithmetic: Arithmetic) -> Array:
        inputs = arithmetic.signals(self.b)
        first = self._first(arithmetic)
        if first is not None:
            inputs[:, 0] += solver.apply(solver.decays[:, 0], first)
        return solver.solve(solver.decays, inputs)

    def _gradient(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        """The adjoints obey the same recurrence, backwards and with the conjugate decays."""
        solver = self._solver(method, arithmetic)
        states = self._solved(solver, arithmetic)
        decays = np.conj(solver.decays)
        cotangent = arithmetic.signals(self.cotangent)
        adjoints = backwards(solver.solve(delayed(backwards(decays)), backwards(cotangent)))
        of_a = adjoints * np.conj(delayed(states, self._first(arithmetic)))
        for axis in reversed(shared_axes(self.a.shape, self.b.shape)):
            is_in_a_loop = axis == 0 and method == "steps"
            of_a = accumulated(of_a) if is_in_a_loop else of_a.sum(axis=axis + 1)
        parts = {"gradient.a": of_a.reshape(len(of_a), *self.a.shape), "gradient.b": adjoints}
        if self.initial is not None:
            of_initial = solver.apply(decays[:, 0], adjoints[:, 0])
            for axis in reversed(shared_axes(self.initial.shape, self.b.shape[1:])):
                of_initial = of_initial.sum(axis=axis + 1)
            parts["gradient.initial"] = of_initial.reshape(len(of_initial), *self.initial.shape)
        return parts


def _across_dips(errors: Doubles, sizes: Doubles) -> Doubles:
    """Our product of an adjoint and a state errs little where both are near zero.

    Differentiating a tree gives a sum of products of partial sums, whose errors have no such dips.
    """
    from scipy.ndimage import maximum_filter1d

    if not errors.ndim:
        return errors
    pooled = along_time(errors, sizes)
    before, after = (
        maximum_filter1d(pooled, _DIP, axis=0, mode="constant", origin=origin)
        for origin in (_DIP // 2, -(_DIP // 2))
    )
    # The largest of many estimates is too large, so only half of it counts.
    return np.where(errors, np.maximum(pooled, np.minimum(before, after) / 2), 0)
