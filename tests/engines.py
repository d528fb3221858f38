"""Send even tiny automata down each path of the closure, also with the worst primes first,
and down the paths that are meant for large ones."""

from contextlib import contextmanager
from itertools import chain

import pytest

from exactwfa.linalg.closure import chooser as closure
from exactwfa.linalg.closure import independent, modular
from exactwfa.linalg.closure.elimination import Echelon

ENGINES = ["default", "elimination", "modular", "unlucky primes"]
_AS_IF_LARGE = {
    "automata.concatenation._FEW_COPIES": 0,
    "automata.distance._PLAIN_STATES": 0,
    "automata.pairings._MOST_FOR_ALL_PAIRS": 0,
    "automata.representation._LARGE": 0,
    "linalg.matrix._FEW_ENTRIES": 0,
    "linalg.modular._LEAF_ROWS": 2,
    "linalg.path_products._LONG_PATH": 1,
    "linalg.path_products._PLAIN_WORK": -1,
    "linalg.spectral_radius._SMALL": 0,
}


@contextmanager
def as_if_large():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in _AS_IF_LARGE.items():
            patch.setattr(f"exactwfa.{name}", value)
        yield


@contextmanager
def using(engine):
    with pytest.MonkeyPatch.context() as patch:
        if engine != "default":
            usual = closure.affordable_echelon

            def echelon(start, matrices):
                if any(part.is_symbolic for part in (start, *matrices)):
                    return usual(start, matrices)
                return Echelon() if engine == "elimination" else None

            patch.setattr(closure, "TINY", -1)
            for module in (closure, independent):
                patch.setattr(module, "affordable_echelon", echelon)
        if engine == "unlucky primes":
            primes = modular.primes
            patch.setattr(modular, "primes", lambda n: chain([3, 2, 5, 7, 11, 13], primes(n)))
        yield
