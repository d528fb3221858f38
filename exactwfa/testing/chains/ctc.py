"""Connectionist temporal classification."""

from __future__ import annotations

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError, to_count
from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices, Scaled, quietly
from exactwfa.testing.chains.arrays import centered, require_shape, to_array
from exactwfa.testing.chains.batch import Batch, to_padded_labels, to_scores
from exactwfa.testing.chains.best_path import states_of_frames
from exactwfa.testing.chains.forward_backward import BandMoves, Logs, Passes, largest, runs_of
from exactwfa.testing.chains.softmax import AfterSoftmax, AtLogits, Softmax, tried_log_softmax
from exactwfa.testing.chains.tagger import (
    AFTER_SCORES,
    PROBABILITIES,
    MoveTable,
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
from exactwfa.testing.verdict.estimated import Estimated, Evaluators
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference, remembered


class _States(NamedTuple):
    """The labels of each target with a blank around each. Short targets leave states unused."""

    classes: Indices
    counts: Indices

    @property
    def is_used(self) -> Flags:
        flags: Flags = np.arange(self.classes.shape[1]) < self.counts[:, None]
        return flags


def alignment(
    log_probs: object,
    logits: object,
    target: object,
    blank: int,
    lengths: object,
    target_lengths: object,
) -> Alignment:
    if (log_probs is None) == (logits is None) or target is None:
        raise InputError("give a target, and either log_probs or logits")
    name, given = ("log_probs", log_probs) if logits is None else ("logits", logits)
    batch, table = to_scores(given, name, None, lengths)
    states = _to_states(target, target_lengths, blank, batch, table.shape[-1])
    require_room_for_scores(batch, states.classes.shape[1])
    if batch.shape:
        require_at_most(MAX_CHAIN_STATES, table.size, f"{name} in a batch")
    if logits is None:
        return Alignment(batch, batch.by_sequence(table), states)
    if (table == -np.inf).all(axis=-1).any():
        raise InputError("all logits of a frame are -inf, so it has no softmax")
    return _FromLogits(batch, Softmax(batch.by_sequence(table)), states)


def _to_states(target: object, lengths: object, blank: int, batch: Batch, count: int) -> _States:
    array = to_array(target, "target")
    if not batch.shape and array.shape[1:] == (1,):
        array = array[:, 0]
    if batch.shape and array.ndim == 1 and lengths is not None:
        array = _padded(array, batch.to_lengths(lengths, "target_lengths", 0, len(array)))
        array = array.reshape(*batch.shape, array.shape[1])
    width = array.shape[-1] if array.ndim else 1
    require_shape(array.shape, "target", (*batch.shape, width))
    counts = batch.to_lengths(lengths, "target_lengths", 0, width)
    is_used = np.arange(width) < counts[:, None]
    labels = to_padded_labels(array, "target", is_used.reshape(array.shape), count)
    labels = labels.reshape(is_used.shape)
    if to_count(blank, "blank") >= count or blank in labels[is_used]:
        advice = "; give target_lengths for padded targets" if batch.shape else ""
        raise InputError(
            f"the blank is one of the {count} classes, and is not in the target{advice}"
        )
    classes = np.full((batch.size, 2 * width + 1), blank)
    classes[:, 1::2] = np.where(is_used, labels, blank)
    return _States(classes, 2 * counts + 1)


def _padded(labels: Doubles, lengths: Indices) -> Doubles:
    """From the targets one after another."""
    if lengths.sum() != len(labels):
        raise InputError(
            f"the concatenated targets have {len(labels)} labels, but target_lengths add up "
            f"to {lengths.sum()}"
        )
    rows = np.zeros((len(lengths), lengths.max()), labels.dtype)
    rows[np.arange(lengths.max()) < lengths[:, None]] = labels
    return rows


class Alignment(Tagger):
    """`log_probs` has the shape (sequences, time, classes)."""

    def __init__(self, batch: Batch, log_probs: Doubles, states: _States) -> None:
        self._log_probs = log_probs
        self._states = states
        self._n_classes = log_probs.shape[-1]
        self._scores = self._of_each_state(log_probs)
        classes = states.classes
        numbers = np.arange(classes.shape[1])
        self._can_skip = np.zeros(classes.shape, bool)  # over the blank between two labels
        self._can_skip[:, :-2] = classes[:, 2:] != classes[:, :-2]
        self._is_first = numbers[None] < 2
        self._is_last = states.is_used & (numbers >= states.counts[:, None] - 2)
        sources = np.concatenate([numbers, numbers[:-1], numbers[:-2]])
        targets = np.concatenate([numbers, numbers[1:], numbers[2:]])
        is_arc = (targets - sources < 2) | self._can_skip[:, sources]
        matrices = Block(sources, targets, Scaled.of(is_arc.astype(float)))
        moves = MoveTable(matrices, np.arange(batch.size)[:, None])
        first, last = (Scaled.of(x.astype(float)) for x in (self._is_first, self._is_last))
        super().__init__(batch, first, moves, Scaled.exp(self._scores), last)

    def _of_each_state(self, of_classes: Array) -> Array:
        sequences = np.arange(len(self._states.classes))[:, None]
        picked = of_classes.swapaxes(-1, -2)[..., sequences, self._states.classes, :]
        return np.where(self._states.is_used[:, None], picked.swapaxes(-1, -2), -np.inf)

    @property
    def _keys(self) -> Indices:
        """For each state of each sequence, its place among the classes of all sequences."""
        offsets = self._n_classes * np.arange(self.batch.size)
        return np.ravel(self._states.classes + offsets[:, None])

    @cached_property
    def centered(self) -> Tagger:
        is_in_target = np.isin(np.arange(self.batch.size * self._n_classes), self._keys)
        log_probs = np.where(is_in_target.reshape(self.batch.size, 1, -1), self._log_probs, -np.inf)
        return Alignment(self.batch, centered(log_probs), self._states)

    @cached_property
    def gradient(self) -> Expected:
        return self.marginals_named("gradient")

    def marginals_named(self, name: str) -> Expected:
        proven = self._posterior(name, Alignment._of_classes, self._states.classes.shape[1])
        proven.possible = PROBABILITIES
        trials = self._trials_of_marginals
        return Expected(_BesideSoftmax(proven, trials, self._log_value, self._softmax))

    @cached_property
    @quietly()
    def _softmax(self) -> Scaled:
        """By time, and 0 where there are no marginals."""
        has_value = ~self.trellis.products.values.is_zero
        is_kept = self.batch.is_used & has_value[:, None]
        softmax = Scaled.exp(np.minimum(self._log_probs, 0)).where(is_kept[..., None])
        return softmax.rearranged(self.batch.by_time)

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        first, last = (
            arithmetic.zeros(1, 1) + arithmetic.constant(np.where(flags, 0.0, -np.inf))
            for flags in (self._is_first, self._is_last)
        )
        scores = self._tried_scores(arithmetic, method)
        return Logs(first, [BandMoves(self._can_skip)], scores, last, self.batch)

    def _tried_scores(self, arithmetic: Arithmetic, method: str) -> Array:
        scores = moved_scores(arithmetic, self._scores)
        return scores + self._error_of_softmax(arithmetic) if method == "logaddexp" else scores

    def _error_of_softmax(self, arithmetic: Arithmetic) -> Array:
        """Optax takes logits, so it normalizes each frame again, which shows in a loss near 0."""
        logits = moved_scores(arithmetic, self._log_probs)
        terms = np.exp(logits - largest(logits))
        sums = np.asarray(np.add.accumulate(terms, axis=-1)[..., -1:], float)
        true_sums = np.asarray(terms).sum(axis=-1, keepdims=True, dtype=float)
        return arithmetic.constant(np.nan_to_num(np.log(true_sums / sums)))

    def _tried_marginals(self, passes: Passes) -> Array:
        order, starts, distinct = runs_of(self._keys)
        terms = _as_rows(passes.marginals())[:, order]
        tops = np.maximum.reduceat(terms, starts, axis=1)
        tops[np.isinf(tops)] = 0
        spread = tops.repeat(np.diff(starts, append=len(order)), axis=1)
        shape = len(terms), self.batch.size * self._n_classes, self.batch.length
        logs = np.full_like(terms, -np.inf, shape=shape)
        logs[:, distinct] = np.log(np.add.reduceat(np.exp(terms - spread), starts, axis=1)) + tops
        return self._from_rows(logs)

    def states_of_labels(self, labels: Doubles, sequence: int) -> Indices:
        classes, counts = self._states
        return states_of_frames(labels, classes[sequence, : counts[sequence]])

    def label_of_state(self, state: int, sequence: int) -> int:
        return int(self._states.classes[sequence, state])

    def _of_classes(self, forward: Scaled, backward: Scaled) -> Scaled:
        terms = (forward[AFTER_SCORES] * backward[AFTER_SCORES]).rearranged(_as_rows)
        sums = summed_by_label(terms, self._keys, self.batch.size * self._n_classes)
        return sums.rearranged(self._from_rows)

    def _from_rows(self, rows: Array) -> Array:
        table = rows.reshape(*rows.shape[:-2], self.batch.size, -1, self.batch.length)
        return self.batch.by_time(table.swapaxes(-1, -2))


def _as_rows(table: Array) -> Array:
    """A row for each state of each sequence, along time."""
    return table.swapaxes(-1, -2).reshape(*table.shape[:-3], -1, table.shape[-2])


class _FromLogits(Alignment):
    def __init__(self, batch: Batch, softmax: Softmax, states: _States) -> None:
        self._stage = softmax
        super().__init__(batch, softmax.log_probs, states)
        of_frames = np.where(batch.is_used[..., None], softmax.roundings, 0)
        self._roundings = of_frames.cumsum(axis=1)  # of the normalizers up to each time
        self._most_roundings = float(self._roundings.max())

    def _of_values(self, proven: Reference) -> Reference:
        roundings = self.batch.shaped(self._roundings[:, -1, 0])
        return AfterSoftmax(proven, roundings, self._most_roundings)

    def _of_forward_vectors(self, proven: Reference) -> Reference:
        return AfterSoftmax(proven, self.batch.by_time(self._roundings), self._most_roundings)

    def marginals_named(self, name: str) -> Expected:
        marginals = super().marginals_named(name).reference
        return Expected(AfterSoftmax(marginals, 0.0, self._most_roundings))

    @cached_property
    def gradient(self) -> Expected:
        marginals = self.marginals_named("gradient").reference
        methods = marginals.methods + marginals.rare_methods
        trials = Evaluators({x: partial(self._tried_softmax, x) for x in methods}, "rescaled")
        roundings = self.batch.by_time(self._stage.roundings)
        return Expected(AtLogits(marginals, self._softmax, roundings, trials))

    def _tried_log_probs(self, arithmetic: Arithmetic, method: str) -> Array:
        return tried_log_softmax(moved_scores(arithmetic, self._stage.logits), method)

    def _tried_softmax(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        return {"gradient": self.batch.by_time(self._tried_log_probs(arithmetic, method))}

    @property
    @remembered
    def best_log_value(self) -> Expected:
        trials = Evaluators({"steps": self._tried_best}, "steps")
        return Expected(Estimated(self._of_values(self.proven_best), trials))

    def _tried_best(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """Only its errors count. The largest log probabilities bring those of the normalizers."""
        peaks = np.asarray(self._tried_log_probs(arithmetic, "rescaled"), float).max(axis=-1)
        sums = self.batch.shaped(np.where(self.batch.is_used, peaks, 0).sum(axis=-1))
        tried = self.proven_best.tried(arithmetic)
        return {name: np.asarray(totals) + sums for name, totals in tried.items()}

    def _tried_scores(self, arithmetic: Arithmetic, method: str) -> Array:
        return self._of_each_state(self._tried_log_probs(arithmetic, method))


class _BesideSoftmax(EstimatedPosterior):
    """Code may give the marginals as the softmax minus the gradient of the loss at the logits.

    If the marginals of a frame sum to 1 + d, then each of them is off by d times its softmax.
    """

    def __init__(
        self, proven: Reference, trials: Evaluators, log_value: Reference, softmax: Scaled
    ) -> None:
        super().__init__(proven, trials, log_value, is_by_time=True)
        self._softmax = softmax

    def _through_softmax(self, errors: Scaled) -> Scaled:
        of_frames = errors.sum()[..., None]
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
