import exactwfa as ew
from exactwfa import compression as c


def test_the_fewest_bits():
    counts = {word: 1000 * 2**i + 7 for i, word in enumerate("abcdef")}
    coin = ew.WFA([1], {"a": [["3/7"]], "b": [["2/7"]]}, ["2/7"])
    for source, error in (
        (counts, lambda q: q.error(counts)),
        (coin, lambda q: c.quantize(coin, q).error),
    ):
        fewest = c.fewest_bits(source, "1e-5")
        assert [error(c.LogQuantizer(b)) <= 1e-5 for b in range(1, fewest + 1)] == [False] * (
            fewest - 1
        ) + [True]
    assert c.fewest_bits(counts) == c.fewest_bits(counts, c.internal_noise(counts).kl)
    assert c.fewest_bits(counts, 0, max_bits=5) is None
