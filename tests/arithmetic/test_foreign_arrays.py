from fractions import Fraction

import numpy as np

import exactwfa as ew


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
