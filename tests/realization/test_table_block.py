import pytest

import exactwfa as ew
from exactwfa.realization.table_block import sides_in_table
from tests.cases import dense


@pytest.mark.parametrize(("alphabet", "length"), [("a", 20), ("ab", 7), ("abc", 5)])
def test_all_words_up_to_a_length_are_split_evenly(alphabet, length):
    words = set(ew.words_up_to(alphabet, length))
    prefixes, suffixes = sides_in_table(words, alphabet, 1)
    assert min(len(prefixes), len(suffixes)) == len(ew.words_up_to(alphabet, (length - 1) // 2))
    assert all((*u, a, *v) in words for u in prefixes for a in alphabet for v in suffixes)


@pytest.mark.parametrize("f", [dense(11, 0), ew.WFA.from_words({"abbab": 1, "bbb": 2, "aab": 3})])
def test_the_values_of_a_complete_block_are_enough(f):
    prefixes, suffixes = ew.complete_basis(f)
    words = {u + x + v for u in prefixes for x in ew.words_up_to("ab", 1) for v in suffixes}
    assert ew.hankel(f, *sides_in_table(words, "ab", 1)).rank() == f.rank()


def test_a_table_that_fills_no_block():
    assert sides_in_table({("a", "b")}, "ab", 1) == ([()], [()])
