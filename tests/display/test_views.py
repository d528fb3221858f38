from fractions import Fraction

import pytest

import exactwfa as ew
from tests.cases import dense, powers

WORDS = ew.words_up_to("ab", 12)


@pytest.mark.parametrize(
    "f", [dense(60, 0), ew.WFA.from_words(dict.fromkeys(WORDS, 1))], ids=["dense", "sparse"]
)
def test_a_large_automaton_is_summarized(f):
    assert len(str(f)) < 700
    assert len(f._repr_mimebundle_()["text/markdown"]) < 1500


def test_a_large_block_is_summarized():
    assert ew.hankel(dense(3, 0), WORDS, WORDS)._repr_markdown_().endswith("too large to show.")


def test_a_long_weight_is_rounded():
    assert "≈0.333333" in str(powers(Fraction(10**5000 + 1, 3 * 10**5000)))


def test_a_largest_minor_is_marked():
    assert (
        ew.hankel(ew.length("a"), WORDS[:2], ["", "a", "aa"])._repr_markdown_().count("boxed") == 4
    )


def test_a_counterexample_shows_the_word_and_both_values():
    shown = ew.counterexample(powers("1/2"), 3 * powers("1/2"))._repr_markdown_()
    assert shown.split("\n")[-1].replace(" ", "") == r"|${\varepsilon}$|$1$|$3$|"
