import pytest

import exactwfa as ew
from benchmarks.sparse_models import birth_death, weighted_cycle
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.lifting import Lifting
from exactwfa.linalg.closure.wiedemann import Wiedemann
from tests.cases import sparse


def proves_everything(f):
    try:
        return Wiedemann(f.initial, f.matrices).space().is_everything
    except GaveUp:
        return False


@pytest.mark.parametrize("f", [birth_death(150), birth_death(150, "ab"), weighted_cycle(150)])
def test_a_band_or_a_cycle_spans_everything(f):
    assert proves_everything(f.representation.transposed())


def test_one_missing_dimension_is_noticed():
    """The final weights add up to 0, so x - 1 divides their polynomial."""
    arcs = [(i, "a", (i + 1) % 150, 1) for i in range(150)]
    f = ew.WFA.from_arcs({0: 1}, arcs, {0: 1, 1: -1})
    assert not proves_everything(f.representation.transposed())


def test_no_proof_contradicts_the_closure_modulo_primes():
    automata = [sparse(2 + seed % 5, seed, arcs_per_state=2) for seed in range(40)]
    cases = [g.representation for f in automata for g in (f, f + f, f.reverse())]
    verdicts = {
        (proves_everything(f), Lifting(f.initial, f.matrices).space().is_everything) for f in cases
    }
    assert {(True, True), (False, False)} <= verdicts
    assert (True, False) not in verdicts
