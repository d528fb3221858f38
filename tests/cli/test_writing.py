import pytest

import exactwfa as ew
from tests.cli.helpers import TWICE


@pytest.mark.parametrize("command", ["convert", "minimize"])
def test_a_model_that_is_not_quantized_is_not_packed(run, tmp_path, command):
    status, _, error = run(command, "a+b", "-o", "q.ewz")
    assert (status, (tmp_path / "q.ewz").exists()) == (2, False)
    assert "quantize" in error


def test_convert_and_minimize_report_the_numbers_of_states(run):
    assert run("convert", TWICE, "-o", "in.daut") == (0, "4 states\n", "")
    done = run("minimize", "in.daut", "-o", "out.json", "--certificate", "proof.json")
    assert done == (0, "4 states -> 1 states\n", "")


def test_verify_ties_a_certificate_to_its_files(run, minimized):
    status, out, _ = run("verify", "proof.json", "--input", "in.daut", "--output", "out.json")
    assert (status, out.count("exactly the matrices")) == (0, 2)
    assert run("verify", "proof.json", "--input", "out.json")[0] == 1


def test_minimize_prints_the_canonical_form(run, file):
    assert ew.load(file(run("minimize", TWICE, "--canonical")[1])).final == (2,)
