"""Quantize a back-off model to a given KL or a given size."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.compression.backoff.states import States
from exactwfa.compression.backoff.visits import expected_uses
from exactwfa.compression.information.divergences import kl
from exactwfa.compression.packing.backoff_values import FINENESS_PER_DECADE, FINEST
from exactwfa.compression.packing.binned_backoff import BinnedBackoff, Binning
from exactwfa.compression.packing.coding import range_coder
from exactwfa.errors import InputError, allow_choice, to_count
from exactwfa.ngrams import BackoffModel
from exactwfa.ngrams.tables import Tables
from exactwfa.types import WeightLike

# The KL goes with the square of the steps, so it halves with this much more fineness.
_HALVING = FINENESS_PER_DECADE * math.log10(2) / 2
_KL_OF_COARSE_BIN = 0.08  # in bits for each use; it only gives the search its start
_NEAR_ERROR = 1.5  # of fineness: an error within 4% of its target is near enough
_NEAR_SIZE = 2.0  # of fineness: a thirtieth of a bit for each value
_LEAST_ESTIMATE = 1e-30  # an estimate can be 0 or less by rounding
_LARGEST_AIM = 1e30  # a larger target may not fit in a float
_MOST_GUESSES = 6  # before the search turns to bisection


@dataclass(frozen=True, eq=False)
class QuantizedBackoffModel:
    """The result of `quantize` for a `BackoffModel`. `save(result, "NAME.ewz")` packs it.

    `model` has the same words and lists the same n-grams as `original`.

    - Each state is divided by its sum, and every logarithm is then rounded to seven decimals. So
      each state sums to 1 within 1.2e-7.
    - Before that division, the logarithm of a rarely used value may move by up to 0.25.
    - An n-gram with the logarithm -inf or -99 keeps it. A back-off weight of -inf is kept too.
    - A context that lists no word, or every possible word, gets the back-off weight 1, which does
      not change its distribution.

    Attributes
    ----------
    original, model : BackoffModel
        Before and after quantization. The packed file decodes to exactly `model`.
    error : Enclosure
        The proven KL from `original` to `model`, in bits.
    per : {"sequence", "token"}
        Whether that KL is for a whole sentence, or for each token.
    size : int
        The bytes of the packed file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from exactwfa.compression import quantize
    >>> lines = ["\\\\data\\\\", "ngram 1=3", "\\\\1-grams:", "-99 <s>", "-0.6 </s>", "-0.1 yes"]
    >>> _ = Path("yes.arpa").write_text("\\n".join([*lines, "\\\\end\\\\"]))
    >>> result = quantize(BackoffModel.load("yes.arpa"), max_error="1e-3", per="token")
    >>> result.error < 1e-3, result.size < 100
    (True, True)
    """

    original: BackoffModel
    model: BackoffModel
    error: Enclosure
    per: str
    size: int
    binned: BinnedBackoff = field(repr=False)  # internal: what is packed

    def __repr__(self) -> str:
        error = f"KL {self.error:.3e} bits per {self.per}"
        return f"<QuantizedBackoffModel: {self.size:,} bytes, {error}>"


class BackoffQuantizing:
    """Quantize one model in several ways. The work that they share is done once.

    A fineness is a whole number from 0 to `FINEST`. Each 100 more divide the KL by about 10.
    """

    def __init__(self, model: BackoffModel, per: str | None = None) -> None:
        allow_choice(per, ("sequence", "token"), "unit of a KL")
        range_coder()  # so that its absence is told before the work
        self._model = model
        self._per = per or "sequence"
        self._n_values = sum(model.counts)
        self._last: BinnedBackoff | None = None

    def at(self, fineness: int) -> QuantizedBackoffModel:
        """The result for this fineness, with its proof. `result.binned.fineness` gives it back."""
        binned = self._binned(min(max(fineness, 0), FINEST))
        model = BackoffModel(binned.tables)
        progress.report(f"proving the KL at {binned.size:,} bytes")
        error = kl(self._model, model, per=self._per)
        return QuantizedBackoffModel(self._model, model, error, self._per, binned.size, binned)

    def within_error(self, max_error: WeightLike | Enclosure) -> QuantizedBackoffModel:
        """Find the fineness by an estimate of the KL, and then prove it."""
        target = Enclosure.of(max_error).lower
        if target <= 0:
            raise InputError("max_error must be above 0, since quantizing always rounds")
        aim = max(float(target), _LEAST_ESTIMATE) if target < _LARGEST_AIM else _LARGEST_AIM
        result = self.at(self._estimated_fineness(aim))
        step = 1
        while result.error.upper > target:
            if result.binned.fineness == FINEST:
                least = f"{float(result.error.upper):.3e} bits per {self._per}"
                raise InputError(f"max_error cannot be met: the finest bins prove a KL of {least}")
            result = self.at(result.binned.fineness + step)
            step *= 8
        return result

    def within_size(self, max_size: int) -> QuantizedBackoffModel:
        limit = to_count(max_size, "max_size")
        least = self._binned(0).size
        if least > limit:
            raise InputError(f"max_size cannot be met: the coarsest bins take {least:,} bytes")
        # Steps of half the width cost one more bit for each value.
        bytes_per_fineness = self._n_values / 8 / (2 * _HALVING)

        def spare(coarseness: int) -> float:
            room = limit - self._binned(FINEST - coarseness).size
            return min(room, _LARGEST_AIM) / bytes_per_fineness

        # Bins begin to split where the fineness makes up for the root of the mean use.
        splitting = _HALVING * math.log2(self._n_values)
        start = FINEST - splitting - spare(FINEST)
        return self.at(FINEST - _least_with_spare(spare, start, _NEAR_SIZE))

    @cached_property
    def _binning(self) -> Binning:
        return Binning(self._model.tables)

    def _estimated_fineness(self, error: float) -> int:
        estimate = _Estimate(self._model, self._per)

        def spare(fineness: int) -> float:
            return _HALVING * math.log2(error / estimate(self._binned(fineness).tables))

        coarse_error = _KL_OF_COARSE_BIN * self._n_values * estimate.tokens
        return _least_with_spare(spare, _HALVING * math.log2(coarse_error / error), _NEAR_ERROR)

    def _binned(self, fineness: int) -> BinnedBackoff:
        if self._last is None or self._last.fineness != fineness:
            progress.report(f"quantizing at the fineness {fineness}")
            self._last = self._binning.at(fineness)
        return self._last


class _Estimate:
    """The KL in floating point, to a model with the same n-grams and the same zeros."""

    def __init__(self, model: BackoffModel, per: str) -> None:
        self._uses = expected_uses(model.tables)
        length = float(self._uses.visits.sum())
        self.tokens = length if per == "sequence" else 1.0  # in one unit of the KL
        self._scale = math.log2(10) * self.tokens / length
        self._original = self._log_likelihood(model.tables)

    def _log_likelihood(self, tables: Tables) -> float:
        terms = [
            (self._uses.ngrams, tables.log_probabilities),
            (self._uses.backoffs, tables.log_backoffs),
            (self._uses.visits, -States(tables).log_sums),
        ]
        return sum(float(uses @ np.where(np.isfinite(logs), logs, 0)) for uses, logs in terms)

    def __call__(self, tables: Tables) -> float:
        return max(_LEAST_ESTIMATE, self._scale * (self._original - self._log_likelihood(tables)))


def _least_with_spare(spare: Callable[[int], float], start: float, near: float) -> int:
    """About the least number where `spare` is not negative, or else `FINEST`.

    Each call takes seconds. `spare` grows by about 1 with each step, so its value is a good guess
    of the distance to go.
    """
    failing = -1
    passing = FINEST + 1
    guess = start
    guesses = 0
    while passing - failing > 1:
        number = min(max(round(guess), failing + 1), passing - 1)
        found = spare(number)
        if 0 <= found <= near:
            return number
        if found < 0:
            failing = number
        else:
            passing = number
        guesses += 1
        guess = number - found + near / 2 if guesses < _MOST_GUESSES else (failing + passing) / 2
    return min(passing, FINEST)
