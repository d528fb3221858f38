from fractions import Fraction

from exactwfa.testing import Chain, compare


def test_tensors_are_read_through_tolist():
    class Tensor:
        def __array__(self):
            raise TypeError("NumPy has no such dtype")

        def tolist(self):
            return [1.0, 0.5]

    assert compare(Tensor(), Chain.scan(Tensor(), [Fraction(1), 0]).states, dtype="bfloat16")
