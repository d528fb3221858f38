import pytest

from benchmarks import models
from exactwfa.testing import error_bounds
from tests.testing.helpers import random_word


def test_many_words_are_taken_in_batches(monkeypatch):
    arrays = models.random_signed(5, 3)
    words = [random_word(arrays, length, length) for length in range(40)]
    whole = error_bounds(arrays, words)
    monkeypatch.setattr("exactwfa.testing.bounds.products._MOST_ENTRIES", 300)
    assert error_bounds(arrays, words) == pytest.approx(whole, rel=0.3)
