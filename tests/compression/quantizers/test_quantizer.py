from fractions import Fraction

import mpmath
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from exactwfa import compression as c
from proofs_checks.naive_reals import plain_kl, real
from tests.compression.helpers import bits, languages, log_quantizers

quantizers = st.one_of(
    log_quantizers,
    st.builds(c.UniformQuantizer, bits),
    st.builds(c.FixedPointQuantizer, bits),
    st.builds(c.FloatQuantizer, st.sampled_from(["float32", "float16", "bfloat16"])),
)


@settings(max_examples=400)
@given(languages, quantizers)
def test_every_bound_that_we_offer_holds_against_mpmath(p, quantizer):
    sent = {word: quantizer.representative(x) for word, x in p.items()}
    guarantees = [b.value for b in quantizer.bounds(p) if b.is_guarantee] + [quantizer.guarantee(p)]
    if not all(sent.values()):
        assert quantizer.error(p).is_infinite
        assert all(bound.is_infinite for bound in guarantees)
        return
    q = {word: x / sum(sent.values()) for word, x in sent.items()}
    assert quantizer(p) == q
    with mpmath.workprec(800):
        error = plain_kl(p, q)
        assert float(quantizer.error(p)) == pytest.approx(float(error), rel=1e-14, abs=1e-200)
        assert all(
            bound.is_infinite or error <= real(bound.refined(200).upper) for bound in guarantees
        )


def test_bins_are_decided_on_their_edges():
    tiny = Fraction(1, 10**300)
    uniform = c.UniformQuantizer(2)
    edges = [Fraction(1, 4) - tiny, "1/4", 1, 0]
    assert [uniform.representative(x) * 8 for x in edges] == [1, 3, 7, 0]
    assert [c.FixedPointQuantizer(2).representative(x) * 4 for x in ("1/8", "3/8")] == [0, 2]


def test_a_zero_is_not_sent():
    uniform = c.UniformQuantizer(2)
    assert "zero" not in uniform({"zero": 0, "one": 1})


def test_the_spread_bound_is_nearly_reached_and_a_false_one_is_no_guarantee():
    quantizer, n = c.UniformQuantizer(12), 2**12
    p = dict.fromkeys(range(494), Fraction(4, n)) | dict.fromkeys(
        range(-424, 0), Fraction(5, n) - Fraction(1, 2**60)
    )
    p[0] += 1 - sum(p.values())
    assert 0.9999 < quantizer.error(p) / quantizer.guarantee(p) < 1
    [*_, expected] = quantizer.bounds(p)
    assert expected.condition_holds and not expected.is_guarantee
    assert quantizer.error(p) > 100 * expected.value


def test_the_properties_above_draw_every_kind_of_quantizer():
    public = [getattr(c, name) for name in c.__all__ if name.endswith("Quantizer")]
    for kind in set(public) - {c.Quantizer}:
        assert find(quantizers, lambda quantizer, kind=kind: type(quantizer) is kind)
