from hypothesis import given

import exactwfa as ew
from tests.kernels.analysis.helpers import languages


@given(languages)
def test_the_norm_of_a_finite_language_is_the_root_of_its_inner_product(p):
    f = ew.WFA.from_words(p, "ab")
    assert f.norm().lower ** 2 <= f.inner(f) <= f.norm().upper ** 2
