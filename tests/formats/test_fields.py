"""Files and certificates over prime fields and number fields."""

import itertools
import json
import random
from pathlib import Path

import pytest
import sympy
from sympy import I, cos, exp, pi, sqrt

import exactwfa as ew
from exactwfa import verifier
from exactwfa.formats.files import WRITABLE_FORMATS
from exactwfa.formats.tables import Layout
from exactwfa.formats.value_tables import load_value_table
from tests.cases import matrices_of, powers
from tests.test_verifier import changed, leaves

STORED = Path(__file__).parent / "version_3"
x = sympy.Symbol("x")
PRIMES = [2, 3, 101, 2**61 - 1, 2**127 - 1]


def drawn(prime, seed, n=3):
    rng = random.Random(seed)

    def matrix(height, width):
        return [[rng.randrange(prime) for _ in range(width)] for _ in range(height)]

    return ew.WFA(matrix(2, n), {a: matrix(n, n) for a in "ab"}, matrix(n, 2), modulus=prime)


def model(weight, **keys):
    return json.dumps({**keys, "initial": [1], "transitions": {"a": [[weight]]}, "final": [1]})


@pytest.mark.parametrize("prime", PRIMES)
def test_residues_round_trip(tmp_path, prime):
    sparse = ew.WFA.from_words({"ab" * 50: -1}, modulus=prime)
    for f in (drawn(prime, 0), sparse, ew.WFA.zero("a", modulus=prime)):
        ew.save(f, tmp_path / "f.json")
        g = ew.load(tmp_path / "f.json")
        assert (g.modulus, matrices_of(g)) == (prime, matrices_of(f))
        document = json.loads((tmp_path / "f.json").read_text())
        assert document["version"] == 3
        assert document["modulus"] == (prime if prime < 2**53 else str(prime))


@pytest.mark.parametrize(
    "weight",
    [
        (1 + sqrt(5)) / 2,
        sqrt(2) * sqrt(3) - I / 10**5000,
        (1 + sympy.root(2, 12)) ** 11,
        sqrt(2 + sqrt(2)),
        1 / (2 + exp(2 * pi * I / 7)),
        cos(pi / 7) ** 2,
        sympy.CRootOf(x**5 - x - 1, 3) ** 2,
    ],
    ids=range(7),
)
def test_algebraic_weights_round_trip(tmp_path, weight):
    ew.save(powers(weight), tmp_path / "f.json")
    assert json.loads((tmp_path / "f.json").read_text())["version"] == 3
    assert abs((ew.load(tmp_path / "f.json")("a") - weight).n(30, chop=True)) < 1e-25


def test_what_would_not_be_read_back_is_not_saved(tmp_path):
    with pytest.raises(ew.FormatError, match=r"would not be read back.*under a radical"):
        ew.save(powers(sympy.root(10**200 + 7, 61)), tmp_path / "f.json")
    assert not list(tmp_path.iterdir())


def test_parameters_may_have_the_names_of_numbers_and_functions(tmp_path):
    i, root = sympy.symbols("I sqrt")
    ew.save(powers(i**2 * (root + 1)), tmp_path / "f.json")
    assert json.loads((tmp_path / "f.json").read_text())["version"] == 1
    assert ew.load(tmp_path / "f.json").subs(I=2, sqrt=3)("a") == 16


def test_a_typed_file_needs_no_version(file):
    assert ew.load(file(model("1/2", modulus=7)))("a") == 4
    assert ew.load(file(model(-1, modulus="7")))("a") == 6
    assert ew.load(file(model("sqrt(8)")))("aa") == 8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((model(1, modulus=m), "must be a prime") for m in (6, 1, 0, -7, 7.5, None, True, [7])),
        (model("1/7", modulus=7), "no value in the integers modulo 7"),
        (model("sqrt(2)", modulus=7), "no value in the integers modulo 7"),
        (model(1, modulus=7, parameters=["p"]), "no parameters"),
        (model(1, modulus=7, version=1), "need version 3"),
        (model("I", version=2), "need version 3"),
        (model("I", parameters=["p"]).replace("[1]", '["p"]'), "cannot be combined"),
        (model("exp(pi*I)", parameters=["I"]), "beside a parameter"),
        (model("sqrt(__import__('os').getpid())"), "expected a number"),
    ],
)
def test_faulty_fields_are_named(file, text, cause):
    with pytest.raises(ew.FormatError, match=cause):
        ew.load(file(text))


@pytest.mark.parametrize("format", sorted(set(WRITABLE_FORMATS) - {"json"}))
def test_no_other_format_drops_the_field(tmp_path, format):
    for f in (powers(3).mod(7), powers(sqrt(2))):
        with pytest.raises(ew.InputError, match=r"needs rational weights|holds a quantized"):
            ew.save(f, tmp_path / "f", format, weights="plain")
    assert not list(tmp_path.iterdir())


