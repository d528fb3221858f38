from hypothesis import given
from hypothesis import strategies as st

from exactwfa import learning
from proofs_checks import naive
from tests.learning.helpers import STATISTICS

samples = st.lists(st.text("abc", max_size=6), min_size=1, max_size=12)


def occurrences(words, part, statistic):
    tests = {"string": str.__eq__, "prefix": str.startswith, "suffix": str.endswith}
    if statistic in tests:
        return sum(tests[statistic](word, part) for word in words)
    return sum(word.startswith(part, i) for word in words for i in range(len(word) + 1))


@given(
    samples,
    samples,
    st.sampled_from(STATISTICS),
    st.none() | st.lists(st.text("abd", max_size=3), unique=True),
)
def test_empirical_blocks_are_the_plain_counts(words, other, statistic, suffixes):
    other = [word.replace("c", "x") for word in other]
    block = learning.empirical_hankel(
        words, [other], statistic=statistic, suffixes=suffixes, basis_size=9
    )
    assert block.prefixes[0] == ()
    assert block.sizes == (len(words), len(other))
    for i, sample in enumerate((words, other)):
        for middle, counts in {"": block.counts[i], **block.shifted[i]}.items():
            assert counts.toarray().tolist() == [
                [occurrences(sample, "".join((*u, middle, *v)), statistic) for v in block.suffixes]
                for u in block.prefixes
            ]
    flat, shifts = block.to_numpy()
    assert shifts.shape == (len(block.alphabet), *flat.shape)


@given(samples)
def test_a_basis_by_frequency_has_the_commonest_words(words):
    block = learning.empirical_hankel(words, statistic="substring", basis_size=6, max_length=3)
    counts = sorted(
        (occurrences(words, "".join(w), "substring") for w in naive.words("abc", 3)), reverse=True
    )
    for side in (block.prefixes, block.suffixes):
        chosen = sorted((occurrences(words, "".join(w), "substring") for w in side), reverse=True)
        assert chosen == [count for count in counts[:6] if count]
