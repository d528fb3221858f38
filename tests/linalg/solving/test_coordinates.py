import random

import pytest
from flint import fmpq

from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.coordinates import coordinates
from tests.engines import as_if_large


@pytest.mark.parametrize("terms", [0, 1, 3, 9])
@pytest.mark.parametrize("count", [2, 30])
def test_the_coordinates_of_combinations_are_their_coefficients(engine, terms, count):
    rng = random.Random(terms)

    def weight():
        return fmpq(rng.randint(1, 30), rng.choice([1, 1, 11]))

    basis = Matrix.from_lists([[weight() for _ in range(9)] for _ in range(9)], 9)
    rows = [{j: weight() for j in rng.sample(range(9), terms)} for _ in range(count)]
    wanted = [Matrix.from_vectors(rows, 9), Matrix.identity(9)]
    with as_if_large():
        assert coordinates(basis, [x @ basis for x in wanted]) == wanted
