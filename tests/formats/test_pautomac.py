import math
from pathlib import Path

import pytest

import exactwfa as ew
from exactwfa import verifier

RANKS = [63, 19, 25, 10, 9, 18, 12, 49, 38, 49, 47, 12, 60, 7, 26, 49, 22, 24, 55, 9, 50, 55, 32, 5]


@pytest.mark.parametrize("number", range(1, 25))
def test_pautomac_targets(data, number):
    stem = data / "pautomac" / f"{number}.pautomac"
    f = ew.load(f"{stem}_model.txt")
    assert f.rank() == RANKS[number - 1]
    assert verifier.verify(ew.certificate(f))
    values = [float(x) for x in f.minimize().evaluate(ew.load_words(f"{stem}.test"))]
    solution = [float(x) for x in Path(f"{stem}_solution.txt").read_text().split()[1:]]
    mass = math.fsum(values)
    assert [x / mass for x in values] == pytest.approx(solution, rel=1e-9, abs=0)
