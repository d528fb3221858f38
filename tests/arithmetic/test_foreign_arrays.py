from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse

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


MATRIX = [[0.5, 0], [1, 2]]


def with_matrix(matrix):
    return ew.WFA([1, 1], {"a": matrix}, [1, 1])


@pytest.mark.parametrize("kind", ["csr_matrix", "coo_array", "dok_array", "lil_matrix"])
def test_scipy_sparse_arrays(kind):
    assert with_matrix(getattr(scipy.sparse, kind)(np.array(MATRIX))) == with_matrix(MATRIX)


def test_an_array_that_has_no_numbers_gets_our_error():
    class Traced(Tensor):
        def numpy(self):
            raise RuntimeError("no data")

    Traced.detach = Traced.cpu
    with pytest.raises(ew.InputError, match=r"transitions.*Traced cannot be read \(no data"):
        with_matrix(Traced(MATRIX))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pytorch_layouts_types_and_views():
    torch = pytest.importorskip("torch")
    t = torch.tensor(MATRIX)
    negated_view = (-1j * t).conj().imag
    for tensor in (t.to_sparse(), t.to_sparse_csr(), t.to(torch.float8_e4m3fn), negated_view):
        assert with_matrix(tensor) == with_matrix(MATRIX)
    for tensor in (t.cfloat().conj(), t.to("meta"), torch.nested.nested_tensor(list(t))):
        with pytest.raises(ew.InputError):
            with_matrix(tensor)


def test_jax_sparse_arrays():
    sparse = pytest.importorskip("jax.experimental.sparse")
    for kind in (sparse.BCOO, sparse.BCSR):
        assert with_matrix(kind.fromdense(np.float32(MATRIX))) == with_matrix(MATRIX)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e5m2"])
def test_single_numbers_of_ml_dtypes(name):
    number = getattr(pytest.importorskip("ml_dtypes"), name)
    assert with_matrix([[number(x) for x in row] for row in MATRIX]) == with_matrix(MATRIX)
