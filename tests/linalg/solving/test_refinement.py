import pytest
from flint import fmpq

from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.refinement import Refinement
from tests.linalg.helpers import by_flint, columns, contracting


def refined(square, right):
    return next(filter(None, Refinement(square, right).attempts()), None)


@pytest.mark.parametrize("scale", [fmpq(0), fmpq(1), fmpq(3) ** 900, fmpq(1, 7) ** 500])
@pytest.mark.parametrize(("signs", "bits"), [((1,), 4), ((1, -1), 4), ((1, -1), 70)])
def test_refinement_finds_a_long_solution(signs, bits, scale):
    ratio = contracting(40, signs=signs, bits=bits)
    right = columns(40, 1, lambda i, j: scale * fmpq(i % 5 - 2, 1 + i % 3))
    expected = by_flint(ratio, right).T.lists()[0]
    assert refined(Matrix.identity(40) - ratio, right.T.lists()[0]) == expected


def test_refinement_passes_over_a_short_fraction_that_is_nearly_the_solution():
    solution = [fmpq(1, 3) + fmpq(1, 2**300), fmpq(1)]
    assert refined(Matrix.identity(2), solution) == solution


def test_refinement_gives_up_on_a_matrix_that_is_singular_in_floating_point():
    square = Matrix.from_lists([[fmpq(1), fmpq(1)], [fmpq(1), 1 + fmpq(1, 10**40)]], 2)
    assert refined(square, [fmpq(1), fmpq(2)]) is None
