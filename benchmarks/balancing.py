"""Singular values, truncations and the singular value automaton."""

from fractions import Fraction
from functools import partial

import numpy as np

import exactwfa as ew
from benchmarks import models
from benchmarks.approximation import _system
from benchmarks.timing import DATA, best, heading, row, seconds
from exactwfa.systems import LinearSystem

_KEPT = 9


def _rates(slowest, n=50):
    return [Fraction(f"{rate:.3g}") for rate in np.geomspace(slowest, 0.9, n)]


def _chain(rates, step="a"):
    arcs = [(i, "a", i, 1 - rate) for i, rate in enumerate(rates)]
    arcs += [(i, step, i + 1, rate) for i, rate in enumerate(rates[:-1])]
    return ew.WFA.from_arcs({0: 1}, arcs, {len(rates) - 1: rates[-1]})


def _continuous_chain(rates):
    n = len(rates)
    a = [[rates[j] * ((i == j + 1) - (i == j)) for j in range(n)] for i in range(n)]
    return LinearSystem(a, [1] + [0] * (n - 1), [0] * (n - 1) + [1], continuous=True)


def _dense(n):
    return ew.WFA.from_floats(*models.random_signed(n, 2, 0))


def _values(model):
    return float(model.singular_values()[-1])


def _truncated(model):
    kept = min(_KEPT, len(model.singular_values()) // 2)
    result = model.approximate(kept) if type(model) is LinearSystem else ew.approximate(model, kept)
    return float(result.error)


def _balanced(f):
    return float(ew.WFA.balanced(f).error)


def _table(title, prepared):
    heading(title, "Model", "Least value", "`singular_values`", "`approximate`", "`balanced`")
    for name, prepare in prepared.items():
        elapsed, least = best(_values, prepare, budget=0)
        jobs = [_truncated] if type(prepare()) is LinearSystem else [_truncated, _balanced]
        others = [seconds(best(job, prepare, budget=0)[0]) for job in jobs]
        row(name, f"{least:.0e}", seconds(elapsed), *others, *[""] * (2 - len(jobs)))


def decay_chains():
    chains = {
        "rates from 1e-4": partial(_chain, _rates(1e-4)),
        "rates from 1e-9": partial(_chain, _rates(1e-9)),
        "rates from 1e-9, two letters": partial(_chain, _rates(1e-9), "b"),
        "loops from 1e-9": partial(_chain, [1 - rate for rate in _rates(1e-9)]),
        "rates from 1e-9, continuous": partial(_continuous_chain, _rates(1e-9)),
    }
    _table("Decay chains of 50 states", chains)


def balancing():
    prepared = {f"{n} dense states": partial(_dense, n) for n in (16, 32, 64)}
    for path in sorted((DATA / "pautomac").glob("*_model.txt"))[::6]:
        prepared[f"PAutomaC {path.name.split('.')[0]}"] = partial(ew.load, path)
    for name in "ammonia_reactor", "drum_boiler", "j100_jet_engine", "cd_player":
        prepared[name] = partial(_system, name)
    _table("Balancing", prepared)


TABLES = [decay_chains, balancing]
