import itertools
import math
import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
from flint import arb

import exactwfa as ew
from exactwfa.linalg.enclosure import between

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


RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
NUMBERS = [
    *((ew.Enclosure.of(x), x) for x in (-math.inf, -2, 0, Fraction(1, 2), 1, math.inf)),
    *((ROOT * x, math.sqrt(2) * x) for x in (-1, Fraction(1, 2), 3)),
]


def test_signs_order_and_arithmetic_agree_with_floats():
    for x, a in NUMBERS:
        assert (float(-x), float(abs(x)), bool(x)) == pytest.approx((-a, abs(a), bool(a)))
        for y, b in NUMBERS:
            assert [relation(x, y) for relation in RELATIONS] == [r(a, b) for r in RELATIONS]
            for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
                if (operation is operator.truediv and not b) or math.isnan(c := operation(a, b)):
                    with pytest.raises(ew.InputError, match=r"no result|by zero"):
                        operation(x, y)
                else:
                    assert float(operation(x, y)) == pytest.approx(c)


def test_roots_and_logarithms_agree_with_floats():
    for x, a in NUMBERS:
        for ours, theirs, is_defined in ((x.sqrt, math.sqrt, a >= 0), (x.log, math.log, a > 0)):
            if is_defined:
                assert float(ours()) == pytest.approx(theirs(a))
            else:
                with pytest.raises(ew.InputError, match="has no"):
                    ours()
    assert ew.Enclosure.of(1).log().upper == 0
    assert ew.Enclosure.of(Fraction(1, 9)).sqrt().upper == Fraction(1, 3)
    assert float(ew.Enclosure.of(2).log()) == math.log(2)


def test_an_interval_that_cannot_be_narrowed_claims_no_more_than_it_knows():
    wide = between(1, 2)
    assert wide.lower <= 1 < 2 <= wide.upper < Fraction(21, 10)
    assert "+/-" in str(wide)
    with pytest.raises(ew.UndecidedError):
        float(wide)
    for relation, end in itertools.product(RELATIONS, (wide.lower, Fraction(3, 2), wide.upper)):
        possible = {relation(x, end) for x in (wide.lower, Fraction(3, 2), wide.upper)}
        if len(possible) == 1:
            assert {relation(wide, end)} == possible
        else:
            with pytest.raises(ew.UndecidedError):
                relation(wide, end)


def test_a_small_difference_can_be_refined_and_rounded():
    tiny = Fraction(1, 2**900)
    narrow = (ROOT + tiny - ROOT).refined(100)
    assert narrow.lower <= tiny <= narrow.upper < narrow.lower + tiny / 2**99
    assert float(ROOT - (ROOT + tiny)) == -float(tiny)
    with pytest.raises(ew.InputError, match="infinite"):
        round(ew.Enclosure.of(math.inf))


def test_an_unbounded_or_negative_interval_is_not_taken_for_zero():
    unbounded = ew.Enclosure(lambda: arb("nan"))
    assert (unbounded.lower, unbounded.upper) == (-math.inf, math.inf)
    with pytest.raises(ew.UndecidedError):
        float(between(-2, -1))
