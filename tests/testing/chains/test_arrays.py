from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.testing import Chain, compare


def test_tensors_are_read_through_tolist():
    class Tensor:
        def __array__(self):
            raise TypeError("NumPy has no such dtype")

        def tolist(self):
            return [1.0, 0.5]

    assert compare(Tensor(), Chain.scan(Tensor(), [Fraction(1), 0]).states, dtype="bfloat16")


def test_a_reference_is_not_an_input():
    stage = Chain.filter([1], [1, -0.5], [1, 0, 0]).output
    for given in (stage, [stage[0], stage[1]]):
        with pytest.raises(ew.InputError, match="the array that your code computed"):
            Chain.filter([1], [1, 0.25], given)
    with pytest.raises(ew.InputError, match="b is a reference"):
        Chain.scan(0.5, stage)
