"""Judge floating-point values against a reference: by balls where they decide, else exactly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from exactwfa.automata.wfa import WFA, record
from exactwfa.automata.words import Word, shortlex, word_text
from exactwfa.errors import InputError
from exactwfa.linalg.enclosure import dyadic
from exactwfa.linalg.float_formats import FloatFormat
from exactwfa.linalg.weights import binary_value, rounded_text
from exactwfa.testing.rounding import MARGIN, WIDE_FORMAT, Array, Evaluation, Wide, to_wide

Values = Sequence[Sequence[Any]]  # of floats or exact rationals


class Tolerance(NamedTuple):
    """The rounding bound of `dtype`, unless (rtol, atol) are given."""

    dtype: FloatFormat
    explicit: tuple[fmpq, fmpq] | None = None
    is_log: bool = False

    def __str__(self) -> str:
        if self.explicit is None:
            return f"the {self.dtype.name} rounding bound" + " for logarithms" * self.is_log
        return "rtol={}, atol={}".format(*(rounded_text(x, 3) for x in self.explicit))


@dataclass(frozen=True)
class Failure:
    """One wrong value. `expected` is exact, or a logarithm to 128 bits; None stands for log 0."""

    word: Word
    output: int
    actual: Any  # a float, or the exact value of a model
    expected: Any
    allowed: Any
    excess: float  # the log of the error over the allowed error


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. `str()` gives the report that `assert_close` raises."""

    n_words: int
    n_failed: int
    n_uninformative: int
    shortest_failing_word: Word | None
    worst_failing_word: Word | None
    _report: str

    @property
    def passed(self) -> bool:
        """No word failed, and the bound was narrow enough to mean something on at least one."""
        return not self.n_failed and self.n_uninformative < self.n_words

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._report


def judge(
    reference: WFA, words: Sequence[Word], actual: Values, tolerance: Tolerance
) -> Comparison:
    with np.errstate(all="ignore"):
        failures, is_informative = _examine(reference, words, actual, tolerance)
    failing = {failure.word for failure in failures}
    n_failed = sum(word in failing for word in words)
    n_uninformative = int((~is_informative).sum())
    shortest = min(failures, key=lambda failure: shortlex(failure.word), default=None)
    worst = max(failures, key=lambda failure: (failure.excess, -len(failure.word)), default=None)
    if shortest and worst:
        lines = [f"{n_failed} of {len(words)} words are wrong by more than {tolerance}."]
        lines += _described("shortest", shortest, reference, tolerance)
        lines += _described("worst", worst, reference, tolerance) if worst != shortest else []
    elif n_uninformative < len(words):
        lines = [f"{len(words) - n_uninformative} words agree within {tolerance}."]
    else:
        lines = ["Inconclusive: no word was informative. Use shorter words, or give rtol and atol."]
    if n_uninformative:
        lines.append(f"On {n_uninformative} words the bound is too wide to tell anything.")
    first, second = (failure.word if failure else None for failure in (shortest, worst))
    return Comparison(len(words), n_failed, n_uninformative, first, second, "\n".join(lines))


