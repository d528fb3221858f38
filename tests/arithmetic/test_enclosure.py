import itertools
import math
import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
from flint import arb

import exactwfa as ew
from exactwfa.arithmetic.enclosure import between

ROOT = ew.Enclosure.of(2).sqrt()


def test_bounds_hold_at_any_precision():
    for bits in (10, 1000, 20_000):
        narrow = ROOT.refined(bits)
        assert narrow.lower**2 < 2 < narrow.upper**2
        assert narrow.upper - narrow.lower < Fraction(2, 2**bits)


def test_an_enclosure_converts_to_the_nearest_float():
    assert float(ROOT) == math.sqrt(2)
    assert float(ROOT.log()) == math.log(2) / 2


def test_an_enclosure_prints_like_a_number():
    assert str(ROOT) == "1.41421356237310"
    assert f"{(1 - ROOT) / 3:.4f}" == "-0.1381"


def test_the_root_of_a_square_is_exact():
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


def test_infinity_adds_and_compares_like_that_of_floats():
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


def test_formatting_and_rounding_give_as_many_digits_as_are_asked_for():
    assert f"{ROOT:.25f}" == "1.4142135623730950488016887"
    assert round(ROOT * 10**400) == (math.isqrt(8 * 10**800) + 1) // 2
    assert round(ROOT, 3) == 1.414


def test_a_root_of_a_tiny_negative_number_and_a_division_by_zero_are_refused():
    tiny = Fraction(1, 10**200)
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
    assert float(ew.Enclosure.of(2).log()) == math.log(2)


def test_rational_roots_and_logarithms_have_exact_bounds():
    assert ew.Enclosure.of(1).log().upper == 0
    assert ew.Enclosure.of(Fraction(1, 9)).sqrt().upper == Fraction(1, 3)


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


def test_infinity_cannot_be_rounded():
    with pytest.raises(ew.InputError, match="infinite"):
        round(ew.Enclosure.of(math.inf))


def test_an_unbounded_or_negative_interval_is_not_taken_for_zero():
    unbounded = ew.Enclosure(lambda: arb("nan"))
    assert (unbounded.lower, unbounded.upper) == (-math.inf, math.inf)
    with pytest.raises(ew.UndecidedError):
        float(between(-2, -1))


TINY = ROOT / 10**400


@pytest.mark.parametrize(
    ("number", "specification", "text"),
    [
        (ew.Enclosure.of("1e-400"), ".3e", "1.000e-400"),
        (TINY, "e", "1.414214e-400"),
        (TINY, ".3e", "1.414e-400"),
        (ROOT + TINY - ROOT, ".3g", "1.41e-400"),
        (-1 / TINY, ">12.2e", "  -7.07e+399"),
        (ROOT / 10**322, ".5e", "1.41421e-322"),
        (TINY, ".20e", "1.41421356237309504880e-400"),
        (TINY, ".402f", "0." + "0" * 399 + "141"),
        (TINY, ".3f", "0.000"),
        (ROOT * ROOT - 2, ".3f", "0.000"),
        (ROOT * 0, ".1e", "0.0e+00"),
        (ROOT / 1000, ".1e", "1.4e-03"),
    ],
    ids=range(12),
)
def test_formatting_is_not_limited_to_the_range_of_doubles(number, specification, text):
    assert format(number, specification) == text


def test_a_number_of_unknown_sign_is_not_formatted_as_zero():
    assert "+/-" in f"{ROOT + Fraction(1, 10**9000) - ROOT:.3e}"


def test_refining_gives_the_width_that_was_asked_or_refuses():
    for stuck in (pickle.loads(pickle.dumps(ROOT)), ROOT + Fraction(1, 10**9000) - ROOT):
        with pytest.raises(ew.UndecidedError, match="cannot be narrowed to 500 bits"):
            stuck.refined(500)
        assert stuck.lower < stuck.upper


def test_bounds_do_not_depend_on_earlier_questions():
    fresh, used = (ew.Enclosure.of(3).sqrt() for _ in range(2))
    assert used + TINY > used
    (used * 2).refined(5000)
    assert (used.lower, used.upper) == (fresh.lower, fresh.upper)
