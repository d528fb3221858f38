import math
import pickle
from fractions import Fraction

import mpmath
import pytest

import exactwfa as ew

ROOT = ew.Enclosure.of(2).sqrt()


def test_bounds_hold_at_any_precision():
    for bits in (10, 1000, 20_000):
        narrow = ROOT.refined(bits)
        assert narrow.lower**2 < 2 < narrow.upper**2
        assert narrow.upper - narrow.lower < Fraction(2, 2**bits)


def test_it_behaves_like_a_number():
    assert float(ROOT) == math.sqrt(2)
    assert float(ROOT.log()) == math.log(2) / 2
    assert str(ROOT) == "1.41421356237310"
    assert f"{(1 - ROOT) / 3:.4f}" == "-0.1381"
    assert ew.Enclosure.of(Fraction(9, 4)).sqrt() == Fraction(3, 2)


def test_comparisons_raise_the_precision_until_they_are_certain():
    with mpmath.workprec(2000):
        below = Fraction(int(mpmath.floor(mpmath.sqrt(2) * 2**1500)), 2**1500)
    assert below < ROOT < below + Fraction(1, 2**1500)
    assert below != ROOT
    assert math.sqrt(2) != ROOT


def test_a_tie_is_undecided():
    with pytest.raises(ew.UndecidedError):
        assert ROOT * ROOT < 2


def test_infinity():
    infinity = ew.Enclosure.of(math.inf)
    assert (infinity + ROOT).is_infinite
    assert ROOT < infinity == math.inf
    assert infinity.lower == float(infinity) == math.inf
    with pytest.raises(ew.InputError):
        infinity - infinity


def test_a_pickle_keeps_the_bounds():
    copy = pickle.loads(pickle.dumps(ROOT))
    assert copy.lower**2 < 2 < copy.upper**2
    assert float(copy) == float(ROOT)


def test_cancellation_never_gives_false_digits():
    tiny = Fraction(1, 10**200)
    assert float((ROOT + tiny - ROOT) / tiny) == 1
    assert float(ROOT * ROOT - 2) == 0
    assert f"{ROOT:.25f}" == "1.4142135623730950488016887"
    assert round(ROOT * 10**400) == (math.isqrt(8 * 10**800) + 1) // 2
    assert round(ROOT, 3) == 1.414
    for impossible in (lambda: (ROOT - (ROOT + tiny)).sqrt(), lambda: 1 / (ROOT * 0)):
        with pytest.raises(ew.InputError):
            impossible()


def test_a_long_sum_can_be_refined():
    assert abs(sum([ROOT] * 3000).refined(200) - 3000 * ROOT) < Fraction(1, 2**180)