def _examine(
    reference: WFA, words: Sequence[Word], given: Values, tolerance: Tolerance
) -> tuple[list[Failure], Array]:
    """The failures, and which words were informative."""
    balls = Evaluation(record(reference), words)
    wide = [[x if type(x) is float else to_wide(x) for x in row] for row in given]
    actual = np.array(wide, Wide).reshape(balls.center.shape)
    target, slack = balls.center.copy(), balls.radius
    is_settled = abs(target) > 2 * slack  # the sign is known, and the size roughly
    # Whether a long sum of signed paths is exactly 0 is dear to learn, and changes no verdict.
    is_settled |= balls.has_signed_paths & (balls.lengths > 16)
    if tolerance.is_log:
        is_settled = target > 2**20 * slack
        target = np.log(target)
        slack = 2 * slack / balls.center + 16 * WIDE_FORMAT.unit_roundoff * abs(target)
    allowed = _allowed(balls, target, slack, tolerance)
    is_settled &= (
        abs(actual - target) + slack + 4 * WIDE_FORMAT.unit_roundoff * abs(actual)
    ) * MARGIN <= allowed

    rows = (~is_settled.all(axis=1)).nonzero()[0].tolist()
    exact = {}
    for i, values in zip(rows, reference._rows([words[i] for i in rows]), strict=True):
        for j, value in enumerate(values):
            exact[i, j] = x = _log(value, words[i]) if tolerance.is_log else value
            target[i, j] = -np.inf if x is None else to_wide(x)
    if rows and tolerance.is_log:
        allowed = _allowed(balls, target, slack, tolerance)

    is_informative, is_excused = np.ones(actual.shape, bool), np.zeros(actual.shape, bool)
    if tolerance.explicit is None and tolerance.is_log:
        # Where signed paths cancel, a rounded sum may have any sign, and so any logarithm.
        is_zero = target == -np.inf
        is_excused = np.where(is_zero, balls.has_signed_paths, allowed == np.inf)
        is_informative = ~is_excused & (is_zero | (2 * allowed < 1))
    elif tolerance.explicit is None:
        scale = abs(target) - slack * is_settled
        for place, x in exact.items():
            scale[place] = scale[place] if x else 1
        is_excused = ~np.isfinite(actual) & balls.may_overflow(tolerance.dtype)
        is_informative = ~is_excused & (2 * allowed < scale)
    elif not tolerance.is_log:
        # A float cannot be near, in relative terms, to a value outside the range of its format.
        least, most = (
            np.ldexp(Wide(1), e)
            for e in (1 - tolerance.dtype.max_exponent, tolerance.dtype.max_exponent)
        )
        is_float = np.array([[type(x) is float for x in row] for row in given], bool).reshape(
            actual.shape
        )
        underflows = (abs(target) < least) & (abs(actual) < least) & ~is_settled
        for place, x in exact.items():
            underflows[place] &= bool(x)
        is_excused = is_float & (underflows | ((abs(target) > most) & ~np.isfinite(actual)))
        is_informative = ~is_excused
    failures = []
    for (i, j), x in exact.items():
        failure = _failure(words[i], j, given[i][j], x, allowed[i, j], tolerance)
        if failure and not is_excused[i, j]:
            failures.append(failure)
            is_informative[i, j] = True
    return failures, is_informative.any(axis=1)


def _allowed(balls: Evaluation, target: Array, slack: Array, tolerance: Tolerance) -> Array:
    if tolerance.explicit is not None:
        rtol, atol = map(to_wide, tolerance.explicit)
        return atol + rtol * (abs(target) - slack)
    if tolerance.is_log:
        return balls.allowed_log_error(tolerance.dtype, target)
    return balls.allowed_error(tolerance.dtype)


def _log(value: fmpq, word: Word) -> fmpq | None:
    if value < 0:
        raise InputError(f"the reference is negative on {word_text(word)}, and has no logarithm")
    with ctx.workprec(128):
        ball = arb(value - 1).log1p() if abs(value - 1) * 2 < 1 else arb(value).log()
        return dyadic(ball.mid()) if value else None


def _failure(
    word: Word, output: int, actual: Any, expected: Any, bound: Any, tolerance: Tolerance
) -> Failure | None:
    if expected is None:
        return (
            None
            if type(actual) is float and actual == -math.inf
            else Failure(word, output, actual, None, None, math.inf)
        )
    if tolerance.explicit is not None:
        allowed = tolerance.explicit[1] + tolerance.explicit[0] * abs(expected)
    else:
        allowed = binary_value(bound) if np.isfinite(bound) else None
    if not _is_finite(actual):
        return Failure(word, output, actual, expected, allowed, math.inf)
    if allowed is None or (error := abs(binary_value(actual) - expected)) <= allowed:
        return None
    excess = float(arb(error / (allowed or tolerance.dtype.ulp(expected))).log())
    return Failure(word, output, actual, expected, allowed, excess)


def _is_finite(value: Any) -> bool:
    return type(value) is not float or math.isfinite(value)


def _described(title: str, failure: Failure, reference: WFA, tolerance: Tolerance) -> list[str]:
    shown = word_text(failure.word[:60], reference.alphabet) + "..." * (len(failure.word) > 60)
    actual = failure.actual if type(failure.actual) is float else rounded_text(failure.actual)
    output = f", output {failure.output}" * reference.is_vector_valued
    lines = [
        f"  {title}: {shown} (length {len(failure.word)}{output})",
        f"    actual    {actual}",
        f"    expected  {'-inf' if failure.expected is None else rounded_text(failure.expected)}",
    ]
    if failure.expected is not None and _is_finite(failure.actual):
        error = abs(binary_value(failure.actual) - failure.expected)
        ulps = rounded_text(error / tolerance.dtype.ulp(failure.expected), 3)
        relative = rounded_text(error / abs(failure.expected), 3) if failure.expected else "inf"
        lines.append(f"    error     {rounded_text(error, 3)} ({ulps} ulps, relative {relative})")
    if failure.allowed is not None:
        lines.append(f"    allowed   {rounded_text(failure.allowed, 3)}")
    return lines
