"""What users do in prime fields and number fields, against published facts."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import I, pi, sqrt

import exactwfa as ew

FIBONACCI = ew.from_recurrence([1, 1], [0, 1])
HADAMARD = sympy.Matrix([[1, 1], [1, -1]]) / sqrt(2)
T_GATE = sympy.diag(1, sympy.exp(I * pi / 4))


def closed_form(ratios, coefficients):
    return ew.WFA([1, 1], {"a": sympy.diag(*ratios).tolist()}, coefficients)


def acceptance(gates):
    """The probability of measuring 0."""
    amplitude = ew.WFA([1, 0], {a: gate.tolist() for a, gate in gates.items()}, [1, 0])
    conjugate = {a: gate.conjugate().tolist() for a, gate in gates.items()}
    return amplitude.hadamard(ew.WFA([1, 0], conjugate, [1, 0]))


def test_equality_proves_the_closed_forms_of_fibonacci_and_pell():
    binet = closed_form([(1 + sqrt(5)) / 2, (1 - sqrt(5)) / 2], [1 / sqrt(5), -1 / sqrt(5)])
    assert binet == FIBONACCI
    assert hash(binet) == hash(FIBONACCI)
    assert binet.canonical().transitions == {"a": ((0, 1), (1, 1))}
    pell = closed_form([1 + sqrt(2), 1 - sqrt(2)], [1 / sqrt(8), -1 / sqrt(8)])
    assert pell == ew.from_recurrence([2, 1], [0, 1])
    assert ew.counterexample(pell, binet).word == ("a", "a")


def test_quantum_automata_are_equal_if_they_differ_by_a_global_phase():
    f = acceptance({"h": HADAMARD, "t": T_GATE})
    rotation = sympy.diag(sympy.exp(-I * pi / 8), sympy.exp(I * pi / 8))
    assert f("hth") == sympy.S.Half + sqrt(2) / 4
    assert f == acceptance({"h": HADAMARD, "t": rotation})
    assert ew.counterexample(f, acceptance({"h": HADAMARD, "t": T_GATE**2})).word == tuple("hth")


def test_the_rank_drops_modulo_a_prime():
    f = ew.WFA.from_expression("a* + (<3>a)*")
    assert [f.mod(p).rank() for p in (2, 3, 5)] == [0, 2, 2]
    assert FIBONACCI.mod(2).evaluate(["a" * n for n in range(7)]) == [0, 1, 1, 0, 1, 1, 0]


@pytest.mark.parametrize(("vector", "modulus"), [([1, 2], 5), ([1, 1], 2), ([1, I], None)])
def test_a_vector_that_is_orthogonal_to_itself_is_not_zero(vector, modulus):
    f = ew.WFA(vector, {"a": [[1, 0], [0, 0]]}, vector, modulus=modulus)
    assert f.evaluate(["", "a"]) == [0, 1]
    assert f.rank() == 2


def test_a_generating_function_has_its_coefficients_in_the_field():
    z = sympy.Symbol("z")
    assert FIBONACCI.mod(2).generating_function() == z / (1 + z + z**2)
    assert ew.WFA.from_expression("(<I>a + b)*").generating_function() == 1 / (1 + z * (-1 - I))


def test_an_algebraic_weight_may_be_given_as_text():
    assert ew.WFA(["I"], {}, ["(1 + sqrt(5))/2"])("") == I / 2 + sqrt(5) * I / 2


def test_complex_floats_follow_the_rule_for_floats():
    assert ew.WFA([1], {}, [0.5 + 2j])("") == sympy.S.Half + 2 * I
    assert ew.WFA([1], {}, np.array([0.1j]), floats="decimal")("") == I / 10
    assert ew.WFA([1], {}, [0.1 * I], floats="binary")("") == I * Fraction(0.1)
    assert ew.WFA.from_floats([1], {}, np.array([0.1j], np.complex64))("") == I * Fraction(
        float(np.float32(0.1))
    )
    with pytest.raises(ew.InputError, match="ambiguous"):
        ew.WFA([1], {}, [0.1j])


def test_hashes_tell_apart_the_functions_of_a_small_field():
    values = [{f"{n:04b}": 1 for n in range(16) if k >> n & 1} for k in range(1, 200)]
    assert len({hash(ew.WFA.from_words(table, modulus=2)) for table in values}) == len(values)


@pytest.mark.parametrize("modulus", [0, 1, 4, -7, 561, 2**67 - 1, 2**1277 - 1, 7.0, "7", True])
def test_a_modulus_must_be_a_prime(modulus):
    with pytest.raises(ew.InputError, match="must be a prime"):
        ew.WFA([1], {}, [1], modulus=modulus)


def test_two_fields_that_no_field_holds_are_not_mixed():
    root = FIBONACCI * sqrt(2)
    symbolic = FIBONACCI * sympy.Symbol("p")
    pairs = [(FIBONACCI.mod(2), g) for g in (FIBONACCI.mod(3), FIBONACCI, root, symbolic)]
    for f, g in [*pairs, (root, symbolic)]:
        for operation in ew.WFA.__add__, ew.WFA.hadamard, ew.WFA.concat, ew.counterexample:
            with pytest.raises(ew.InputError, match="cannot be combined"):
                operation(f, g)
    assert all(f != g for f, g in pairs)
    with pytest.raises(ew.InputError, match="cannot be combined"):
        FIBONACCI.mod(2).mod(3)


def test_integer_weights_allow_a_reduction_that_a_fraction_prevents():
    f = FIBONACCI.change_basis([[2, 1], [0, 3]])
    with pytest.raises(ew.InputError, match=r"the weight .*/.* has no value"):
        f.mod(2)
    assert f.minimize(integers=True).mod(2) == FIBONACCI.mod(2)
    with pytest.raises(ew.InputError, match="the word a has the value 1/2"):
        (FIBONACCI / 2).minimize(integers=True)
