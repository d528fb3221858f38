"""Quantization sweeps beside plain mpmath, and the tightness of the bounds for automata."""

import math

import mpmath
import numpy as np

import exactwfa as ew
from benchmarks.implementations import left_to_right
from benchmarks.timing import DATA, beside, best, heading, row, seconds
from exactwfa.compression import LogQuantizer, fewest_bits, kl, quantize
from proofs_checks.naive_reals import log_representative


def _sweep(counts):
    return [float(kl(counts, LogQuantizer(bits)(counts))) for bits in range(1, 17)]


def _mpmath_row(counts, bits):
    with mpmath.workprec(128):
        total = mpmath.mpf(sum(counts.values()))
        p = [count / total for count in counts.values()]
        sent = [log_representative(x, bits, 20, "midpoint") for x in p]
        mass = mpmath.fsum(sent)
        return float(
            mpmath.fsum(x * mpmath.log(x * mass / y) for x, y in zip(p, sent, strict=True))
            / mpmath.ln2
        )


def sweeps():
    heading(
        "A sweep of 16 logarithmic quantizers, with each KL",
        "Counts",
        "exactwfa",
        "mpmath (16 times one row)",
    )
    rng = np.random.default_rng(0)
    for size in (100_000, 1_000_000):
        for name, values in (
            ("Zipf", 10**7 // np.arange(1, size + 1)),
            ("all different", rng.integers(1, 10**9, size)),
        ):
            counts = {f"w{i}": x for i, x in enumerate(values.tolist())}
            ours, errors = best(lambda _, counts=counts: _sweep(counts), budget=0)
            peer = ""
            if size == 100_000:
                elapsed, error = best(lambda _, counts=counts: _mpmath_row(counts, 8), budget=0)
                assert math.isclose(error, errors[7], rel_tol=1e-12)
                peer = beside(ours, [16 * elapsed])
            row(f"{size:,}, {name}", seconds(ours), peer)


def _sampled_kl(f, g, count=20_000):
    """By the estimator r - 1 - ln r, whose terms are small and never negative."""
    words = f.sample(count)

    def logs(h):
        initial, transitions, final = h.to_numpy()
        return np.log([left_to_right(initial, transitions, final, word) for word in words])

    gaps = logs(g) - logs(f)
    return float((np.expm1(gaps) - gaps).mean() / math.log(2))


def pautomac_bounds():
    heading(
        "Quantized PAutomaC targets, 8 bits",
        "Target",
        "Measure",
        "Proven",
        "Sampled",
        "Ratio",
        "Bits for 1e-4",
    )
    for number in range(1, 25):
        f = ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")
        result = quantize(f, LogQuantizer(8))
        proven, sampled = float(result.error), _sampled_kl(f, result.automaton)
        row(
            number,
            result.measure,
            f"{proven:.2e}",
            f"{sampled:.2e}",
            f"{proven / sampled:.2f}",
            fewest_bits(f, "1e-4"),
        )


TABLES = [sweeps, pautomac_bounds]
