"""Commands over prime fields and number fields, and integer weights."""

import json
from pathlib import Path

import pytest

import exactwfa as ew
from tests.cases import disguised
from tests.cli.helpers import TWICE


def test_a_model_is_reduced_and_an_expression_is_read_in_the_field(run):
    run("convert", TWICE, "-o", "f.daut")
    assert run("eval", "f.daut", "aa", "--modulus", 7) == (0, "4\n", "")
    Path("f.expr").write_text(r"(<3>\e + a)*")  # over the rationals, this star diverges
    for model in ("f.expr", r"(<3>\e + a)*"):
        assert run("eval", model, "aa", "--modulus", 3) == (0, "1\n", "")
    assert run("equiv", "a*a*", "(aa)*", "--modulus", 2)[0] == 0
    assert run("equiv", "a*a*", "(aa)*", "--modulus", 3)[0] == 1


def test_info_names_the_field(run):
    assert "field       Q(sqrt(5))\n" in run("info", "<sqrt(5)>a")[1]
    facts = json.loads(run("info", "a*", "--modulus", 5, "--json")[1])
    assert (facts["field"], facts["modulus"]) == ("the integers modulo 5", "5")


def test_tables_are_realized_in_their_field(run):
    Path("t.csv").write_text("\\e,1\na,2\naa,4\naaa,1\naaaa,-5\n")
    assert run("realize", "t.csv", "--modulus", 7, "-o", "f.json")[:2] == (0, "1 states\n")
    assert ew.load("f.json")("a" * 20) == 2**20 % 7
    Path("t.csv").write_text("\\e,1\na,1 + I\naa,2*I\naaa,-2 + 2*I\n")
    assert run("realize", "t.csv", "-o", "f.json")[:2] == (0, "1 states\n")
    assert ew.load("f.json")("a" * 8) == 16


def test_a_proof_modulo_a_prime(run):
    run("minimize", TWICE, "--modulus", 5, "-o", "f.json", "--certificate", "proof.json")
    given = "verify", "proof.json", "--input", TWICE, "--output", "f.json"
    assert run(*given, "--modulus", 5)[0] == 0
    assert run(*given)[0] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_proof_ends_at_the_integer_weights(run, seed):
    f = ew.WFA([1, 2], {"a": [[1, 1], [1, 0]], "b": [[2, -1], [0, 3]]}, [3, 1])
    hidden = disguised(f, f, seed).change_basis(
        [[f"1/{3 + i}" if j == i else 0 for j in range(6)] for i in range(6)]
    )
    ew.save(hidden, "in.json")
    assert run("minimize", "in.json", "--integers", "-o", "f.json", "--certificate", "c")[0] == 0
    written = ew.load("f.json")
    assert written == hidden
    assert written.representation != hidden.minimize().representation
    assert all(x.q == 1 for x in written.representation.weights())
    assert run("verify", "c", "--input", "in.json", "--output", "f.json")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rank a* --modulus 6", "must be a prime"),
        ("rank a* --modulus 2^31-1", "written in digits"),
        ("rank <1/2>a --modulus 2", "no value in the integers modulo 2"),
        ("minimize <1/2>a --integers", "has the value 1/2"),
        ("minimize a* --integers --canonical", "does not go with"),
        ("vectors --modulus 2", "does not apply"),
    ],
)
def test_bad_requests(run, arguments, cause):
    status, _, errors = run(*arguments.split())
    assert (status, cause in errors) == (2, True)


@pytest.mark.parametrize("field", ["(<2>a)* --modulus 5", "(<I/2>a)*"])
@pytest.mark.parametrize(
    "command",
    [
        "total",
        "vectors",
        "approximate",
        "distance a*",
        "check a*",
        "quantize",
        "quantize --normalize",
        "convert --to daut",
    ],
)
def test_jobs_that_need_an_order_are_refused(run, command, field):
    status, printed, errors = run(*command.split(), *field.split())
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert "needs rational weights, not weights in" in errors


def test_a_rejection_says_if_the_moduli_differ(run, tmp_path):
    model, proof = tmp_path / "model.json", tmp_path / "proof.json"
    ew.save(ew.count("a", "ab"), model)
    run("minimize", model, "--modulus", "2", "--certificate", proof)
    status, printed, _ = run("verify", proof, "--input", model)
    assert (status, "the moduli differ" in printed) == (1, True)
    assert run("verify", proof, "--input", model, "--modulus", "2")[0] == 0


@pytest.mark.parametrize(
    ("weight", "printed"),
    [
        ("1/2+sqrt(2)/4", "0.85355339059327376"),
        ("exp(2*pi*I/7)+exp(-2*pi*I/7)", "1.2469796037174671"),
        ("-sqrt(-3)", "-1.7320508075688773*I"),
        ("sqrt(3)-I/3", "1.7320508075688773 - 0.33333333333333333*I"),
    ],
)
def test_algebraic_values_are_rounded_on_request(run, weight, printed):
    assert run("eval", f"<{weight}>a", "a", "--float") == (0, printed + "\n", "")
    data = json.loads(run("eval", f"<{weight}>a", "a", "--float", "--json")[1])
    assert data == [{"word": ["a"], "rounded": printed}]


def test_residues_are_not_rounded(run):
    assert "needs rational weights" in run("eval", "(a)", "a", "--float", "--modulus", 5)[2]


def test_models_are_compared_without_a_common_field(run):
    assert run("equiv", "(<exp(2*pi*I/11)>a)*", "(<exp(2*pi*I/13)>a)*")[0] == 1


def test_a_table_takes_the_names_of_sympy_and_explains_those_of_python(run):
    Path("t.csv").write_text("\\e,1\na,GoldenRatio\naa,GoldenRatio + 1\n")
    assert run("realize", "t.csv", "-o", "f.json")[:2] == (0, "1 states\n")
    Path("t.csv").write_text("\\e,1\na,1j\naa,-1\n")
    assert "as a factor I" in run("realize", "t.csv")[2]
