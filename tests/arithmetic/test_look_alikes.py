# ruff: noqa: RUF001
from fractions import Fraction

import pytest

import exactwfa as ew

parse = ew.WFA.from_expression


@pytest.mark.parametrize("text", ["(<1/2>a)∗", "ab∗c", "a ∗", "a{∗}", "<−1>a∗", "<1−2∗p>a"])
def test_the_star_and_the_minus_of_tex_are_ours(text):
    typed = text.replace("∗", "*").replace("−", "-")
    assert parse(text, parameters=["p"]) == parse(typed, parameters=["p"])
    assert "∗" not in parse(text, parameters=["p"]).alphabet


@pytest.mark.parametrize(
    "sign", "＊⋆＋﹢⁺∪−–（）＜\u3008‹’？⋅…ϵ𝑎ａ½ᵀ\u200b\u00ad\u2060\ufeff\ufe0f\uf02a\x01"
)
def test_any_other_look_alike_is_named_unless_it_is_quoted(sign):
    for text, column in [(f"ab{sign}c", 3), (f"a {sign}*", 3), (f"[a{sign}]", 3), (sign, 1)]:
        with pytest.raises(ew.InputError, match=rf"U\+{ord(sign):04X}.*quotes.*column {column}"):
            parse(text)
    assert parse(f"'{sign}'*")([sign, sign]) == 1


@pytest.mark.parametrize("weight", ["–1", "1⁄2", "１", "1\u200b"])
@pytest.mark.parametrize("parameters", [[], ["p"]])
def test_a_look_alike_in_a_weight_is_named(weight, parameters):
    with pytest.raises(ew.InputError, match=r"\(U\+"):
        parse(f"<{weight}>a", parameters=parameters)


def test_the_letters_of_any_script_stay_letters():
    word = "éØλжンｱ語कि한ʰɛ#$@_~→♠"
    assert parse(f"<1/2>{word}\u00a0+\u3000b")(word) == Fraction(1, 2)
    assert parse("'∗'\\∗")("∗∗") == 1
