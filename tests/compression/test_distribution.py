from fractions import Fraction

from exactwfa import compression as c


def test_floats_come_in_explicitly():
    p = c.Distribution.from_floats({"a": 0.1, "b": 0.9})
    assert p["a"] == Fraction(0.1) / (Fraction(0.1) + Fraction(0.9))
