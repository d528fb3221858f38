import re

import exactwfa as ew
from exactwfa.compression import FixedPointQuantizer, UniformQuantizer


def test_each_word_shows_its_share_of_the_quantization_error():
    text = ew.explain({"a": 7, "b": 3}, UniformQuantizer(2)).text()
    assert re.search(r"a +7/10 +5/8 +5/8 +≈0\.114449", text)


def test_a_lost_word_costs_infinitely_many_bits():
    assert "∞" in ew.explain({"a": 99, "b": 1}, FixedPointQuantizer(2)).text()


def test_a_division_by_1_is_said_to_change_nothing():
    for counts, is_idle in [({"a": 7, "b": 3}, True), ({"a": 1, "b": 1}, False)]:
        text = " ".join(ew.explain(counts, UniformQuantizer(2)).text().split())
        assert ("changes nothing" in text) == is_idle
