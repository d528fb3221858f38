import hashlib

import numpy as np

from exactwfa.compression.packing.array_coding import ArrayReader, ArrayWriter
from exactwfa.compression.packing.portable_logs import exp10, log10
from tests.compression.helpers import needs_coder


@needs_coder
def test_numbers_of_every_length_come_back():
    draw = np.random.default_rng(0)
    values = draw.integers(-(2**32), 2**32, 5000) >> draw.integers(0, 33, 5000)
    contexts = draw.integers(0, 5, 5000) * 10_000
    writer = ArrayWriter()
    writer.signed(values, contexts)
    writer.numbers(values[:0], contexts[:0])
    writer.number(2**33 - 1)
    reader = ArrayReader(writer.encoded())
    assert np.array_equal(reader.signed(contexts), values)
    assert len(reader.numbers(contexts[:0])) == 0
    assert reader.number() == 2**33 - 1
    reader.require_end()


@needs_coder
def test_a_message_takes_about_its_entropy():
    contexts = np.arange(80_000) % 2
    values = np.random.default_rng(0).integers(0, 4, 80_000) + 4 * contexts
    writer = ArrayWriter()
    writer.numbers(values, contexts)
    assert 20_000 <= len(writer.encoded()) < 20_050


def test_powers_and_logarithms_are_near_those_of_numpy():
    logs = np.linspace(-300, 300, 10_007)
    assert np.allclose(exp10(logs), 10**logs, rtol=3e-13, atol=0)
    assert np.allclose(log10(10**logs), logs, rtol=0, atol=3e-13)
    assert exp10(np.array([-np.inf, 0])).tolist() == [0, 1]
    assert log10(np.array([0.0, 1])).tolist() == [-np.inf, 0]


def test_powers_and_logarithms_have_the_same_bits_on_every_machine():
    numbers = np.arange(1, 20_000) / 97
    results = np.append(exp10(3 - numbers), log10(numbers)).astype("<f8")
    assert hashlib.sha256(results.tobytes()).hexdigest()[:16] == "501d11d7768c09fa"
