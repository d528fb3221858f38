"""Whether a path is the best one up to rounding: "Best paths" in docs/rounding.md.

A detour is a stretch on which the path differs from our best path. Only the roundings on a detour
can excuse what it loses, so a long sequence is checked almost as sharply as a short one.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.errors import InputError, brief
from exactwfa.testing.bounds.logarithms import FUNCTION_ROUNDINGS
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Indices, Scaled, quietly
from exactwfa.testing.bounds.stepwise import MARGIN
from exactwfa.testing.chains.best_path import NOWHERE, WithPaths
from exactwfa.testing.typical.emulation import rounded
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.actual import as_array
from exactwfa.testing.verdict.arrays import compare_arrays
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference, remembered

_MOST_OWN_ERROR = 2.0**-4  # nats, beyond which we do not trust our own best path


class _Detour(NamedTuple):
    """The one that decides the verdict on a path. All sizes are in nats."""

    loss: float = 0.0
    allowed: float = 0.0
    story: str = ""


class _NoLoss(Reference):
    """The logarithm of the best weight over that of a path, which should be 0."""

    name = "loss of the path"
    is_logarithm = True

    def __init__(self, allowed: Doubles) -> None:
        self._allowed = allowed

    def bound(self, form: FloatFormat) -> Bound:
        zeros = Scaled.zeros(*self._allowed.shape)
        return Bound(zeros, zeros, Scaled.of(self._allowed))


@quietly()
def require_best_path(path: object, chain: WithPaths, tolerance: Tolerance) -> Comparison:
    __tracebackhide__ = True
    paths = _read(path, chain)
    finder = _DetourFinder(chain, tolerance.precision)
    detours = [finder.decisive(labels, sequence) for sequence, labels in enumerate(paths)]
    losses = np.reshape([x.loss for x in detours], chain.batch_shape)
    allowed = np.reshape([x.allowed for x in detours], chain.batch_shape)
    result = compare_arrays(losses, Expected(_NoLoss(allowed)), tolerance, False)
    if not result.passed:
        raise AssertionError(_report(result, detours, chain.batch_shape, tolerance.precision))
    return result


def _report(
    result: Comparison, detours: list[_Detour], shape: tuple[int, ...], precision: Precision
) -> str:
    verdict = "wrong" if result.n_failed else "unchecked"
    found = np.flatnonzero(result.verdict == verdict)
    name, story = _name(int(found[0]), shape), detours[found[0]].story
    count = f" {len(found)} of {len(detours)} paths are {verdict}." if shape else ""
    if result.n_failed:
        return f"{name} is not the best one. {story}{count}"
    cause = f"The check is inconclusive: {precision} is too coarse for these scores."
    advice = "Use a wider dtype, a shorter sequence, or scores nearer to 0."
    return f"{cause} {name} could not be checked. {story}{count} {advice}"


def _name(sequence: int, shape: tuple[int, ...]) -> str:
    places = ", ".join(map(str, np.unravel_index(sequence, shape)))
    return f"The path of sequence {places}" if shape else "The path"


def _read(given: Any, chain: WithPaths) -> list[Doubles]:
    """The labels of each sequence, without padding."""
    __tracebackhide__ = True
    shape = chain.batch_shape
    lengths = (chain.trellis.products.lengths - 1) // chain.positions_per_label
    padded = (chain.trellis.padded_length - 1) // chain.positions_per_label
    if not shape:
        array = as_array(given, "the path")
        paths = [np.atleast_1d(array.squeeze())]
    elif isinstance(given, list | tuple) and len(shape) == 1:
        paths = _of_lists(given, lengths)
    else:
        paths = _of_table(as_array(given, "the path"), lengths, (padded, *shape))
    for sequence, (labels, length) in enumerate(zip(paths, lengths, strict=True)):
        name = _name(sequence, shape)
        if labels.ndim != 1:
            raise AssertionError(f"{name} has the shape {labels.shape}, not ({length},).")
        if len(labels) != length:
            raise AssertionError(f"{name} has the length {len(labels)}, not {length}.")
        if labels.dtype.kind == "c" or (labels % 1 != 0).any():
            raise InputError(f"a path holds whole numbers, not {brief(labels.tolist())}")
    return paths


def _of_lists(given: list[Any] | tuple[Any, ...], lengths: Indices) -> list[Doubles]:
    __tracebackhide__ = True
    paths = [as_array(x, "the path") for x in given]
    count = len(lengths)
    advice = "give an array of the shape (L, B) if time is the first axis"
    if len(paths) != count:
        raise AssertionError(f"The batch has {count} sequences, not {len(paths)}; {advice}.")
    is_square = count > 1 and all(x.shape == (count,) for x in paths)
    if is_square and count >= lengths.max() and not np.array_equal(paths, np.transpose(paths)):
        cause = f"these {count} lists of {count} labels could be the sequences or the times"
        raise InputError(f"{cause}: {advice}, and otherwise numpy.transpose(paths)")
    return paths


def _of_table(table: Doubles, lengths: Indices, shape: tuple[int, ...]) -> list[Doubles]:
    __tracebackhide__ = True
    if table.shape[1:] != shape[1:] or len(table) > shape[0]:
        raise AssertionError(f"The paths have the shape {table.shape}, not {shape}.")
    columns = table.reshape(len(table), len(lengths)).T
    return [column[:length] for column, length in zip(columns, lengths, strict=True)]


class _DetourFinder:
    def __init__(self, chain: WithPaths, precision: Precision) -> None:
        self._chain, self._best = chain, chain.proven_best
        self._max_plus = self._best.max_plus
        self._factors = self._max_plus.products.factors
        self._operands = FLOAT_FORMATS[precision.operands]
        self._sums = FLOAT_FORMATS[precision.accumulate]

    def decisive(self, labels: Doubles, sequence: int) -> _Detour:
        if self._best.totals[sequence] == -math.inf:
            which = f"sequence {sequence}" if self._chain.batch_shape else "the chain"
            raise InputError(f"the value of {which} is zero, so it has no best path")
        states = self._chain.states_of_labels(labels, sequence)
        by_position = np.append(states.repeat(self._chain.positions_per_label), 0)
        theirs = self._max_plus.entries_along(by_position, sequence)
        ours = self._max_plus.best_entries[sequence]
        if (theirs == NOWHERE).any():
            return self._impossible(labels, theirs, sequence)
        if not self._own_errors()[sequence] <= _MOST_OWN_ERROR:
            return _Detour(0, math.inf, "Beside its largest scores, even float64 loses the others.")
        if (theirs == ours).all():
            return _Detour()
        return self._worst_detour(labels, theirs, sequence)

    def _impossible(self, labels: Doubles, theirs: Indices, sequence: int) -> _Detour:
        position = int((theirs == NOWHERE).argmax())
        time = position // self._chain.positions_per_label
        fault = "it cannot end as it does"
        if time < len(labels):
            fault = f"it cannot have {labels[time]:.0f} at position {time}"
        departure = self._departure(labels, theirs, sequence)
        story = f"It is impossible, and so infinitely worse: {fault}. {departure}"
        return _Detour(math.inf, 0, story)

    def _departure(self, labels: Doubles, theirs: Indices, sequence: int) -> str:
        ours = self._max_plus.best_entries[sequence]
        position = int((theirs != ours).argmax())
        time = position // self._chain.positions_per_label
        best = self._chain.label_of_state(int(self._factors.columns[ours[position]]), sequence)
        return (
            f"It first leaves the best path at position {time}, "
            f"with {labels[time]:.0f} in place of {best}."
        )

    def _worst_detour(self, labels: Doubles, theirs: Indices, sequence: int) -> _Detour:
        scores, blur = self._max_plus.scores, self._max_plus.blur
        ours = self._max_plus.best_entries[sequence]
        differs = theirs != ours
        # Code may add the score of a shared state before it chooses between the ways into it.
        counts = differs | np.append(differs[1:], False) | np.append(False, differs[:-1])
        starts = np.flatnonzero(counts & ~np.append(False, counts[:-1]))

        def by_detour(numbers: Doubles) -> Doubles:
            return np.add.reduceat(np.where(counts, numbers, 0), starts)

        changes = scores[ours] - scores[theirs]
        losses = np.maximum(by_detour(changes), 0)
        own = by_detour((blur[ours] + blur[theirs]) * differs)
        own += 2 * UNIT_ROUNDOFF * by_detour(abs(changes)) * by_detour(np.ones(len(ours)))
        roundings = sum(self._roundings(scores[x], losses.sum()) for x in (ours, theirs))
        # A tie needs no excuse, and so it is checked even in a coarse format.
        allowed = own + np.where(losses <= own, 0, by_detour(np.asarray(roundings))) * MARGIN
        is_beyond = losses > allowed
        worst = int(is_beyond.argmax() if is_beyond.any() else allowed.argmax())
        time = int(starts[worst] + differs[starts[worst] :].argmax())
        story = (
            f"{self._departure(labels, theirs, sequence)} It is worse by {losses.sum():.3g} nats. "
            f"Its detour from position {time // self._chain.positions_per_label} loses "
            f"{losses[worst]:.3g}, and rounding explains up to {allowed[worst]:.3g}."
        )
        is_excused = not is_beyond.any() and (losses > own).any()
        if is_excused and self._spreads()[sequence] <= allowed[worst]:
            return _Detour(losses[worst], math.inf, f"{story} No path is worse by more than that.")
        return _Detour(losses[worst], allowed[worst], story)

    def _roundings(self, scores: Doubles, loss: float) -> Doubles:
        """The most that each position of a path adds to the error of a running sum."""
        u, parts = self._sums.unit_roundoff, self._factors.parts
        sizes = abs(scores)
        is_exact = (rounded(scores, self._operands) == scores) & (parts == 1)
        stored = np.where(is_exact, 0, self._operands.unit_roundoff * (sizes + parts))
        of_scores = stored + u * (FUNCTION_ROUNDINGS * sizes + 2 * parts)
        running = np.maximum(abs(scores.cumsum()), abs(scores[::-1].cumsum()[::-1]))
        growth = np.expm1(parts * len(scores) * (u + UNIT_ROUNDOFF))
        drift = growth * sizes.sum() + (1 + growth) * of_scores.sum()
        largest = running + sizes * (parts - 1) + loss + drift
        half_ulps = np.where(np.isfinite(largest), np.ldexp(u / 2, np.frexp(largest)[1]), np.inf)
        return np.where(scores == 0, 0, parts * half_ulps) + of_scores

    @remembered
    def _own_errors(self) -> Doubles:
        return np.ravel(self._best.bound(EXACT).radius.doubles())

    @remembered
    def _spreads(self) -> Doubles:
        """From the best path of each sequence to its worst possible one."""
        spreads: Doubles = self._best.totals + self._max_plus.totals(-self._max_plus.scores)
        return spreads
