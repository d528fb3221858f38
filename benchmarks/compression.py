"""Quantization beside plain mpmath, bounds for automata, packed sizes, and divergences."""

import lzma
import math
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np

import exactwfa as ew
from benchmarks.implementations import left_to_right
from benchmarks.sparse_models import ngram, tag_sentences, zipf_sentences
from benchmarks.timing import DATA, beside, best, heading, row, seconds
from exactwfa.compression import LogQuantizer, entropy, fewest_bits, kl, quantize, total_variation
from exactwfa.formats.files import serialized
from exactwfa.learning import measure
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
        "A sweep of 16 logarithmic quantizers, with each KL for one draw",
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
        "Quantized PAutomaC targets, 8 bits, with the KL per sequence",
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


def packed_sizes():
    heading(
        "Packed PAutomaC targets, at a proven KL of at most 1e-3 per sequence",
        *("Target", "Bits", "Proven KL per sequence", "Text", "xz -9e", "Packed", "Share"),
    )
    for number in range(1, 25):
        f = ew.load(source := DATA / "pautomac" / f"{number}.pautomac_model.txt")
        result = quantize(f, LogQuantizer(bits := fewest_bits(f, "1e-3")))
        text, packed = source.read_bytes(), len(serialized(result, "ewz"))
        xz = len(lzma.compress(text, preset=9 | lzma.PRESET_EXTREME))
        sizes = (f"{size:,}" for size in (len(text), xz, packed))
        row(number, bits, f"{result.error:.1e}", *sizes, f"{packed / xz:.0%}")


def _rows_normalized_in_floats(n, k):
    weights = np.random.default_rng(0).random((n, k * n + 1))
    weights[:, -1] *= k * n / 10
    weights /= weights.sum(axis=1, keepdims=True)
    return ew.WFA.from_floats(np.full(n, 1 / n), np.hsplit(weights[:, :-1], k), weights[:, -1])


def divergences():
    heading("Divergences, quantization and measures on users' models", "Job", "Time", "Result")
    tags, sentences = tag_sentences(), zipf_sentences(300, 1000)
    half, trigram, fourgram = ngram(tags[:2000], 3), ngram(tags, 3), ngram(tags, 4)
    of_words, dense = ngram(sentences, 3), _rows_normalized_in_floats(200, 4)
    target = ew.load(DATA / "pautomac" / "3.pautomac_model.txt").normalize()
    test = Counter(ew.load_words(DATA / "pautomac" / "3.pautomac.test"))
    rounded = quantize(target, LogQuantizer(8)).automaton
    jobs = {
        "`kl` of its sample against the tag 4-gram": lambda: kl(Counter(tags), fourgram),
        "`quantize` of the tag 4-gram": lambda: quantize(fourgram, LogQuantizer(8)).error,
        "`quantize` of 200 float64 states": lambda: quantize(dense, LogQuantizer(8)).error,
        "`kl` of 1,000 words against normalized PAutomaC 3": lambda: kl(test, target),
        f"`measure` of a word trigram of {of_words.n_states:,} states": lambda: round(
            measure(of_words, sentences).perplexity, 4
        ),
        "`kl` of two tag trigrams": lambda: kl(half, trigram),
        "`total_variation` of them": lambda: total_variation(half, trigram),
        "`entropy` of PAutomaC 3": lambda: entropy(target),
        "`kl` of it against its 8-bit version": lambda: kl(target, rounded),
    }
    for name, job in jobs.items():
        elapsed, shown = best(lambda _, job=job: str(job()), budget=1)
        row(name, seconds(elapsed), shown)


def _deterministic_in_floats(targets):
    """The letter a leads from the state i to `targets[i, a]`."""
    n, k = targets.shape
    weights = np.random.default_rng(0).random((n, k + 1)) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    arcs = [(i, f"w{a}", int(j), Fraction(weights[i, a])) for (i, a), j in np.ndenumerate(targets)]
    return ew.WFA.from_arcs({0: 1}, arcs, dict(enumerate(map(Fraction, weights[:, k]))))


def _packing_times(f, path):
    quantizing, result = best(lambda _: quantize(f, LogQuantizer(8)), budget=0)
    saving, _ = best(lambda _: ew.save(result, path), budget=0)
    loading, loaded = best(lambda _: ew.load(path), budget=0)
    assert loaded.representation == result.automaton.representation
    proving, _ = best(lambda _: str(result.error), budget=0)
    return quantizing, saving, loading, proving


def large_automata():
    heading(
        "Quantizing 360,000 arcs with float64 weights to 8 bits",
        *("Model", "`quantize`", "`save`", "`load`", "`error`", "Bytes"),
    )
    models = {
        "a bigram model of 600 words": np.tile(np.arange(600), (600, 1)),
        "40,000 states, 9 letters": np.random.default_rng(0).integers(0, 40_000, (40_000, 9)),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.ewz"
        for name, targets in models.items():
            times = _packing_times(_deterministic_in_floats(targets), path)
            row(name, *map(seconds, times), f"{path.stat().st_size:,}")


TABLES = [sweeps, pautomac_bounds, packed_sizes, divergences, large_automata]
