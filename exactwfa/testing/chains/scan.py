"""The recurrence h[t] = a[t] * h[t-1] + b[t], with one sequence for each channel."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.affine import (
    AFTER_STEP,
    BEFORE_STEP,
    Affine,
    affine_trellis,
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
from exactwfa.testing.chains.plain import Formula, Polynomial, Sign, States, Total
from exactwfa.testing.chains.scan_trials import ScanTrials, shared_axes
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.verdict.estimated import Estimated, Evaluators
from exactwfa.testing.verdict.expected import Expected


class Scan(Affine):
    """A complex number is a pair of states, and its product is a rotation."""

    def __init__(self, a: object, b: object, initial: object, cotangent: object) -> None:
        self._b = require_finite(to_array(b, "b"), "b")
        shape = self._b.shape
        require_shape(shape, "b", (None,) * max(len(shape), 1))
        self._a = to_broadcastable(a, "a", shape)
        arrays = self._a, self._b, to_broadcastable(cotangent, "cotangent", shape)
        self._has_initial = initial is not None
        self._initial = to_broadcastable(0 if initial is None else initial, "initial", shape[1:])
        self._is_complex = any(x.dtype.kind == "c" for x in (*arrays, self._initial))
        self._size = 2 if self._is_complex else 1
        self._axis_of_parts = (2,) if self._is_complex else ()
        states_held = self._b.size * (self._size + 2)
        require_at_most(
            MAX_CHAIN_STATES, states_held, "states along a chain (check fewer channels)"
        )

        kind = complex if self._is_complex else float
        signals = (np.broadcast_to(x, shape).astype(kind) for x in arrays[1:])
        given = self._initial.astype(kind) if self._has_initial else None
        inputs, weights = signals
        self._trials = ScanTrials(self._a.astype(kind), inputs, weights, given)

        decays, inputs, weights = (
            np.broadcast_to(x, shape).reshape(shape[0], -1).T for x in arrays
        )
        self._trellis = affine_trellis(
            self._rotations(decays),
            self._vectors(inputs),
            in_parts(np.broadcast_to(self._initial, shape[1:]).ravel(), self._is_complex),
            self._vectors(weights),
            self._size,
            is_diagonal=not self._is_complex,
        )

    def _vectors(self, numbers: NDArray[Any]) -> Block:
        states = np.arange(self._size)
        return Block(states, states, Scaled.of(in_parts(numbers, self._is_complex)))

    def _rotations(self, a: NDArray[Any]) -> Block:
        if not self._is_complex:
            return self._vectors(a)
        weights = Scaled.of(np.stack([a.real, a.imag, -a.imag, a.real], axis=-1))
        return Block(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), weights)

    @cached_property
    def output(self) -> Expected:
        states = States("states", self._trellis, self._after_each_step, is_complex=self._is_complex)
        states.has_steps = True
        return Expected(Estimated(states, self._trials.of_states()))

    @cached_property
    def final_state(self) -> Expected:
        return named_part(self.output.reference, "final_state", -1)

    @cached_property
    def gradient(self) -> Gradient:
        evaluators = self._trials.of_gradient()
        parts = {
            "a": self._part("a", self._a, self._of_a, evaluators),
            "b": self._part("b", self._b, self._of_b, evaluators),
        }
        if self._has_initial:
            parts["initial"] = self._part("initial", self._initial, self._of_initial, evaluators)
        return Gradient(parts)

    def _part(
        self, name: str, array: NDArray[Any], formula: Formula, evaluators: Evaluators
    ) -> Expected:
        served = self._b[0] if name == "initial" else self._b
        places = served.size // array.size  # that share each entry
        kind = Total if places > 1 else Polynomial
        terms = self._size * places
        proven = kind(
            f"gradient.{name}", self._trellis, formula, terms, is_complex=self._is_complex
        )
        estimated = Estimated(proven, evaluators)
        if name == "a":  # code in chunks differentiates by log(a), which errs in another way
            estimated.rare_methods = ()
        return gradient_like(array, estimated)

    def _in_time_order(self, array: Doubles) -> Doubles:
        return array.swapaxes(0, 1).reshape(*self._b.shape, *self._axis_of_parts)

    def _after_each_step(self, array: Doubles) -> Doubles:
        return self._in_time_order(array[:, AFTER_STEP, : self._size])

    def _of_b(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return backward.rearranged(self._after_each_step)

    def _of_initial(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        adjoints = backward[:, 0, : self._size].reshape(*self._b.shape[1:], *self._axis_of_parts)
        return self._summed_to(self._initial.shape, adjoints)

    def _of_a(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        """The adjoint times the conjugate of the state before."""
        h, adjoints = forward[:, BEFORE_STEP, : self._size], backward[:, AFTER_STEP, : self._size]
        product = adjoints * h[..., :1]
        if self._is_complex:
            product += adjoints[..., ::-1] * h[..., 1:] * sign(Scaled.of(np.array([1.0, -1])))
        return self._summed_to(self._a.shape, product.rearranged(self._in_time_order))

    def _summed_to(self, shape: tuple[int, ...], terms: Scaled) -> Scaled:
        """Over the places that share an entry of an array of this shape."""
        places = terms.mantissa.shape[:-1] if self._is_complex else terms.mantissa.shape
        for axis in reversed(shared_axes(shape, places)):
            terms = terms.sum(axis)
        return terms.reshape(*shape, *self._axis_of_parts)
