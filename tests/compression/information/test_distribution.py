import pickle
from fractions import Fraction

from exactwfa import compression as c


def test_floats_come_in_explicitly():
    p = c.Distribution.from_floats({"a": 0.1, "b": 0.9})
    assert p["a"] == Fraction(0.1) / (Fraction(0.1) + Fraction(0.9))


def test_a_pickle_keeps_the_probabilities():
    counts = {"a": 2, "b": 1, "cd": 1, "never": 0}
    assert pickle.loads(pickle.dumps(c.Distribution(counts))) == {"a": 0.5, "b": 0.25, "cd": 0.25}
