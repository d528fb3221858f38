"""Connectionist temporal classification."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError, to_count
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    to_floats,
    to_labels,
)
from exactwfa.testing.chains.best_path import states_of_frames
from exactwfa.testing.chains.forward_backward import BandMoves, Logs, Passes, largest, logsumexp
from exactwfa.testing.chains.logarithmic import Posterior
from exactwfa.testing.chains.tagger import (
    PROBABILITIES,
    Tagger,
    require_room_for_scores,
    summed_by_label,
)
from exactwfa.testing.chains.tagger_errors import EstimatedPosterior, moved_scores
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.estimated import Evaluators
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference


def alignment(log_probs: object, target: object, blank: int) -> Alignment:
    table = to_floats(log_probs, "log_probs", None, None, log=True)
    frames, n_classes = table.shape
    labels = to_labels(target, "target", n_classes)
    if to_count(blank, "blank") >= n_classes or blank in labels:
        raise InputError(f"the blank is one of the {n_classes} classes, and is not in the target")
    classes = np.append(np.insert(labels, range(len(labels)), blank), blank)
    require_room_for_scores(frames, len(classes))
    return Alignment(table, classes)


class Alignment(Tagger):
    """The states are the labels with a blank around each. State i has the class `classes[i]`."""

    def __init__(self, log_probs: Doubles, classes: Indices) -> None:
        self._log_probs = log_probs
        self._classes = classes
        self._n_classes = log_probs.shape[1]
        self._scores = log_probs[:, classes]
        states = np.arange(len(classes))
        self._can_skip = np.zeros(len(classes), bool)  # over the blank between two labels
        self._can_skip[:-2] = classes[2:] != classes[:-2]
        skipping = states[self._can_skip]
        sources = np.concatenate([states, states[:-1], skipping])
        targets = np.concatenate([states, states[1:], skipping + 2])
        moves = Block(sources, targets, Scaled.of(np.ones((1, len(sources)))))
        first = Scaled.of((states < 2).astype(float))
        super().__init__(first, moves, Scaled.exp(self._scores), first[::-1])

    @cached_property
    def centered(self) -> Tagger:
        log_probs = np.full_like(self._log_probs, -np.inf)
        log_probs[:, self._classes] = centered(self._scores)
        return Alignment(log_probs, self._classes)

    @cached_property
    def gradient(self) -> Expected:
        return self.marginals_named("gradient")

    def marginals_named(self, name: str) -> Expected:
        proven = Posterior(name, self, Alignment._of_classes, len(self._classes))
        proven.possible = PROBABILITIES
        return Expected(
            _BesideSoftmax(proven, self._trials_of_marginals, self._log_value, self._log_probs)
        )

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        is_first = np.arange(len(self._classes)) < 2
        first = arithmetic.zeros(1) + arithmetic.constant(np.where(is_first, 0.0, -np.inf))
        scores = moved_scores(arithmetic, self._scores)
        if method == "logaddexp":
            scores = scores + self._error_of_softmax(arithmetic)
        return Logs(first, BandMoves(self._can_skip), scores, first[..., ::-1])

    def _error_of_softmax(self, arithmetic: Arithmetic) -> Array:
        """Optax takes logits, so it normalizes each frame again, which shows in a loss near 0."""
        logits = moved_scores(arithmetic, self._log_probs)
        terms = np.exp(logits - largest(logits))
        sums = np.asarray(np.add.accumulate(terms, axis=-1)[..., -1:], float)
        true_sums = np.asarray(terms).sum(axis=-1, keepdims=True, dtype=float)
        return arithmetic.constant(np.nan_to_num(np.log(true_sums / sums)))

    def _tried_marginals(self, passes: Passes) -> Array:
        of_states = passes.marginals()
        logs = np.full_like(of_states, -np.inf, shape=(*of_states.shape[:-1], self._n_classes))
        for label in np.unique(self._classes):
            logs[..., label] = logsumexp(of_states[..., self._classes == label], -1)
        return logs

    def states_of_labels(self, labels: Doubles, sequence: int) -> Indices:
        return states_of_frames(labels, self._classes)

    def label_of_state(self, state: int, sequence: int) -> int:
        return int(self._classes[state])

    def _of_classes(self, forward: Scaled, backward: Scaled) -> Scaled:
        return summed_by_label(self.of_states(forward, backward), self._classes, self._n_classes)


class _BesideSoftmax(EstimatedPosterior):
    """Code may give the marginals as the softmax minus the gradient of the loss at the logits.

    If the marginals of a frame sum to 1 + d, then each of them is off by d times its softmax.
    """

    def __init__(
        self, proven: Reference, trials: Evaluators, log_value: Reference, log_probs: Doubles
    ) -> None:
        super().__init__(proven, trials, log_value, is_by_time=True)
        self._log_probs = log_probs

    @cached_property
    def _softmax(self) -> Scaled:
        return Scaled.exp(np.minimum(self._log_probs, 0))

    def _through_softmax(self, errors: Scaled) -> Scaled:
        of_frames = errors.sum()[:, None]
        return (self._softmax * of_frames).where(~self._softmax.is_zero)

    def _of_trials(self, precision: Precision, method: str) -> Typical:
        typical = super()._of_trials(precision, method)
        errors = self._through_softmax(typical.errors).minimum(Scaled.of(1.0))
        return typical._replace(errors=typical.errors.maximum(errors))

    def sizes(self, form: FloatFormat) -> Scaled:
        return super().sizes(form) + self._softmax

    def bound(self, form: FloatFormat) -> Bound:
        bound = super().bound(form)
        if form == EXACT:
            return bound
        return bound._replace(allowed=bound.allowed + self._through_softmax(bound.allowed))
