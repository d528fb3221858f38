import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.compression.packing.coding import Reader, Writer
from tests.compression.helpers import needs_coder

numbers = st.one_of(st.integers(-20, 20), st.integers(-(2**70), 2**70), st.just(3**500))
indices = st.integers(1, 300_000).flatmap(lambda n: st.tuples(st.integers(0, n - 1), st.just(n)))
strings = st.sets(st.lists(st.integers(0, 4), max_size=6).map(tuple)).map(sorted)


@needs_coder
@given(st.lists(numbers), st.lists(indices), strings)
def test_what_is_written_is_read_back(numbers, indices, strings):
    writer = Writer()
    for x in numbers:
        writer.signed("x", x)
    for value, size in indices:
        writer.index("i", value, size)
    writer.strings("s", strings, 5)
    reader = Reader(data := writer.encoded())
    assert [reader.signed("x") for _ in numbers] == numbers
    assert [(reader.index("i", size), size) for _, size in indices] == indices
    assert reader.strings("s", 5) == strings
    assert 0 <= 8 * len(data) - float(writer.bits()) + 32 < 100


@given(st.lists(st.integers(0, 4), min_size=1, max_size=200))
def test_the_length_is_that_of_the_krichevsky_trofimov_estimator(digits):
    writer, seen, bits = Writer(), Counter(), 0
    for digit in digits:
        writer.index("i", digit, 5)
        bits -= math.log2((seen[digit] + 1 / 2) / (seen.total() + 5 / 2))
        seen[digit] += 1
    assert float(writer.bits()) == pytest.approx(bits)


@needs_coder
def test_a_long_regular_message_keeps_its_stated_length():
    writer = Writer()
    for i in range(100_000):
        writer.number("x", i % 997 == 0)
    assert len(writer.encoded()) == pytest.approx(float(writer.bits()) / 8, abs=8)


@needs_coder
def test_a_count_that_the_data_cannot_hold_is_refused():
    writer = Writer()
    writer.number("count", 10**12)
    with pytest.raises(ew.LimitError, match="packed file of this size"):
        Reader(writer.encoded()).strings("s", 2)
