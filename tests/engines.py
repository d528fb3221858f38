"""Send even tiny automata down each path of the closure, also with the worst primes first."""

from contextlib import contextmanager
from itertools import chain

import pytest

from exactwfa.linalg import closure, independent, modular
from exactwfa.linalg.elimination import Echelon

ENGINES = ["default", "elimination", "modular", "unlucky primes"]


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
