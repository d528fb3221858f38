"""From trials of a plain evaluator to the typical error of each value."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.typical.arithmetic import MOST_TRIALS, Arithmetic
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, Array
from exactwfa.testing.typical.precision import Precision

METHODS = "steps", "rescaled", "logsumexp", "logaddexp", "tree", "chunks"
SAMPLES = 4  # trials that are kept, to show how far the errors of different values go together

_NEIGHBOURS = 2  # on each side in time, whose trials count for a value too

# It returns its results by name, each with the trials as its first axis.
Evaluator: TypeAlias = Callable[[Arithmetic], Mapping[str, Array]]
# It takes the typical errors and the sizes of the values, and returns steadier typical errors.
Pooling: TypeAlias = Callable[[Doubles, Doubles], Doubles]


class Typical(NamedTuple):
    """`errors` is infinite where the evaluator gave no finite result.

    Each of the `samples` holds the signed errors of one trial, divided by the typical ones.
    """

    errors: Scaled
    samples: tuple[Doubles, ...]

    @staticmethod
    def of(differences: Doubles, exponents: Doubles | float = 0.0) -> Typical:
        """The errors of the trials are `differences * 2**exponents`."""
        errors = root_mean_square(differences)
        samples = np.nan_to_num(
            differences[-SAMPLES:] / np.where(errors, errors, 1), posinf=0, neginf=0
        )
        return Typical(Scaled.of(errors, exponents), tuple(samples.astype(np.float32)))

    @staticmethod
    def joined(parts: Sequence[Typical]) -> Typical:
        """One after another, as flat arrays."""
        samples = (np.concatenate([[], *(x.samples[k] for x in parts)]) for k in range(SAMPLES))
        return Typical(Scaled.joined([x.errors for x in parts]), tuple(samples))

    def mapped(self, function: Callable[[Doubles], Doubles]) -> Typical:
        """Rearrange the entries."""
        return Typical(self.errors.rearranged(function), tuple(map(function, self.samples)))

    def larger(self, other: Typical) -> Typical:
        """At each value. A method that gave no finite result there does not count."""
        is_kept = (other.errors <= self.errors) | ~np.isfinite(other.errors.mantissa)
        is_kept &= np.isfinite(self.errors.mantissa)
        pairs = zip(self.samples, other.samples, strict=True)
        samples = tuple(np.where(is_kept, ours, theirs) for ours, theirs in pairs)
        return Typical(self.errors.where(is_kept, other.errors), samples)


def typical_errors(
    evaluator: Evaluator,
    precision: Precision,
    pooling: Mapping[str, Pooling],
    trials: int = MOST_TRIALS,
) -> dict[str, Typical]:
    """For each result. A complex one gets a last axis for its parts, which err alike."""
    results = evaluator(Arithmetic(precision, trials))
    twins = evaluator(Arithmetic(precision, trials, is_twin=True))
    found = {}
    for name, twin in twins.items():
        result = np.asarray(results[name])
        differences = np.where(result == twin, 0, result - twin) * _scale(precision)
        typical = Typical.of(differences.real)
        errors = root_mean_square(differences)
        if name in pooling:
            errors = np.fmax(errors, pooling[name](errors, abs(twin).mean(axis=0)))
        typical = typical._replace(errors=Scaled.of(errors))
        if twin.dtype.kind == "c":
            typical = typical.mapped(lambda array: np.stack([array, array], axis=-1))
        found[name] = typical
    return found


def _scale(precision: Precision) -> float:
    """From the errors of a trial to those of the real format."""
    if precision.accumulate != "float64" or precision.operands != "float64":
        return 1.0
    return FLOAT_FORMATS["float64"].unit_roundoff / SHORT_DOUBLE.unit_roundoff


def root_mean_square(numbers: Array) -> Doubles:
    """Along the first axis. It is infinite where a number is not finite."""
    sizes = abs(numbers)
    largest = sizes.max(axis=0)
    shares = sizes / np.where(largest, largest, 1)  # the squares themselves could leave the range
    roots = largest * np.sqrt((shares * shares).mean(axis=0))
    return np.where(np.isfinite(roots), roots, math.inf)


def along_time(errors: Doubles, sizes: Doubles) -> Doubles:
    """Pool over nearby times. Channels stay apart, so that a loud one hides no quiet one."""
    known = np.where(np.isfinite(errors), errors, 0)
    times = np.arange(len(errors))
    offsets = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    nearby = np.clip(times + offsets[:, None], 0, len(errors) - 1)
    # A value that is exact in every trial, as padding is, takes nothing from its neighbours.
    return np.where(errors, root_mean_square(known[nearby]), 0)
