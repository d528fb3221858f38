"""Send even tiny automata to each engine of the closure, also with the worst primes first,
and down the routes that are meant for large ones."""

import math
from contextlib import contextmanager
from itertools import chain

import pytest

from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import chooser, modular
from exactwfa.linalg.closure.elimination import Elimination
from exactwfa.linalg.closure.lifting import Lifting
from exactwfa.linalg.closure.other_fields import dense_engine
from exactwfa.linalg.matrix import common_field

ENGINES = ["default", "elimination", "modular", "bad primes"]
_AS_IF_LARGE = {
    "ALL_PAIRS": 0,
    "DEEP_AUTOMATON": 0,
    "LONG_RECURRENCE": 0,
    "BUDGET_BASE": 0,
    "BUDGET_PER_DIMENSION": 0,
    "EXACT_SAMPLING": 0,
    "FEW_PRODUCTS": 0,
    "FEW_COPIES": 0,
    "FEW_STEPS": 0,
    "LARGE_AUTOMATON": 0,
    "LARGE_SYSTEM": 1,
    "CELLS_PER_ENTRY": 0,
    "LEAF_ROWS": 2,
    "LONG_WORD": 1,
    "ORDERED_SPACE": 0,
    "SCREENED_MATRICES": 0,
    "SCREENED_SPACE": 0,
    "SCREENING_COLUMNS": 2,
    "SHORT_CHAIN": 0,
    "SMALL_CYCLE": 0,
    "SMALL_MINOR": 0,
    "LONG_WEIGHT": 0,
    "SMALL_MATRIX": 0,
}


@contextmanager
def as_if_large():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in _AS_IF_LARGE.items():
            patch.setattr(thresholds, name, value)
        yield


@contextmanager
def using(engine):
    usual_engines, usual_primes = chooser.engines, modular.primes

    def only_that_engine(start, matrices):
        field = common_field([start, *matrices])
        if engine == "default" or field.has_parameters:
            return usual_engines(start, matrices)
        if engine == "elimination":
            return [Elimination(start, matrices, math.inf)]
        return [Lifting(start, matrices) if field.is_rational else dense_engine(start, matrices)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chooser, "engines", only_that_engine)
        if engine == "bad primes":
            patch.setattr(modular, "primes", lambda n: chain([3, 2, 5, 7, 11, 13], usual_primes(n)))
        yield
