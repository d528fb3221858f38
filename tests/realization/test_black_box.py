from fractions import Fraction

import pytest

import exactwfa as ew


def test_a_callable_gets_words_as_the_user_gave_them():
    seen = []

    def ones(word):
        seen.append(word)
        return Fraction(word.count("1" if isinstance(word, str) else 1))

    assert ew.realize(ew.hankel(ones, ["", "1"], ["", "1"], "01")) == ew.count("1", "01")
    assert {type(word) for word in seen} == {str}
    assert len(seen) == len(set(seen))
    ew.hankel(ones, [(), (1,)], [()], [0, 1])
    assert seen[-1] == (1,)


def test_a_table_says_how_long_the_words_of_its_block_may_be():
    cubes = {"a" * n: n**3 for n in range(25)}
    with pytest.raises(ew.InputError, match="24 symbols together, and to one fewer for realize"):
        ew.hankel(cubes, cubes.keys(), cubes.keys(), "a")
    block = ew.hankel(cubes, ew.words_up_to("a", 12), ew.words_up_to("a", 11), "a")
    assert ew.realize(block).n_states == 4
