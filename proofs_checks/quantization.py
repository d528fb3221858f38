"""The slides on the error of quantization. There are n = 2^b bins, and h = C / n."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from hypothesis import strategies as st

from proofs_checks import steps
from proofs_checks.ledger import (
    Outcome,
    Parts,
    aside,
    claim,
    conditioned,
    corrected,
    printed,
    variant,
)
from proofs_checks.methods import exactly, for_all, for_each, identity, on_paper, positive
from proofs_checks.naive_reals import Real
from proofs_checks.tools import Tools

# A language is a list of (how many words, the probability of each), so that it may be very large.
Groups: TypeAlias = list[tuple[int, Fraction]]
Case: TypeAlias = Mapping[str, Any]  # the bits b, the cutoff C and the groups, or bins i and j


def error(tools: Tools, groups: Groups, representative: Callable[[Fraction], Fraction]) -> Real:
    """The KL in nats, after renormalization."""
    sent = [representative(x) for _, x in groups]
    total = sum(count * r for (count, _), r in zip(groups, sent, strict=True))
    return sum(
        tools.real(count * x) * tools.ln(x * total / r)
        for (count, x), r in zip(groups, sent, strict=True)
    )


def spread(tools: Tools, ratio: Fraction) -> Real:
    """t - 1 - ln t for t = h / (e^h - 1), where e^h is the given ratio."""
    t = tools.ln(ratio) / tools.real(ratio - 1)
    return t - 1 - tools.ln(t)


@st.composite
def above_four_bins(draw: st.DrawFn) -> Case:
    bits = draw(st.integers(3, 14))
    groups, rest = [], Fraction(2**bits - 4)
    for size in draw(st.lists(st.integers(400, 700) | st.integers(400, 9999), max_size=4)):
        if count := draw(st.integers(0, int(rest * 100 / size))):
            groups.append((count, Fraction(size, 100 * 2**bits)))
            rest -= Fraction(count * size, 100)
    return {"b": bits, "groups": [*groups, (1, (rest + 4) / 2**bits)]}


@st.composite
def above_the_cutoff(draw: st.DrawFn) -> Case:
    groups = draw(
        st.lists(st.tuples(st.integers(1, 200), st.integers(1, 10**4)), min_size=1, max_size=4)
    )
    total = sum(count * x for count, x in groups)
    return {
        "b": draw(st.integers(3, 12)),
        "C": draw(st.integers(40, 80)),
        "groups": [(c, Fraction(x, total)) for c, x in groups],
    }


def uniform_error(tools: Tools, case: Case) -> Real:
    return error(tools, case["groups"], lambda x: tools.uniform_bin(x, case["b"]))


def log_error(tools: Tools, case: Case) -> Real:
    return error(tools, case["groups"], lambda x: tools.log_bin(x, case["b"], case["C"]))


def width(case: Case) -> Fraction:
    return Fraction(case["C"], 2 ** case["b"])


def on_both_edges(bits: int, cutoff: int, number: int, low_share: Fraction) -> Case:
    """Words just inside the two edges of one logarithmic bin, and one word that takes the rest."""
    h = cutoff / 2**bits
    high, low = (
        Fraction(1, math.ceil(math.exp(h * number) * 1.0001)),
        Fraction(1, math.floor(math.exp(h * (number + 1)) * 0.9999)),
    )
    lows = max(1, int(low_share / low))
    highs = max(0, int((1 - lows * low) / high) - 1) if number else 0
    groups = [(lows, low), (highs, high)][: 1 + bool(highs)]
    rest = 1 - lows * low - highs * high
    groups += [(2, rest / 2)] if number and rest > high else [(1, rest)]
    return {"b": bits, "C": cutoff, "groups": groups}


_TINY = Fraction(1, 2**60)
_WORST = {
    "b": 12,
    "groups": [
        (493, Fraction(4, 2**12)),
        (424, Fraction(5, 2**12) - _TINY),
        (1, Fraction(4, 2**12) + 424 * _TINY),
    ],
}


@claim(
    "S1",
    "Slides, Error of Uniform Quantization",
    "Rounding probabilities to n equal bins loses at most 1/8 nat (about 0.18 bits), if none lies between 0 and 4 / n",
)
def uniform_worst_case(cases: int) -> Parts:
    """If the first four bins are empty, uniform quantization has KL ≤ 1 / (8 ln 2) ≈ 0.18 bits.

    That is true, and it stays true with a bound twenty times smaller. Proof: with Y = ln(representative / p), the KL after
    renormalization is ln E e^Y − E Y nats. Adding a constant to Y changes nothing, so let Y lie between 0
    and h, with the mean m. Put t = h / (eʰ − 1). As e^Y lies below its chord, the KL is at most
    ln(1 + m / t) − m, and so at most t − 1 − ln t. With m = θh, the same expression is
    g(h) = ln(1 − θ + θeʰ) − θh, and g″ ≤ 1/4 gives g ≤ h² / 8, which is Hoeffding's lemma.
    From bin 4 up, h = ln(5/4), and the maximum is 0.00897332 bits.
    """
    proof = steps.uniform_bins()
    yield printed(
        "KL ≤ 1/8 nat",
        on_paper(
            proof,
            for_all(
                [above_four_bins()],
                lambda t, x: uniform_error(t, x) <= t.real(Fraction(1, 8)),
                cases,
            ),
        ),
    )
    yield corrected(
        "KL ≤ t − 1 − ln t nats for h = ln(5/4), which is under 0.0089734 bits",
        on_paper(
            proof,
            for_all(
                [above_four_bins()],
                lambda t, x: uniform_error(t, x) <= spread(t, Fraction(5, 4)),
                cases,
            ),
        ),
    )
    share = exactly(
        lambda t: uniform_error(t, _WORST) / spread(t, Fraction(5, 4)), lambda x: 0.9999 < x < 1
    )
    yield corrected("a language of 918 words reaches 99.99% of that", share)
    yield variant(
        "KL ≤ 0.00897 bits",
        exactly(lambda t: uniform_error(t, _WORST) / t.ln(2), lambda x: x <= 0.00897),
    )


def _expected_in_pairs(tools: Tools, i: int, j: int) -> Real:
    """The mean KL in nats for as many pairs (i + u) / n, (j + 1 - u) / n as add up to 1."""

    def of_bin(low: int) -> Real:
        middle = Fraction(2 * low + 1, 2)
        ends = [tools.real(Fraction(x * x, 2)) * tools.ln(x / middle) for x in (low, low + 1)]
        return ends[1] - ends[0] - tools.real(middle / 2)

    return (of_bin(i) + of_bin(j)) / (i + j + 1)


@claim(
    "S2",
    "Slides, Error of Uniform Quantization",
    "On average it loses at most 1 / (8 n ln 2) bits. Condition: n is large for the language",
)
def uniform_expected(cases: int) -> Parts:
    """Under the same condition, with each p uniform in its bin, the expected KL is at most
    1 / (8 n ln 2) bits.

    Condition: n ≥ 2T / 3, where T is the sum of 1 / r over the representatives r of the words. For any one language this holds
    once b is large, and the slides do say "when b is large". They do not say that the language must stay fixed as n grows.
    The counterexample lets it grow: it has n / 16 pairs of words with the probabilities (7 + u) / n and (9 − u) / n, for u uniform in [0, 1].
    They add up to 1, and so do their representatives. The expected KL does not depend on n.

    Proof: let the representatives add up to R. The KL is the sum of p ln(p / r), plus ln R.
    By ln x ≤ x − 1 in both places, it is at most the sum of (p − r)² / r nats.
    Each term has the mean 1 / (12 n² r), so the expected KL is at most T / (12 n²), which gives the printed bound under the condition.
    As r ≥ 4.5 / n, it is also at most k / (54 n) for any k words.
    """

    def growing(tools: Tools) -> dict[str, Real]:
        n = 256
        return {
            "n": n,
            "pairs of words": n // 16,
            "expected bits": _expected_in_pairs(tools, 7, 8) / tools.ln(2),
            "bound": 1 / (8 * n * tools.ln(2)),
        }

    yield printed(
        "for every language and every n",
        exactly(growing, lambda x: x["expected bits"] <= x["bound"]),
    )

    def is_fine(x: Case) -> bool:
        """The condition, for n / (i + j + 1) pairs of words in the bins i and j."""
        pairs = Fraction(x["n"], x["i"] + x["j"] + 1)
        total = pairs * sum(Fraction(2 * x["n"], 2 * x[name] + 1) for name in "ij")
        return bool(x["n"] >= 2 * total / 3)

    layouts = [{"i": i, "j": 2**e - 1 - i} for e in range(4, 8) for i in range(4, 2 ** (e - 1))]

    sized = (x | {"n": (x["i"] + x["j"] + 1) * 2**e} for x in layouts for e in range(6))
    within = for_each(
        (x for x in sized if is_fine(x)),
        lambda t, x: _expected_in_pairs(t, x["i"], x["j"]) <= t.real(Fraction(1, 8 * x["n"])),
    )
    yield conditioned("for n ≥ 2T / 3", on_paper(steps.fine_bins(), within))

    def holds(tools: Tools, x: Case, constant: int = 54) -> object:
        words_per_bin = Fraction(2, x["i"] + x["j"] + 1)  # k / n
        return _expected_in_pairs(tools, x["i"], x["j"]) <= tools.real(words_per_bin / constant)

    yield corrected(
        "it is at most k / (54 n ln 2) for k words",
        on_paper(steps.uniform_residuals(), for_each(layouts, holds)),
    )
    yield variant(
        "it is at most k / (200 n ln 2)", for_each(layouts, lambda t, x: holds(t, x, 200))
    )


@claim(
    "S3",
    "Slides, Error of Uniform Quantization",
    "If k rounding errors are independent and uniform, the rounded probabilities have a sum of mean 1 and variance k / (12 n²)",
)
def quantized_sum(cases: int) -> Parts:
    """If the k residuals are independent and uniform in their bins, the sum r of the
    representatives has E r = 1 and Var r = k / (12 n²).

    r − 1 is the sum of the residuals, so means and variances add. This is a model: for one given
    language, r is a fixed number.
    """
    e, (n, k) = sympy.Symbol("e", real=True), sympy.symbols("n k", positive=True)
    mean, square = (
        sympy.integrate(n * e**power, (e, -1 / (2 * n), 1 / (2 * n))) for power in (1, 2)
    )
    yield printed("E r = 1", identity(1 + k * mean, sympy.S.One))
    yield printed("Var r = k / (12 n²)", identity(k * (square - mean**2), k / (12 * n**2)))
    yield variant("Var r = k / (3 n²)", identity(k * (square - mean**2), k / (3 * n**2)))


@claim(
    "S4",
    "Slides, Error of Uniform Quantization",
    "The log ratio of a probability to its rounded value is largest in size at the low end of a bin",
)
def largest_ratio(cases: int) -> Parts:
    """In bin i ≥ 1, Δ = log(2np / (2i + 1)) is largest in size at the low end, where it is
    log((2i + 1) / 2i) in size.

    The slide says "maximal" and then gives the positive number, so we read it as the size. Δ rises
    with p, so only the two ends need comparing.
    """
    i = sympy.Symbol("i", positive=True)
    low, high = 2 * i / (2 * i + 1), (2 * i + 2) / (2 * i + 1)
    yield printed("|Δ| is larger at the low end than at the high end", positive(1 / low - high))
    yield aside("so is Δ with its sign", positive(low - high))
    yield variant("|Δ| is larger at the high end", positive(high - 1 / low))


def _in_one_wide_bin(number: int, groups: Groups) -> Outcome:
    """S5 for a language that lies in the bin with this number, counted from the top."""
    case: Case = {"b": 3, "C": 80, "groups": groups}

    def facts(tools: Tools) -> dict[str, Real]:
        words = " and ".join(f"{count:g} of probability {float(x):g}" for count, x in groups)
        return {
            "n": 2 ** case["b"],
            "C": case["C"],
            "words": words,
            "their bins from the top": [int(float(-tools.ln(x)) / width(case)) for _, x in groups],
            "KL in nats": log_error(tools, case),
            "bound in nats": width(case) / 2,
        }

    def holds(found: Case) -> object:
        is_language = sum(count * x for count, x in groups) == 1
        applies = is_language and set(found["their bins from the top"]) == {number}
        return not applies or found["KL in nats"] <= float(found["bound in nats"])

    return exactly(facts, holds)


@claim(
    "S5",
    "Slides, Log Quantization",
    "Rounding log probabilities to bins of width h loses at most h / 2 nats. Condition: h ≤ 4, and no word is below the cutoff",
)
def log_worst_case(cases: int) -> Parts:
    """If the first four bins are empty, log quantization has KL ≤ C / (2 n ln 2) bits.

    Condition: h = C / n ≤ 4, and no word is below the cutoff. The slide asks for C and n "sufficiently large", which may mean as much.
    The authors' C = 20 meets the first half with eight bins or more. Empty bins alone are not enough, at either end:
    the bound h / 2 leaves out the renormalization, which matters for very wide bins.

    Proof: by the proof under S1, the KL is at most h² / 8 nats when nothing is below the cutoff, with no need for empty bins.
    That is at most h / 2 for h ≤ 4.
    """

    def holds(tools: Tools, case: Case) -> object:
        return log_error(tools, case) <= tools.real(width(case) / 2)

    likely = [(1, Fraction(4, 5)), (4000, Fraction(1, 20000))]
    rare = [(2 * 10**17, Fraction(4, 10**18)), (10**21, Fraction(2, 10**22))]
    yield printed("with the four lowest bins empty", _in_one_wide_bin(0, likely))
    yield printed("with the four highest bins empty", _in_one_wide_bin(4, rare))
    narrow = above_the_cutoff().filter(lambda case: width(case) <= 4)
    yield conditioned(
        "for C / n ≤ 4, with no word below the cutoff",
        on_paper(steps.narrow_bins(), for_all([narrow], holds, cases)),
    )


@claim(
    "S6",
    "Slides, Log Quantization",
    "If no word is below the cutoff, it loses at most h² / 4 nats, on average and even at worst",
)
def log_expected(cases: int) -> Parts:
    """If no word is below the cutoff, the expected KL of log quantization is at most C² / (4 n² ln 2) bits.

    That is how we read the slide's empty bins. The bound holds with room, since Y stays within h / 2 of 0. By the proof under S1,
    half of the bound covers even the worst case, and the wrong variant shows that 1/8 is nearly sharp.
    If the residual Y is uniform over the mass, the KL is
    ln E e^Y − E Y = ln(sinh(h/2) / (h/2)), which is h² / 24 to leading order.
    """

    def within(constant: Fraction | int) -> Callable[[Tools, Case], object]:
        return lambda tools, case: log_error(tools, case) <= tools.real(width(case) ** 2 / constant)

    h, proof = sympy.Symbol("h", positive=True), steps.spread()
    yield printed(
        "no single language exceeds it",
        on_paper(proof, for_all([above_the_cutoff()], within(4), cases)),
    )
    yield corrected(
        "the worst case is at most C² / (8 n² ln 2)",
        on_paper(proof, for_all([above_the_cutoff()], within(8), cases)),
    )
    mean = sympy.log(sympy.sinh(h / 2) / (h / 2))
    yield corrected(
        "uniform residuals give C² / (24 n² ln 2) as h tends to 0",
        identity(sympy.limit(mean / h**2, h, 0), sympy.Rational(1, 24)),
    )
    edges = (on_both_edges(b, 20, 2 ** (b - 1), Fraction(1, 2)) for b in range(3, 9))
    yield variant(
        "the worst case is at most C² / (8.1 n² ln 2)", for_each(edges, within(Fraction(81, 10)))
    )


@claim(
    "S7",
    "Slides, Log Quantization",
    "The error of one such bin is of the order h³, and below h³ / 8 to leading order (our reading of ∼)",
)
def binning_error(cases: int) -> Parts:
    """The binning error of one log bin, the integral of eˣ − eᵐ over the bin with the midpoint m,
    is ∼ C³ / (8 n³). We read this as an estimate of its order, from above.

    The limits of the integral are garbled in the transcription, and we take the ends of the bin. The
    integral is eᵐ (2 sinh(h/2) − h), which is eᵐ h³ / 24 to leading order, and m < 0. So the order is right, and the printed constant
    is on the safe side. The slide does not say that the ratio of the two sides tends to 1, and it does not.
    """
    h, (m, x) = sympy.Symbol("h", positive=True), sympy.symbols("m x", real=True)
    integral = sympy.integrate(sympy.exp(x) - sympy.exp(m), (x, m - h / 2, m + h / 2))
    leading = sympy.series(integral, h, 0, 4).removeO()
    depth = sympy.Symbol("d", nonnegative=True)
    # 1 / (1 + d) stands for eᵐ, which is any number above 0 and up to 1.
    in_any_bin = leading.subs(m, -sympy.log(1 + depth))
    yield printed(
        "its leading term is a positive multiple of h³",
        positive(sympy.limit(integral / h**3, h, 0)),
    )
    yield printed("that term is below h³ / 8 in every bin", positive(h**3 / 8 - in_any_bin))
    yield aside("that term equals h³ / 8 in the top bin", identity(leading.subs(m, 0), h**3 / 8))
    yield corrected(
        "it is eᵐ C³ / (24 n³) to leading order", identity(leading, sympy.exp(m) * h**3 / 24)
    )
