import mpmath
from hypothesis import given
from hypothesis import strategies as st

from exactwfa import compression as c
from exactwfa.testing import strategies
from proofs_checks.naive_reals import log_representative, real

skewed = st.lists(
    st.builds(lambda m, e: m << e, st.integers(1, 99), st.integers(0, 40)), min_size=1, max_size=40
)


languages = st.one_of(
    strategies.distributions(),
    skewed.map(lambda counts: dict(c.Distribution(dict(enumerate(counts))))),
)


bits = st.one_of(st.integers(1, 12), st.integers(1, 70))


log_quantizers = st.builds(
    c.LogQuantizer,
    bits,
    st.sampled_from([20, 3, "1/2", 50]),
    st.sampled_from(["midpoint", "kornai2013"]),
)


@given(languages, log_quantizers)
def test_log_representatives_are_the_ideal_ones(p, quantizer):
    with mpmath.workprec(600):
        for x in p.values():
            ideal = log_representative(x, quantizer.bits, quantizer.cutoff, quantizer.rule)
            assert abs(real(quantizer.representative(x)) / ideal - 1) < mpmath.mpf(2) ** -(
                quantizer.bits + 128
            )