def test_files_of_version_3_still_open():
    f = ew.load(STORED / "residues.json")
    assert f.evaluate(["", "a", "aa", "aaa"]) == [(5**k - 3**k) % 7 for k in range(4)]
    assert verifier.verify(
        *(verifier.read_json(STORED / name) for name in ("certificate.json", "residues.json"))
    )
    assert ew.load(STORED / "long_modulus.json")("a") == 2**127 - 3
    for name, values in {
        "radicals": [1.6180339887, 1j, 1.2599210499],
        "named_roots": [0.6234898019 + 0.7818314825j, 0.9009688679, -0.6623589786 - 0.5622795121j],
    }.items():
        found = ew.load(STORED / f"{name}.json").evaluate(["a", "b", "c"])
        assert list(map(complex, found)) == pytest.approx(values)


VALUES = ["I", "-sqrt(5)/2", "1/2 + sqrt(5)/2", "CRootOf(x**3 - x - 1, 0)", "sqrt(5) - 1", "0.5"]


@pytest.mark.parametrize("header", ["", "word{}value\n", "w{}f\n"])
@pytest.mark.parametrize("delimiter", "\t;, ")
def test_tables_hold_algebraic_values(file, delimiter, header):
    cells = [f'"{value}"' if delimiter in value else value for value in VALUES]
    rows = "".join(f"{'a' * k}{delimiter}{cell}\n" for k, cell in enumerate(cells, 1))
    table = load_value_table(file(header.format(delimiter) + rows), Layout())
    assert [str(value) for [value] in table.values()] == [*VALUES[:4], "-1 + sqrt(5)", "1/2"]


@pytest.mark.parametrize("heading", ["i", "j", "tan", "sec(s)", "sqrt(n)"])
def test_a_heading_may_look_like_a_function(file, heading):
    for header in f"{heading},value", f"input,{heading}":
        assert load_value_table(file(f"{header}\na,1\nb,2\n"), Layout()) == {
            ("a",): [1],
            ("b",): [2],
        }


@pytest.mark.parametrize("value", ["SQRT(2)", "Sqrt[2]", "sqrt\uff082\uff09"])
def test_a_misspelt_first_value_is_not_taken_for_a_heading(file, value):
    with pytest.raises(ew.FormatError, match="line 1"):
        load_value_table(file(f"a,{value}\nb,2\n"), Layout())


@pytest.mark.parametrize("value", ["1 + sqrt(5)", "1 + GoldenRatio", "1 / sqrt(5)", "I * 2"])
def test_a_sum_is_not_cut_at_its_spaces(file, value):
    with pytest.raises(ew.FormatError, match="put it in quotes"):
        load_value_table(file(f"a 2\naa {value}\naaa 3\n"), Layout())


@pytest.mark.parametrize("prime", PRIMES)
def test_certificates_modulo_a_prime(prime):
    for seed in range(20):
        f = drawn(prime, seed) + drawn(prime, seed % 3)
        proved = verifier.verify(json.loads(json.dumps(ew.certificate(f))))
        assert f"fewer than {f.rank()} states" in proved[1]
        assert f"modulo {prime}." in proved[2]
    assert verifier.verify(ew.certificate(0 * drawn(prime, 0)))


def test_damaged_certificates_modulo_a_prime_are_rejected():
    proof = ew.certificate(drawn(101, 0) + drawn(101, 0))
    parts = {"initial", "transitions", "final", "map", "modulus"}
    damaged = [changed(path, w + 1, proof) for path, w in leaves(proof) if parts.intersection(path)]
    assert len(damaged) > 100
    text = json.dumps(proof)
    for modulus in ("103", "1", "0", "-101", '"101/2"', "null", "true"):
        damaged.append(json.loads(text.replace('"modulus": 101', f'"modulus": {modulus}')))
    damaged.append(json.loads(text.replace('"modulus": 101,', "").replace('on": 3', 'on": 2')))
    damaged += [proof | {"version": 2}, changed(("input", "final", 0, 0), "1/101", proof)]
    for certificate in damaged:
        with pytest.raises(verifier.Rejected):
            verifier.verify(certificate)


def test_minimality_is_judged_modulo_the_modulus():
    """1 + 3^k has rank 2, but is 0 modulo 2. Modulo 4 and 6 its minor has no inverse."""
    proof = ew.certificate(ew.WFA([1, 1], {"a": [[1, 0], [0, 3]]}, [1, 1], modulus=5))
    assert verifier.verify(proof)
    for modulus in (2, 4, 6):
        with pytest.raises(verifier.Rejected, match="nonsingular"):
            verifier.verify(changed(("input", "modulus"), modulus, proof))


def test_a_given_model_must_have_the_same_modulus():
    models = [json.loads(model(1, **keys)) for keys in ({}, {"modulus": 2}, {"modulus": 3})]
    for ours, given in itertools.permutations(models, 2):
        with pytest.raises(verifier.Rejected, match="not the given"):
            verifier.verify(ew.certificate(ew.WFA(**ours)), given)


def test_number_fields_have_no_certificates():
    with pytest.raises(ew.InputError, match="a certificate needs rational weights"):
        ew.certificate(powers(I))
