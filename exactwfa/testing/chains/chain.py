"""A product of one matrix for each position, and the sequence models that are such products."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError, to_count
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains import recurrences
from exactwfa.testing.chains.arrays import (
    require_finite,
    require_shape,
    to_array,
    to_floats,
    to_labels,
)
from exactwfa.testing.chains.models import (
    References,
    Shift,
    Tagger,
    general,
    named,
    with_sharp_posteriors,
)
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.verdict.expected import Expected
from exactwfa.types import ArrayLike, ValueLike


class _AbsentReferenceError(InputError, AttributeError):
    """So that `hasattr` works."""


class Chain:
    """The product initial @ factors[0] @ ... @ factors[L-1] @ final, as a reference for code.

    Each attribute goes to `assert_close` with a proven allowed error of its own. Arrays and tensors
    of any library are taken at their binary values.

    Parameters
    ----------
    initial, final : array_like
        Vectors.
    factors : sequence of matrices
        They may be rectangular, or SciPy sparse matrices.
    log : bool
        All weights are natural logarithms. They may be -inf, as the absent entries of a sparse
        matrix are.

    Raises
    ------
    InputError
        If the shapes do not fit, or a weight is not a number.

    Examples
    --------
    >>> from exactwfa.testing import Chain, assert_close
    >>> factors = np.random.default_rng(0).normal(size=(50, 3, 3))
    >>> result = np.linalg.multi_dot([np.ones(3), *factors, np.ones(3)])
    >>> assert_close(result, Chain(np.ones(3), factors, np.ones(3)).value).passed
    True
    """

    _references: dict[str, References]

    def __init__(
        self, initial: ArrayLike, factors: Iterable[ArrayLike], final: ArrayLike, log: bool = False
    ) -> None:
        self._references = general(initial, factors, final, log)

    @classmethod
    def _of(cls, references: dict[str, References]) -> Chain:
        chain = object.__new__(cls)
        chain._references = references
        return chain

    def _reference(self, name: str) -> References:
        if name not in self._references:
            known = ", ".join(self._references)
            raise _AbsentReferenceError(f"this chain has no {name}; it has {known}")
        return self._references[name]

    @property
    def value(self) -> Expected:
        """The product: a likelihood or a partition function. For a recurrence, its last output.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> float(chain.value)
        4.0
        """
        return self._one("value")

    @property
    def log_value(self) -> Expected:
        """The natural logarithm of the value.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> round(float(chain.log_value), 6)
        1.386294
        """
        return self._one("log_value")

    @property
    def states(self) -> References:
        """The forward vector after each position: (L, n), or a tuple if their sizes differ.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.states).tolist()
        [[1.0, 3.0]]
        """
        return self._reference("states")

    @property
    def log_states(self) -> References:
        """The natural logarithms of the states.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.log_states).round(6).tolist()
        [[0.0, 1.098612]]
        """
        return self._reference("log_states")

    @property
    def marginals(self) -> References:
        """The posterior probability of each state after each position, or of each class for CTC.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.marginals).tolist()
        [[0.25, 0.75]]
        """
        return self._reference("marginals")

    @property
    def output(self) -> Expected:
        """The output of a scan, a filter or a linear system at each position.

        Examples
        --------
        >>> np.asarray(Chain.scan(0.5, [1, 1, 1]).output).tolist()
        [1.0, 1.5, 1.75]
        """
        return self._one("output")

    @property
    def gradient(self) -> References:
        """A named tuple with one part for each array that built the chain, in their order.

        It is the gradient of `log_value` for an HMM, a CRF, CTC and log weights; of `value` for
        plain weights; and of the sum of `cotangent * output` for a recurrence.

        Examples
        --------
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.gradient.final).tolist()
        [1.0, 3.0]
        """
        return self._reference("gradient")

    def _one(self, name: str) -> Expected:
        reference = self._reference(name)
        assert isinstance(reference, Expected)
        return reference

    @classmethod
    def hmm(
        cls,
        start: ArrayLike,
        transition: ArrayLike,
        emission: ArrayLike | None = None,
        observations: ArrayLike | None = None,
        *,
        log_emissions: ArrayLike | None = None,
    ) -> Chain:
        """The likelihood of a sequence under a hidden Markov model.

        Parameters
        ----------
        start : (n,) probabilities
        transition : (n, n) probabilities, from row to column
        emission : (n, k) probabilities
        observations : (L,) whole numbers below k
        log_emissions : (L, n) logarithms, optional
            The score of each state at each position, in place of `emission` and `observations`.

        Returns
        -------
        Chain

        Examples
        --------
        >>> chain = Chain.hmm([1, 0], [[0.5, 0.5], [0, 1]], [[0.75, 0.25], [0, 1]], [0, 1])
        >>> round(float(chain.value), 6), np.asarray(chain.marginals).round(6).tolist()
        (0.46875, [[1.0, 0.0], [0.2, 0.8]])
        """
        first = _probabilities(start, "start", None)
        n = len(first.mantissa)
        moves = Block.of(_probabilities(transition, "transition", n, n))

        def references(tagger: Tagger, **of_scores: Expected) -> dict[str, References]:
            gradient = {"start": tagger.by_start(), "transition": tagger.by_moves()} | of_scores
            return tagger.references() | {"gradient": named(gradient)}

        if log_emissions is not None and emission is None and observations is None:
            scores = to_floats(log_emissions, "log_emissions", None, n, log=True)

            def build(shift: Shift) -> dict[str, References]:
                tagger = Tagger(first, moves, Scaled.exp(shift(scores)))
                return references(tagger, log_emissions=tagger.marginals("gradient.log_emissions"))

            return cls._of(with_sharp_posteriors(build))
        if log_emissions is not None or emission is None or observations is None:
            raise InputError("give either emission and observations, or log_emissions")
        table = _probabilities(emission, "emission", n, None)
        k = table.mantissa.shape[1]
        labels = to_labels(observations, "observations", k)
        require_shape(labels.shape, "observations", (None,))
        Tagger.require_room(len(labels), n)
        tagger = Tagger(first, moves, table[np.arange(n), labels[:, None]])
        return cls._of(references(tagger, emission=tagger.by_emission(labels, k)))

    @classmethod
    def crf(
        cls,
        scores: ArrayLike,
        transitions: ArrayLike,
        start: ArrayLike | None = None,
        end: ArrayLike | None = None,
    ) -> Chain:
        """The partition function of a linear-chain conditional random field.

        Parameters
        ----------
        scores : (L, n) log scores
        transitions : (n, n) log scores, from row to column
        start, end : (n,) log scores, optional
            For the first tag and the last tag.

        Returns
        -------
        Chain

        Examples
        --------
        >>> round(float(Chain.crf(np.zeros((3, 2)), [[0, -1e4], [0, 0]]).value), 6)
        4.0
        """
        table = to_floats(scores, "scores", None, None, log=True)
        n = table.shape[1]
        steps = to_floats(transitions, "transitions", n, n, log=True)
        first = np.zeros(n) if start is None else to_floats(start, "start", n, log=True)
        last = np.zeros(n) if end is None else to_floats(end, "end", n, log=True)

        def build(shift: Shift) -> dict[str, References]:
            moves = Scaled.exp(shift(steps.ravel())).reshape(n, n)
            initial, weights, final = (Scaled.exp(shift(x)) for x in (first, table, last))
            tagger = Tagger(initial, Block.of(moves), weights, final)
            gradient = {"scores": tagger.marginals("gradient.scores")}
            gradient["transitions"] = tagger.by_moves(moves)
            for name, given, position in (("start", start, 0), ("end", end, -1)):
                if given is not None:
                    gradient[name] = tagger.marginals(f"gradient.{name}")[position]
            return tagger.references() | {"gradient": named(gradient)}

        return cls._of(with_sharp_posteriors(build))

    @classmethod
    def ctc(cls, log_probs: ArrayLike, target: ArrayLike, blank: int = 0) -> Chain:
        """Connectionist temporal classification: `log_value` is minus the loss.

        The states are those of the target with a blank around each label. The marginals have the
        shape (T, C), and they are also the gradient, which has only this one part.

        Parameters
        ----------
        log_probs : (T, C) logarithms
        target : whole numbers below C, other than `blank`
        blank : int

        Returns
        -------
        Chain

        Examples
        --------
        >>> round(float(Chain.ctc(np.log([[0.5, 0.5]] * 2), [1]).value), 6)
        0.75
        """
        table = to_floats(log_probs, "log_probs", None, None, log=True)
        frames, classes = table.shape
        labels = to_labels(target, "target", classes)
        if to_count(blank, "blank") >= classes or blank in labels:
            raise InputError(f"the blank is one of the {classes} classes, and is not in the target")
        spelled = np.append(np.insert(labels, range(len(labels)), blank), blank)
        Tagger.require_room(frames, len(spelled))
        states = np.arange(len(spelled))
        skipping = states[:-2][spelled[2:] != spelled[:-2]]
        sources = np.concatenate([states, states[:-1], skipping])
        targets = np.concatenate([states, states[1:], skipping + 2])
        moves = Block(sources, targets, Scaled.of(np.ones((1, len(sources)))))
        first, last = (Scaled.of(x.astype(float)) for x in (states < 2, states >= len(states) - 2))

        def build(shift: Shift) -> dict[str, References]:
            tagger = Tagger(first, moves, Scaled.exp(shift(table[:, spelled])), last)
            by_class = {x: tagger.by_class(x, spelled, classes) for x in ("marginals", "gradient")}
            return tagger.references() | by_class

        return cls._of(with_sharp_posteriors(build))

    @classmethod
    def scan(cls, a: ValueLike, b: ArrayLike, *, cotangent: ValueLike = 1) -> Chain:
        """The recurrence h[t] = a[t] * h[t-1] + b[t] from 0, for each entry on its own.

        Parameters
        ----------
        a, b : real or complex arrays
            Time is the first axis of b, and a is broadcast to its shape.
        cotangent : array_like, optional
            The gradient is that of the real part of `sum(conj(cotangent) * h)`. It follows
            PyTorch's convention for complex numbers.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.scan(0.5, [1, 1, 1]).states).tolist()
        [1.0, 1.5, 1.75]
        """
        inputs = require_finite(to_array(b, "b"), "b")
        require_shape(inputs.shape, "b", (None,) * max(inputs.ndim, 1))
        decays, weights = _like(a, "a", inputs.shape), _like(cotangent, "cotangent", inputs.shape)
        return cls._of_recurrence(recurrences.scan(decays, inputs, weights))

    @classmethod
    def filter(cls, b: ValueLike, a: ValueLike, x: ArrayLike, *, cotangent: ValueLike = 1) -> Chain:
        """The output of a digital filter from rest, as `scipy.signal.lfilter(b, a, x)` gives it.

        The bound is for the direct form I and the transposed direct form II.

        Parameters
        ----------
        b, a : real vectors
            The coefficients of the numerator and the denominator.
        x : (L,) real numbers
        cotangent : array_like, optional
            The gradient is that of `sum(cotangent * output)`.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.filter([1], [1, -0.5], [1, 0, 0]).output).tolist()
        [1.0, 0.5, 0.25]
        """
        above = to_floats(np.atleast_1d(to_array(b, "b")), "b", None)
        below = to_floats(np.atleast_1d(to_array(a, "a")), "a", None)
        if not below[0]:
            raise InputError("a[0] cannot be zero")
        signal = to_floats(x, "x", None)
        weights = _real_cotangent(cotangent, signal.shape)
        return cls._of_recurrence(recurrences.digital_filter(above, below, signal, weights))

    @classmethod
    def linear_system(
        cls,
        A: ArrayLike,
        B: ArrayLike,
        C: ArrayLike,
        D: ArrayLike,
        inputs: ArrayLike,
        *,
        cotangent: ValueLike = 1,
    ) -> Chain:
        """x[t+1] = A x[t] + B u[t] and y[t] = C x[t] + D u[t], from x[0] = 0.

        `states` is x and `output` is y, as `scipy.signal.dlsim` gives them.

        Parameters
        ----------
        A, B, C, D : real matrices of the shapes (n, n), (n, m), (p, n) and (p, m)
        inputs : (L, m) real numbers, or (L,) for one input
        cotangent : array_like, optional
            The gradient is that of `sum(cotangent * output)`.

        Returns
        -------
        Chain

        Examples
        --------
        >>> np.asarray(Chain.linear_system([[0.5]], [[1]], [[2]], [[0]], [1, 0, 0]).output).tolist()
        [[0.0], [2.0], [1.0]]
        """
        into = to_floats(B, "B", None, None)
        (n, m), signal = into.shape, to_array(inputs, "inputs")
        out_of = to_floats(C, "C", None, n)
        matrices = to_floats(A, "A", n, n), into, out_of, to_floats(D, "D", len(out_of), m)
        signal = to_floats(signal[:, None] if signal.ndim == 1 else signal, "inputs", None, m)
        weights = _real_cotangent(cotangent, (len(signal), len(out_of)))
        return cls._of_recurrence(recurrences.linear_system(*matrices, signal, weights))

    @classmethod
    def _of_recurrence(cls, found: recurrences.Recurrence) -> Chain:
        references = {"value": found.output[-1], "states": found.states, "output": found.output}
        return cls._of({**references, "gradient": named(found.gradient)})

    def __repr__(self) -> str:
        return f"<Chain with {', '.join(self._references)}>"


def _probabilities(value: object, name: str, *shape: int | None) -> Scaled:
    if ((array := to_floats(value, name, *shape)) < 0).any():
        raise InputError(f"{name} has negative entries: give probabilities, and not logarithms")
    return Scaled.of(array)


def _real_cotangent(value: object, shape: tuple[int, ...]) -> Doubles:
    return to_floats(np.broadcast_to(_like(value, "cotangent", shape), shape), "cotangent", *shape)


def _like(value: object, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    """An array that can be broadcast to this shape."""
    array = require_finite(to_array(value, name), name)
    try:
        np.broadcast_to(array, shape)
    except ValueError:
        raise InputError(f"{name} has the shape {array.shape}, and does not fit {shape}") from None
    return array
