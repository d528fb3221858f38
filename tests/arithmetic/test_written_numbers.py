import cmath
import math

import pytest

import exactwfa as ew


def read(text):
    return ew.WFA.from_expression(f"<{text}>a")("a")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/(1 + sqrt(5))", 1 / (1 + math.sqrt(5))),
        ("-sqrt(-4)^3", 8j),
        ("2**(-2/3)", 2 ** (-2 / 3)),
        ("(-8)^(1/3)", (-8) ** (1 / 3)),
        ("(1 + I)^(-2)", -0.5j),
        ("sqrt(I)", cmath.sqrt(1j)),
        ("sqrt(1 - sqrt(3 + sqrt(2)))", cmath.sqrt(1 - math.sqrt(3 + math.sqrt(2)))),
        ("exp(-4*I*pi/7)", cmath.exp(-4j * math.pi / 7)),
        ("cos(pi/7) + sin(2*pi/7)", math.cos(math.pi / 7) + math.sin(2 * math.pi / 7)),
        ("exp(0) + sqrt(0)", 1),
        ("GoldenRatio", (1 + math.sqrt(5)) / 2),
        ("cbrt(2)", 2 ** (1 / 3)),
        ("tan(pi/7)", math.tan(math.pi / 7)),
        ("cot(pi/7)", 1 / math.tan(math.pi / 7)),
        ("sec(pi/7)", 1 / math.cos(math.pi / 7)),
        ("csc(pi/7)", 1 / math.sin(math.pi / 7)),
        ("CRootOf(t^2/2 - 1, 0)", -math.sqrt(2)),
        ("CRootOf((x - 1)^2*(x^2 + 4), 3)", 2j),
    ],
)
def test_text_has_its_principal_value(text, expected):
    assert complex(read(text)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(1e9999 + 1)",
        "(1e1000 + 7)^(1/64)",
        "2^(1/999999999)",
        "sqrt(3 + " * 30 + "3" + ")" * 30,
        "sqrt(" * 500 + "1" + ")" * 500,
        " + ".join(f"sqrt({p})" for p in (2, 3, 5, 7, 11, 13, 17)),
        "exp(2*pi*I/999983)",
        "cos(pi/1e4000)",
        "(2^(1/61) + 1e1000)^(-1000)",
        "(2^(1/61) + 1e1000)^1000",
        "1/(2^(1/61) + 1e1000)",
        "CRootOf(x^65 - x - 1, 0)",
        "CRootOf(x^64 - x - 1, 40)",
        "CRootOf(x^3 - x - 1e999, 0)",
        "CRootOf(x^4 + x + 1e30, 0)",
        "CRootOf(x^8 - 2*(1e10*x - 1)^2, 1)",
    ],
    ids=lambda text: text[:30],
)
def test_hostile_sizes_meet_a_limit(text):
    with pytest.raises(ew.LimitError):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0^(-1/2)", "division by zero"),
        ("1/(sqrt(2)^2 - 2)", "division by zero"),
        ("tan(pi/2)", "infinite"),
        ("2i", "factor I"),
        ("(1+2j)", "factor I"),
        ("sqrt(2)*i", "factor I"),
        ("exp(1)", "only at a rational multiple"),
        ("cos(sqrt(2))", "only at a rational multiple"),
        ("cos(pi^(1/2))", "only of a number"),
        ("sqrt(pi)", "expected a number"),
        ("CRootOf(1/x, 0)", "needs a polynomial"),
        ("CRootOf(x^2 - 2, 2)", "the roots 0 to 1"),
        ("sqrt(2", "expected '\\)'"),
    ],
)
def test_faulty_text_is_explained(text, cause):
    with pytest.raises(ew.InputError, match=cause):
        read(text)


@pytest.mark.parametrize(("text", "column"), [("(<E**(I*pi/4)>a)*", 3), ("a<sqrt(2) + foo>b", 13)])
def test_a_fault_inside_a_weight_has_one_position(text, column):
    with pytest.raises(ew.InputError, match=rf"7\), at column {column}\n"):
        ew.WFA.from_expression(text)
