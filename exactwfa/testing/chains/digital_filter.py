"""Digital filters in series, given by the coefficients of their difference equations."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property, partial

import numpy as np

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.affine import Affine, driven_trellis, named_part
from exactwfa.testing.chains.arrays import to_array, to_floats, to_real_cotangent
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.filter_trials import FilterTrials
from exactwfa.testing.chains.plain import Polynomial, Sign, States, Total
from exactwfa.testing.chains.trellis import Block, Trellis, require_room, summed_outer
from exactwfa.testing.verdict.estimated import Estimated
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import Reference

_SECTION_TAPS = 3  # in the numerator of a second-order section, and in its denominator
_ONE = -2  # the state of an affine trellis that holds the constant 1


class _Cascade(Affine, ABC):
    """Stage k turns signal k into signal k + 1. Signal 0 is x, and each channel is a path.

    The state is that of direct form I: the latest values of each signal, the newest first. Each
    signal is one step behind the one before, so position t + k holds signal k at time t. The delay
    zi[t] of the transposed form II is one more term of the output at time t. Both forms round each
    term of the difference equation.
    """

    _given_stages: int | slice  # picks what the user sees from an array with a row for each stage

    def __init__(self, b: Doubles, a: Doubles, x: object, zi: object, cotangent: object) -> None:
        self._b, self._a = b, a
        signal = to_array(x, "x")
        self._x = to_floats(signal, "x", *(None,) * max(signal.ndim, 1))
        self._stages = len(b)
        self._taps = len(b[0])
        self._order = max(self._taps, a.shape[1]) - 1
        held = [self._taps, *[self._order + 1] * (self._stages - 1), a.shape[1]]
        self._newest = np.cumsum([0, *held])  # the first state of each signal, and then the size
        require_room(self._x[0].size * self._steps, self._newest[-1])

        self._zi = np.zeros((self._stages, self._order, *self._x.shape[1:]))
        self._has_zi = zi is not None
        if self._has_zi:
            self._zi[self._given_stages] = to_floats(zi, "zi", *self._zi[self._given_stages].shape)
        weights = to_real_cotangent(cotangent, self._x.shape)
        self._trials = FilterTrials(b, a, self._x, self._zi, weights)
        self._of_output = self._trials.of_output()
        self._trellis = self._unrolled(weights)

    @property
    def _steps(self) -> int:
        return len(self._x) + self._stages - 1

    def _by_channel(self, signal: Doubles) -> Doubles:
        return signal.reshape(len(signal), self._x[0].size).T

    def _unrolled(self, cotangent: Doubles) -> Trellis:
        x = self._by_channel(self._x)
        channels, length = x.shape
        first = np.zeros((channels, self._newest[-1]))
        first[:, 0] = x[:, 0]
        inputs = np.zeros((channels, self._steps, self._stages + 1))
        inputs[:, : length - 1, 0] = x[:, 1:]
        for stage, delays in enumerate(self._zi[:, :length]):
            inputs[:, stage : stage + len(delays), stage + 1] = self._by_channel(delays)
        weights = np.zeros((channels, self._steps, 1))
        weights[:, -length:, 0] = self._by_channel(cotangent)
        entered, output = self._newest[:-1], self._newest[-2:-1]
        return driven_trellis(
            self._step(),
            Block(entered, entered, Scaled.of(inputs)),
            first,
            Block(output, output, Scaled.of(weights)),
        )

    def _step(self) -> Block:
        outputs = self._newest[1:-1, None]
        inputs = self._newest[:-2, None] + np.arange(self._taps)
        taps = np.hstack([inputs, outputs + np.arange(self._a.shape[1] - 1)])
        coefficients = np.hstack([self._b, -self._a[:, 1:]]) / self._a[:, :1]
        older = np.setdiff1d(np.arange(self._newest[-1]), self._newest)
        return Block(
            rows=np.append(taps, older - 1),
            columns=np.append(np.broadcast_to(outputs, taps.shape), older),
            weights=Scaled.of(np.append(coefficients, np.ones(len(older)))),
            is_copy=np.arange(taps.size + len(older)) >= taps.size,
        )

    def _signal(self, k: int, vectors: Doubles) -> Doubles:
        """Signal k or its adjoint, in the shape of x."""
        return vectors[:, k : k + len(self._x), self._newest[k]].T.reshape(self._x.shape)

    def _history(self, k: int, count: int, vectors: Scaled) -> Scaled:
        """Entry (channel, t, lag) is signal k at time t - lag."""
        newest = self._newest[k]
        return vectors[:, k : k + len(self._x), newest : newest + count]

    @cached_property
    def output(self) -> Expected:
        output = States("output", self._trellis, partial(self._signal, self._stages))
        output.has_steps = True
        return Expected(Estimated(output, self._of_output))

    @cached_property
    def final_state(self) -> Expected:
        terms = self._taps + self._a.shape[1]
        delays = Polynomial("final_state", self._trellis, self._final_delays, terms)
        return named_part(Estimated(delays, self._of_output), "final_state", self._given_stages)

    def _final_delays(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        """Delay j holds the terms that are already known of the output at time L + j."""
        unused = np.zeros_like(self._zi)
        waiting = self._zi[:, len(self._x) :]
        unused[:, : waiting.shape[1]] = waiting
        delays = sign(Scaled.of(unused)).reshape(self._stages, self._order, self._x[0].size)
        delays = delays * forward[:, 0, _ONE]
        for stage, (b, a) in enumerate(zip(self._b, self._a, strict=True)):
            for k, coefficients in (stage, b[1:]), (stage + 1, -a[1:]):
                count = len(coefficients)
                weights = sign(Scaled.of(coefficients / a[0]))
                latest = self._history(k, count, forward)[:, -1]
                for lag in range(count):
                    delays[stage, : count - lag] += weights[lag:, None] * latest[:, lag]
        return delays.reshape(*self._zi.shape)

    @cached_property
    def gradient(self) -> Gradient:
        evaluators = self._trials.of_gradient()
        terms = self._x.size
        if self._zi.any():  # for the sum that gives the part of a[0]
            terms += self._taps + self._a.shape[1] + 3
        sums = Total("gradient.coefficients", self._trellis, self._of_coefficients, terms)
        parts = self._named_coefficients(Estimated(sums, evaluators))
        of_x = Polynomial("gradient.x", self._trellis, self._of_x, 1)
        parts["x"] = Expected(Estimated(of_x, evaluators))
        if self._has_zi:
            of_zi = Estimated(Polynomial("gradient.zi", self._trellis, self._of_zi, 1), evaluators)
            parts["zi"] = named_part(of_zi, "gradient.zi", self._given_stages)
        return Gradient(parts)

    @abstractmethod
    def _named_coefficients(self, gradient: Reference) -> dict[str, Expected]:
        """The parts of a gradient that has a row for each stage, with b and then a."""

    def _of_coefficients(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        taps = self._taps
        rows = Scaled.zeros(self._stages, taps + self._a.shape[1])
        for stage, (b, a) in enumerate(zip(self._b, self._a, strict=True)):
            adjoints = self._history(stage + 1, 1, backward).reshape(-1, 1)
            inputs = self._history(stage, taps, forward).reshape(-1, taps)
            outputs = self._history(stage + 1, len(a), forward).reshape(-1, len(a))
            rows[stage, :taps] = summed_outer(adjoints, inputs)[0] * sign(Scaled.of(1 / a[:1]))
            rows[stage, taps:] = summed_outer(adjoints, outputs)[0] * sign(Scaled.of(-1 / a[:1]))
            if self._zi.any():
                # a[0] does not divide the delays. Scaling b and a together still changes nothing.
                others = np.concatenate([b, [0], a[1:]])
                rows[stage, taps] = (rows[stage] * sign(Scaled.of(-others / a[0]))).sum()
        return rows

    def _of_x(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return backward.rearranged(partial(self._signal, 0))

    def _of_zi(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        parts = Scaled.zeros(*self._zi.shape)
        used = min(self._order, len(self._x))
        for stage in range(self._stages):
            parts[stage, :used] = backward.rearranged(partial(self._signal, stage + 1))[:used]
        return parts


class DigitalFilter(_Cascade):
    _given_stages = 0

    def __init__(self, b: object, a: object, x: object, zi: object, cotangent: object) -> None:
        numerator = to_floats(np.atleast_1d(to_array(b, "b")), "b", None)
        denominator = to_floats(np.atleast_1d(to_array(a, "a")), "a", None)
        if not denominator[0]:
            raise InputError("a[0] cannot be zero")
        super().__init__(numerator[None], denominator[None], x, zi, cotangent)

    def _named_coefficients(self, gradient: Reference) -> dict[str, Expected]:
        return {
            "b": named_part(gradient, "gradient.b", 0, slice(self._taps)),
            "a": named_part(gradient, "gradient.a", 0, slice(self._taps, None)),
        }


class Sections(_Cascade):
    _given_stages = slice(None)

    def __init__(self, sos: object, x: object, zi: object, cotangent: object) -> None:
        rows = to_floats(np.atleast_2d(to_array(sos, "sos")), "sos", None, 2 * _SECTION_TAPS)
        b, a = np.hsplit(rows, 2)
        if not a[:, 0].all():
            raise InputError("sos[:, 3] holds the a[0] of each section, which cannot be zero")
        super().__init__(b, a, x, zi, cotangent)

    def _named_coefficients(self, gradient: Reference) -> dict[str, Expected]:
        return {"sos": named_part(gradient, "gradient.sos", ...)}
