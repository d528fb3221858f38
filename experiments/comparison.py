"""What the two experiments share: the methods, the tables and the plots."""

import argparse
import multiprocessing
import os
import statistics
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import exactwfa as ew
from exactwfa.display.plots import Panel, plot
from exactwfa.learning import MultitaskSpectralLearner, SpectralLearner, measure


def parser(description):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--plot", type=Path, help="a .png, .svg or .pdf file to draw")
    return options


def bigram(words, alphabet):
    """With a tenth added to every count."""
    pairs = Counter(pair for word in words for pair in pairwise([None, *word, None]))
    states = [None, *alphabet]
    totals = {a: sum(10 * pairs[a, b] + 1 for b in states) for a in states}
    weight = {(a, b): f"{10 * pairs[a, b] + 1}/{totals[a]}" for a in states for b in states}
    arcs = [((a,), b, (b,), weight[a, b]) for a in states for b in alphabet]
    return ew.WFA.from_arcs({(None,): 1}, arcs, {(a,): weight[a, None] for a in states})


def compare(train, test, related, seed, closest=None):
    """Each method's measures on the test words. All choices are made within the training words."""
    alphabet = {a for sample in (train, *related) for word in sample for a in word}
    options = {"alphabet": alphabet, "seed": seed}
    learners = {
        "single task": SpectralLearner(**options).fit(train),
        "pooled": SpectralLearner(**options).fit(
            [w for sample in (train, *related) for w in sample]
        ),
        "multitask": MultitaskSpectralLearner(**options).fit(train, related=related),
        "no projection": MultitaskSpectralLearner(project=False, **options).fit(
            train, related=related
        ),
    }
    if closest:
        learners["4 closest"] = MultitaskSpectralLearner(**options).fit(train, related=closest)
    results = {name: learner.measure(test) for name, learner in learners.items()}
    return results | {"bigram": measure(bigram(train, sorted(alphabet)), test)}


def run_all(job, cells):
    """One process a core, each with one thread."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return dict(zip(cells, pool.map(job, cells), strict=True))


def gains(runs, method, quantity):
    """The mean relative gain over the single task in percent, and its spread over the seeds."""
    by_seed = [
        statistics.mean(
            100 * (1 - getattr(r[method], quantity) / getattr(r["single task"], quantity))
            for r in results
        )
        for results in runs
    ]
    return statistics.mean(by_seed), statistics.stdev(by_seed) if len(by_seed) > 1 else 0


def report(groups):
    """`groups` maps a row's label to a list, over the seeds, of lists of results."""
    methods = list(next(iter(groups.values()))[0][0])[1:]
    for quantity in ("perplexity", "wer"):
        print(f"\n| Target words | Single task: {quantity} | " + " | ".join(methods) + " |")
        print("|---" * (len(methods) + 2) + "|")
        for label, runs in groups.items():
            base = statistics.mean(
                getattr(r["single task"], quantity) for results in runs for r in results
            )
            cells = [
                "{:+.1f} ± {:.1f}".format(*gains(runs, method, quantity)) for method in methods
            ]
            print(f"| {label} | {base:.3f} | " + " | ".join(cells) + " |")


def draw(groups, path):
    methods = [
        name for name in next(iter(groups.values()))[0][0] if name not in ("single task", "pooled")
    ]
    panels = [
        Panel(
            f"gain in {title} (%)",
            {m: [gains(runs, m, quantity)[0] for runs in groups.values()] for m in methods},
            {"single task": 0},
            False,
        )
        for quantity, title in (("perplexity", "perplexity"), ("wer", "WER"))
    ]
    path.write_bytes(plot("target words", list(map(str, groups)), panels, path.suffix))
