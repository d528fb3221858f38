"""The conformance suite for quantizers and for floating-point KL divergences."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from exactwfa import compression
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.compression.quantizers.log_quantizer import bin_width
from exactwfa.compression.quantizers.quantizer import checked_quantizer
from exactwfa.errors import to_count
from exactwfa.testing.bounds.logarithms import EXP_LOG_ULPS
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF
from exactwfa.testing.suites.subject import TIMEOUT, Array, Fault, Subject
from exactwfa.types import FloatArray


def check_quantizer(
    function: Callable[[FloatArray], object] | None,
    reference: compression.Quantizer,
    *,
    kl: Callable[[FloatArray, FloatArray], object] | None = None,
    cases: int = 300,
    seed: int = 0,
    timeout: float | None = TIMEOUT,
) -> None:
    """Test `function(p) -> q` against one of our quantizers, and `kl(p, q)` against the KL in bits.

    p and q are float64 vectors. Each p adds up to exactly 1, and may hold zeros, edges of uniform
    bins and values below a cutoff. A case that rounding could push into another logarithmic bin
    is not held against the function.

    Parameters
    ----------
    function : callable or None
        Pass None to test only `kl`.
    reference : Quantizer
    kl : callable, optional
    cases, seed, timeout
        As for `check_evaluator`.

    Raises
    ------
    AssertionError
        With a small case that fails, and code that reproduces it.

    Examples
    --------
    >>> from scipy.special import rel_entr
    >>> from exactwfa.compression import UniformQuantizer
    >>> from exactwfa.testing import check_quantizer
    >>> def kl(p, q):
    ...     return rel_entr(p, q).sum() / math.log(2)
    >>> check_quantizer(None, UniformQuantizer(4), kl=kl, cases=10)
    """
    __tracebackhide__ = True
    checked_quantizer(reference)
    vectors = list(_vectors(cases, seed))
    for tested, fault_in in ((function, _quantizer_fault), (kl, _kl_fault)):
        if tested is not None:
            subject = Subject(tested, timeout)
            subject.check(vectors, partial(fault_in, subject, reference), _smaller)


def _vectors(count: int, seed: int) -> Iterator[Array]:
    """Multiples of 2^-53 at most, so that their sum is exact in any order."""
    rng = np.random.default_rng(to_count(seed, "a seed"))
    for number in range(to_count(count, "the number of cases", 1)):
        size = int(rng.integers(1, 3 + min(number // 3, 40)))
        grid = 2.0 ** rng.choice([2, 4, 8, 12, 53, 53, 53])
        weights = np.exp(-rng.random(size) * rng.choice([1, 8, 36])) * (rng.random(size) < 0.85)
        p = np.floor(weights / (weights.sum() or 1) * grid) / grid
        p[p.argmax()] += 1 - math.fsum(p)
        if math.fsum([*p, -1]) == 0:
            yield p


def _smaller(p: Array) -> Iterator[Array]:
    """Move one entry's mass to the largest of the others."""
    for i in range(len(p) if len(p) > 1 else 0):
        rest = np.delete(p, i)
        rest[rest.argmax()] += p[i]
        yield rest


def _expected(reference: compression.Quantizer, p: Array) -> Array | None:
    """None if the result is not defined, or could depend on how a logarithm is rounded."""
    exact = compression.Distribution.from_floats(dict(enumerate(p.tolist())))
    if not reference.representative(max(exact.values())):
        return None
    if isinstance(reference, compression.LogQuantizer):
        nudge = Fraction(1, 2**40)
        sides = [
            [reference.representative(min(Fraction(1), x * (1 + e))) for x in exact.values()]
            for e in (-nudge, nudge)
        ]
        if reference.bits <= 36 and sides[0] != sides[1]:
            return None
    q = reference(exact)
    return np.array([float(q.get(i, 0)) for i in range(len(p))])


def _quantizer_fault(subject: Subject, reference: compression.Quantizer, p: Array) -> Fault | None:
    if (expected := _expected(reference, p)) is None:
        return None
    if isinstance(result := subject.call({"p": p}), Fault):
        return result
    # The roundings of a sum, and those of an exponent as large as the smallest logarithm.
    depth = -math.log(expected[expected > 0].min()) + math.log(len(p)) + 1
    allowed = 4 * UNIT_ROUNDOFF * (len(p) + 2 * EXP_LOG_ULPS * (1 + depth))
    if isinstance(reference, compression.LogQuantizer) and reference.bits > 36:
        allowed += 4 * bin_width(reference)  # a neighbouring bin
    with suppress(TypeError, ValueError):
        actual = np.asarray(result, float)
        if actual.shape == p.shape and (abs(actual - expected) <= allowed * expected).all():
            return None
    shown = result.tolist() if isinstance(result, np.ndarray) else result
    return Fault(f"It gave {shown!r},\nbut {reference} gives {expected.tolist()}.", {"p": p})


def _kl_fault(subject: Subject, reference: compression.Quantizer, p: Array) -> Fault | None:
    quantized, backwards = _expected(reference, p), p[::-1].copy()
    others = [backwards, p] if quantized is None else [quantized, backwards]
    for q in others:
        if isinstance(result := subject.call(arguments := {"p": p, "q": q}), Fault):
            return result
        expected, allowed = _enclosed_kl(p, q)
        with suppress(TypeError, ValueError):
            if _is_near(float(result), expected, allowed):
                continue
        truth = f"the KL is {expected} bits, give or take {allowed:.2g}"
        return Fault(f"It gave {result!r}, but {truth}.", arguments)
    return None


def _is_near(value: float, expected: Enclosure, allowed: float) -> bool:
    if expected.is_infinite:
        return value == math.inf
    return math.isfinite(value) and abs(expected - value) <= allowed


def _enclosed_kl(p: Array, q: Array) -> tuple[Enclosure, float]:
    """Rounded weights may add up to more than 1, so they are halved, which adds exactly one bit."""
    halved = {i: Fraction(x) / 2 for i, x in enumerate(q.tolist())}
    expected = compression.kl(dict(enumerate(map(Fraction, p.tolist()))), halved) - 1
    both = (p > 0) & (q > 0)
    size = float(p[both] @ (2 - np.log2(p[both]) + abs(np.log2(q[both]))))
    return expected, (len(p) + 4 * EXP_LOG_ULPS + 4) * UNIT_ROUNDOFF * size
