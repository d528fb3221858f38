import pytest

from tests.differential.checks import failures


@pytest.mark.parametrize("first", range(0, 3000, 250))
def test_against_the_naive_implementation(first):
    assert next(failures(range(first, first + 250)), None) is None
