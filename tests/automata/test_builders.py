"""Fitted models come as floats, in arrays and tensors."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactwfa as ew
from exactwfa.compression import Distribution

TENTH = {
    "WFA": lambda x, **how: ew.WFA([1], {"a": [[x]]}, [1], **how)("a"),
    "arcs": lambda x, **how: ew.WFA.from_arcs({0: 1}, [(0, "a", 0, x)], {0: 1}, **how)("a"),
    "initial": lambda x, **how: ew.WFA.from_arcs({0: x}, [], {0: 1}, **how)(""),
    "words": lambda x, **how: ew.WFA.from_words({"a": (x, 1)}, **how)("a")[0],
    "constant": lambda x, **how: ew.constant(x, "a", **how)("a"),
    "dfa": lambda x, **how: ew.from_dfa(0, {}, {0: x}, **how)(""),
    "hmm": lambda x, **how: ew.from_hmm([1], [[1]], [[x, "9/10"]], **how)([0]),
    "recurrence": lambda x, **how: ew.from_recurrence([x], [1], **how)("a"),
    "basis": lambda x, **how: ew.constant(1, "a").change_basis([[x]], **how).initial[0],
    "hankel": lambda x, **how: ew.hankel({"": x}, [""], [""], "a", **how)["", ""],
    "distribution": lambda x, **how: 1 / Distribution([x, 1], **how)[1] - 1,
}


@pytest.mark.parametrize("value", TENTH.values(), ids=TENTH)
@pytest.mark.parametrize("x", [0.1, np.float32(0.1), np.array(0.1)])
def test_every_constructor_takes_floats_as_its_refusal_advises(value, x):
    with pytest.raises(ew.InputError, match=r'floats="decimal".*floats="binary"'):
        value(x)
    assert value(x, floats="decimal") == Fraction(1, 10)
    assert value(x, floats="binary") == Fraction(float(x))
    with pytest.raises(ew.InputError, match="binary, decimal"):
        value(x, floats="nearest")
    with pytest.raises(ew.InputError, match="finite"):
        value(math.nan, floats="decimal")


class Tensor:
    """As much of a PyTorch tensor that needs a gradient as the library relies on."""

    def __init__(self, values, is_attached=True):
        self._array, self._is_attached = np.asarray(values), is_attached
        self.ndim, self.shape = self._array.ndim, self._array.shape

    def __array__(self, *arguments, **options):
        return self.numpy()

    def __len__(self):
        return len(self._array)

    def __iter__(self):
        return map(Tensor, self._array)

    def detach(self):
        return Tensor(self._array, is_attached=False)

    def cpu(self):
        return self

    def numpy(self):
        assert not self._is_attached
        return self._array


def test_words_and_weights_may_be_tensors():
    matrices = Tensor(np.float32([[[0.1]], [[0.3]]]))
    f = ew.WFA([Tensor(2.0)], matrices, Tensor([1]), floats="decimal")
    assert f(Tensor([0, 1])) == f(list(Tensor([0, 1]))) == Fraction(6, 100)
    assert f.evaluate(Tensor([[0], [1]])) == [Fraction(1, 5), Fraction(3, 5)]


def test_a_tolerance_is_any_float():
    f = ew.WFA([1], {"a": [[0.1]]}, [0.9], floats="binary")
    assert f.is_probabilistic(1e-9)
    assert not f.is_probabilistic(1e-20)


def test_the_logarithm_of_a_value_too_small_for_a_float():
    f = ew.WFA([1], {"a": [["1/3"]], "b": [[0]], "c": [[-1]]}, [1])
    assert float(f.log_value("a" * 5000)) == pytest.approx(-5000 * math.log(3), rel=1e-15)


def test_each_output_has_its_own_logarithm():
    f = ew.WFA([1], {"a": [["1/3"]], "b": [[0]], "c": [[-1]]}, [1])
    assert ew.stack([f, f]).log_value("") == (0, 0)


def test_the_logarithm_of_zero_is_infinite_and_a_negative_value_has_none():
    f = ew.WFA([1], {"a": [["1/3"]], "b": [[0]], "c": [[-1]]}, [1])
    assert f.log_value("b") == -math.inf
    with pytest.raises(ew.InputError, match="no logarithm"):
        f.log_value("c")


MOVES, EMITS = [["0.9", "0.1"], ["0.4", "0.6"]], [["0.2", "0.8"], [1, 0]]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (([1, 1], MOVES, EMITS), "initial: this row adds up to 2,"),
        (([1, 0], [MOVES[0], ["1/3", "1/3"]], EMITS), r"transition\[1\]: .* 0.666667,.* to 1$"),
        (([1, 0], np.transpose(MOVES), EMITS), r"transition\[0\]: .* transposed"),
        (([1, 0], MOVES, [EMITS[0], [2, -1]]), r"emission\[1\]: the probability -1 is negative"),
        (([1, 0], MOVES, [[0, 0], [1, 0]]), r"emission\[0\]: this row adds up to 0,"),
        (([1, 0], MOVES, [["0.5", "0.49"], [1, 0]]), r"emission\[0\]: .* 0.99,"),
    ],
)
def test_an_hmm_is_checked(model, cause):
    with pytest.raises(ew.InputError, match=cause):
        ew.from_hmm(*model)


def test_the_rows_of_an_hmm_may_be_rounded():
    assert ew.from_hmm([1], [[1]], [["0.333"] * 3])([0]) == Fraction(333, 1000)
    row = np.random.default_rng(0).dirichlet([1] * 50, 1).astype(np.float16)
    assert ew.from_hmm([1], [[1]], row, floats="binary")([7]) == Fraction(float(row[0, 7]))


def test_an_hmm_may_be_symbolic():
    p, q = sympy.symbols("p q")
    assert ew.from_hmm([1], [[1]], [[p, q]])([0, 1]) == p * q
