import pytest
import sympy

import exactwfa as ew


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(p + 1)^3 - (1 - q)^0", lambda p, q: (p + 1) ** 3 - 1),
        ("2 - p/q/3*p", lambda p, q: 2 - p * p / (3 * q)),
        ("-p^2 + 0.5*(q - p)**2", lambda p, q: -(p**2) + (q - p) ** 2 / 2),
        ("q/p - q/p + p", lambda p, q: p),
    ],
)
def test_symbolic_text_is_read_as_sympy_would_compute_it(text, expected):
    value = expected(*sympy.symbols("p q"))
    f = ew.WFA.from_expression(f"<{text}>a", parameters=["p", "q"])
    assert sympy.cancel(f("a") - value) == 0
    assert f.parameters == tuple(sorted(value.free_symbols, key=str))
