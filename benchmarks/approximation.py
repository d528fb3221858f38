"""Norms, distances, singular values, approximation, linear systems and recurrences."""

import random
from fractions import Fraction

import exactwfa as ew
from benchmarks import models
from benchmarks.timing import DATA, best, heading, row, seconds
from exactwfa.learning import SpectralLearner


def _pautomac(number):
    return ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")


def _dense(n, k, seed=0):
    return ew.WFA.from_floats(*models.random_signed(n, k, seed))


def _chain(n, step):
    """Left to right, with loops of 9/10 on one letter and steps on another."""
    arcs = [(i, "a", i, Fraction(9, 10)) for i in range(n)]
    arcs += [(i, step, i + 1, Fraction(1, 10)) for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: Fraction(1, 10)})


def _learned():
    words = ew.load_words(DATA / "ud-upos" / "en_ewt.upos.txt")
    return SpectralLearner(50).fit(words).model_


def _from_rounded(f):
    return float(ew.l2_distance(f, f.to_numpy()))


def _time(name, job, prepare):
    elapsed, result = best(job, prepare)
    row(name, seconds(elapsed), result)


def norms():
    heading("Norms and distances", "Job", "Time", "Result")
    learned = _learned()
    for name, prepare in {
        "PAutomaC 3": lambda: _pautomac(3),
        f"a model of {learned.n_states} states learned from en_ewt": learned.trim,
        "50 dense states on 4 letters": lambda: _dense(50, 4),
    }.items():
        _time(f"`norm` of {name}", lambda f: float(f.norm()), prepare)
    for n in 40, 60:
        for step, letters in ("a", "one letter"), ("b", "two letters"):
            name = f"`l2_distance` of a chain of {n} states on {letters} from its rounding"
            _time(name, _from_rounded, _chain(n, step).trim)
    _time(
        "`l2_distance` between two models of 128 dense states",
        lambda pair: float(ew.l2_distance(*pair)),
        lambda: (_dense(128, 2), _dense(128, 2, seed=1)),
    )
    _time(
        "`l2_distance` of 128 dense states from their rounding to 6 decimals",
        lambda pair: float(ew.l2_distance(*pair)),
        lambda: (f := _dense(128, 2), tuple(x.round(6) for x in f.to_numpy())),
    )


def learning_from_queries():
    heading("Learning from queries", "Target", "Time", "States")
    for name, prepare in {
        "a float64 HMM of 30 states": lambda: ew.WFA.from_floats(*models.hmm(30, 4)),
        "a DFA of rank 129": lambda: _dfa(129),
    }.items():
        _time(name, lambda f: ew.learn_from_queries(f).automaton.n_states, prepare)


def _dfa(n):
    rng = random.Random(0)
    moves = {(i, "a"): (i + 1) % n for i in range(n)} | {
        (i, "b"): rng.randrange(n) for i in range(n)
    }
    return ew.from_dfa(0, moves, rng.sample(range(n), n // 2))


TABLES = [norms, learning_from_queries]
