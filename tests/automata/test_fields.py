"""What users do in prime fields and number fields, against published facts."""

from fractions import Fraction

import flint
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
        for operation in ew.WFA.__add__, ew.WFA.hadamard, ew.WFA.concat:
            with pytest.raises(ew.InputError, match="cannot be combined"):
                operation(f, g)
    for f, g in pairs:
        with pytest.raises(ew.InputError, match="cannot be combined"):
            ew.counterexample(f, g)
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


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    ("number", "dtype", "expected"),
    [(0.3 + 0.1j, "complex64", Fraction(3, 10) + I / 10), (0.1, ">f4", Fraction(1, 10))],
)
def test_a_short_float_stands_for_its_own_decimal(number, dtype, expected):
    array = np.array([[number]], dtype)
    for matrix in array, np.matrix(array), [array[0]], [[array[0, 0]]]:
        assert ew.WFA([1], {"a": matrix}, [1], floats="decimal")("a") == expected


@pytest.mark.parametrize(
    "three",
    [
        sympy.GF(7)(3),
        sympy.polys.domains.modularinteger.ModularIntegerFactory(7, sympy.ZZ, True, None)(3),
        flint.nmod(3, 7),
        flint.fmpz_mod_ctx(7)(3),
    ],
)
def test_a_residue_is_a_weight_for_its_own_modulus(three):
    f = ew.WFA([three], {"a": flint.nmod_mat([[5]], 7)}, [1], modulus=7)
    assert (f * three)("a") == 3 * 5 * 3 % 7
    for modulus in None, 5:
        with pytest.raises(ew.InputError, match="only with modulus=7"):
            ew.WFA([three], {}, [1], modulus=modulus)


def test_integer_values_give_integer_weights_over_a_number_field():
    binet = closed_form([(1 + sqrt(5)) / 2, (1 - sqrt(5)) / 2], [1 / sqrt(5), -1 / sqrt(5)])
    f = ew.stack([binet, binet.left_quotient("a")]).minimize(integers=True)
    assert (f.n_states, f("a" * 10), f.mod(7)("a" * 10)) == (2, (55, 89), (55 % 7, 89 % 7))
    assert all(x.q == 1 for x in f.representation.weights())
    assert binet.minimize(integers=True)("a" * 10) == 55
    with pytest.raises(ew.InputError, match=r"canonical\(\)"):
        binet.mod(7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<sqrt(2)>a", r"a has the value sqrt\(2\)"),
        ("<1/2>b + <sqrt(2)>aa", "b has the value 1/2"),
        ("<1/2>bb + <1 + I>a", r"a has the value 1 \+ I"),
        ("(<I/2>a<I>b)*", "ab has the value -1/2"),
    ],
)
def test_a_shortest_word_shows_that_algebraic_values_are_not_integers(text, cause):
    with pytest.raises(ew.InputError, match=f"the word {cause}"):
        ew.WFA.from_expression(text).minimize(integers=True)


@pytest.mark.parametrize(
    ("weight", "rounded"),
    [(sqrt(2), 2**0.5), (sqrt(2) + I, 2**0.5 + 1j), (I / 10, 0.1j)],
)
def test_algebraic_weights_are_rounded_to_real_or_complex_arrays(weight, rounded):
    arrays = ew.WFA([1, 0], {"a": [[0, weight], ["1/3", 0]]}, [0, 2]).to_numpy()
    assert [x.tolist() for x in arrays] == [[1, 0], [[[0, rounded], [1 / 3, 0]]], [0, 2]]
    assert {x.dtype for x in arrays} == {np.dtype(type(rounded))}


def test_a_file_of_doubles_takes_no_algebraic_weights(tmp_path):
    with pytest.raises(ew.InputError, match="needs rational weights"):
        ew.save(ew.WFA([I], {}, [1]), tmp_path / "f.npz")


@pytest.mark.parametrize("modulus", [2, 2**127 - 1])
def test_residues_are_not_rounded_to_arrays(modulus):
    for f in FIBONACCI, 0 * FIBONACCI:
        with pytest.raises(ew.InputError, match="needs rational weights"):
            f.mod(modulus).to_numpy()


def test_a_block_is_rounded_like_an_automaton():
    f = ew.WFA([1], {"a": [[sympy.I * sympy.sqrt(2)]]}, [3])
    flattening, shifts = ew.hankel(f, [""], ["", "aa"]).to_numpy()
    assert flattening.tolist() == [[3, -6]]
    assert shifts.tolist() == [[[18**0.5 * 1j, -(72**0.5) * 1j]]]
    with pytest.raises(ew.InputError, match="rational weights"):
        ew.hankel(ew.WFA([1], {"a": [[2]]}, [3], modulus=5), [""], [""]).to_numpy()
