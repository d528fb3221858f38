"""Minimization, evaluation and learning from queries, beside ratser and Sage."""

import json
from collections import Counter
from fractions import Fraction

import exactwfa as ew
from benchmarks import peers
from benchmarks.inputs import hidden, random_sparse, symbolic
from benchmarks.timing import (
    DATA,
    PEER_LIMIT,
    beside,
    best,
    heading,
    isolated,
    row,
    seconds,
    times,
)


def _minimization_row(name, lists, *, with_peers=True, limit=PEER_LIMIT):
    ours, minimal = best(ew.WFA.minimize, lambda: ew.WFA(*lists))
    cells = []
    for job, convert in (
        (lambda series: series.rank(), peers.as_ratser),
        (lambda series: series.minimized().dimension(), peers.as_sage),
    ):
        if with_peers:
            peer = isolated(job, lambda convert=convert: convert(*lists), limit)
            assert peer is None or peer[1] == minimal.n_states
        cells.append(beside(ours, peer, limit) if with_peers else "")
    bits = max(max(abs(x.numerator), x.denominator).bit_length() for *_, x in minimal.arcs())
    row(name, minimal.n_states, bits, seconds(ours), *cells)


def dense():
    heading("Dense minimization", "States", "Rank", "Bits", "exactwfa", "ratser", "Sage")
    for n in (4, 8, 16, 32, 64, 128, 256, 512, 1024):
        _minimization_row(n, hidden(n, seed=1), with_peers=n <= 64, limit=60)
    lists = hidden(1024, seed=1)
    peak = isolated(ew.WFA.rank, lambda: ew.WFA(*lists), limit=60)[2]
    print(f"\nPeak memory at 1,024 states, with the input's Fractions: {peak:,} MB.")


def shapes():
    heading("Other shapes", "Input", "Rank", "Bits", "exactwfa", "ratser", "Sage")
    for name, n, options in (
        ("one letter", 64, {"letters": 1}),
        ("26 letters", 32, {"letters": 26}),
        ("200-bit weights", 32, {"weight": lambda rng: rng.getrandbits(200) - 2**199}),
        ("float64 weights", 32, {"weight": lambda rng: Fraction(rng.gauss(0, 1))}),
        ("long echelon basis", 32, {"shears": 300, "shear": lambda rng: rng.getrandbits(24)}),
    ):
        _minimization_row(f"{n} states, {name}", hidden(n, seed=1, **options))
    for name, n, options in (
        ("40 outputs", 64, {"outputs": 40}),
        ("one letter", 1024, {"letters": 1}),
    ):
        _minimization_row(f"{n} states, {name}", hidden(n, seed=1, **options), with_peers=False)


def pautomac():
    heading(
        "PAutomaC", "Target", "States", "Arcs", "Minimize", "ratser", "1,000 test words", "ratser"
    )
    for number in range(1, 25):
        stem = DATA / "pautomac" / f"{number}.pautomac"
        f, words = ew.load(f"{stem}_model.txt"), ew.load_words(f"{stem}.test")
        lists = f.initial, list(f.transitions.values()), f.final
        series = peers.as_ratser(*lists)
        minimizing, _ = best(ew.WFA.minimize, lambda lists=lists: ew.WFA(*lists), 0.2)
        peer = isolated(lambda s: s.rank(), lambda lists=lists: peers.as_ratser(*lists), limit=4)
        evaluating, values = best(
            lambda g, words=words: g.evaluate(words), lambda lists=lists: ew.WFA(*lists), 0.2
        )
        loop = best(lambda _, series=series, words=words: list(map(series.value, words)), budget=0)
        assert values == [Fraction(int(x.p), int(x.q)) for x in loop[1]]
        row(
            number,
            f.n_states,
            f.n_arcs,
            seconds(minimizing),
            beside(minimizing, peer, 4),
            seconds(evaluating),
            beside(evaluating, loop),
        )


def sparse():
    import sympy  # noqa: F401 - loading it is no part of any job

    heading("Sparse and symbolic automata", "Input", "States", "Rank", "Minimize", "Peak memory")
    corpora = [
        Counter(ew.load_words(path)) for path in sorted((DATA / "ud-upos").glob("*.upos.txt"))
    ]
    english = corpora[1]
    joint = {word: [c[word] for c in corpora] for word in set().union(*corpora)}
    for name, build in (
        ("prefix tree of `en_ewt`", lambda: ew.WFA.from_words(english)),
        ("eight languages, one output each", lambda: ew.WFA.from_words(joint)),
        ("star of `en_ewt` (cycles)", lambda: ew.WFA.from_words(english).star()),
        ("random, with cycles: fills in", lambda: random_sparse(10_000)),
        ("dense, two parameters", lambda: symbolic(16, hide=False)),
        ("the same with half the states hidden", lambda: symbolic(16, hide=True)),
    ):
        elapsed, sizes, peak = isolated(
            lambda f: (f.n_states, f.minimize().n_states), build, limit=300
        )
        row(name, *(f"{size:,}" for size in sizes), seconds(elapsed), f"{peak:,} MB")


def queries():
    heading("Guessing a 2-regular sequence", "Sequence", "Rank", "exactwfa", "Sage")
    for name, sequence in (
        ("n^2", lambda n: n * n),
        ("n^15", lambda n: n**15),
        ("s(n)^3 n^3, s the sum of digits", lambda n: (int(n).bit_count() * n) ** 3),
        ("s(n)^5 n^3", lambda n: int(n).bit_count() ** 5 * n**3),
    ):
        ours, learned = best(lambda _, s=sequence: ew.guess_regular_sequence(s, terms=4096))
        peer = isolated(lambda _, s=sequence: peers.sage_guess(s, 4096))
        assert peer is None or peer[1] == learned.automaton.n_states
        row(name, learned.automaton.n_states, seconds(ours), beside(ours, peer))


def literature():
    heading("Small automata from the literature", "States", "Automata", "exactwfa", "Beside ratser")
    listed = json.loads((DATA / "linreps" / "linreps.json").read_text())["representations"]
    groups = {}
    for entry in listed:
        lists = entry["left"], list(entry["mu"].values()), entry["right"]
        ours, minimal = best(ew.WFA.minimize, lambda lists=lists: ew.WFA(*lists), 0.1)
        peer, rank = best(lambda s: s.rank(), lambda lists=lists: peers.as_ratser(*lists), 0.1)
        assert rank == minimal.n_states
        size = "1 to 4" if entry["dimension"] <= 4 else "10 to 27"
        groups.setdefault(size + ", the zero function" * (not rank), []).append((ours, peer / ours))
    for name, measured in groups.items():
        ours, ratios = map(sorted, zip(*measured, strict=True))
        spans = (
            f"{seconds(ours[0])} to {seconds(ours[-1])}",
            f"{times(ratios[0])} to {times(ratios[-1])}",
        )
        row(name, len(measured), *spans)


TABLES = [dense, shapes, literature, pautomac, sparse, queries]
