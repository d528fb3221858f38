import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from exactwfa import verifier
from tests.cases import automata, matrices_of, powers
from tests.formats.helpers import relabelled


@given(relabelled(automata(max_states=10)))
def test_json_round_trips(tmp_path, f):
    ew.save(f, tmp_path / "f.json")
    g = ew.load(tmp_path / "f.json")
    assert (matrices_of(g), g.n_outputs, g.is_vector_valued) == (
        matrices_of(f),
        f.n_outputs,
        f.is_vector_valued,
    )


def test_json_holds_symbolic_long_and_sparse_weights(tmp_path):
    p, q = sympy.symbols("p q")
    chain = ew.WFA.from_words({"ab" * 50: Fraction(1, 3**20_000)})
    for f in (powers((1 - p) ** 2 / (2 * q - 3)) + powers(-p / 2), powers(2**53 + 1), chain):
        ew.save(f, tmp_path / "f.json")
        assert matrices_of(ew.load(tmp_path / "f.json")) == matrices_of(f)
    assert "sparse" in json.loads((tmp_path / "f.json").read_text())["transitions"]["a"]


def test_json_keeps_the_conditions_of_a_star(tmp_path):
    ew.save(ew.WFA.from_expression(r"(<p>\e + <1/2>a)*", parameters=["p"]), tmp_path / "f.json")
    assert ew.load(tmp_path / "f.json").subs(p="1/2")("") == 2
    with pytest.raises(ew.DivergenceError):
        ew.load(tmp_path / "f.json").subs(p=2)


def test_files_of_version_1_still_open():
    folder = Path(__file__).parent / "version_1"
    f = ew.load(folder / "model.json")
    assert f.evaluate(["", "ab", "abab"]) == [(1, 0), (0, Fraction(1, 3)), (0, 2**70)]
    assert verifier.verify(
        *(verifier.read_json(folder / x) for x in ("certificate.json", "model.json"))
    )
    assert ew.load(folder / "symbolic.json")("a") == -1 / (sympy.Symbol("p") - 1)


def test_symbolic_weights_are_never_evaluated(file, tmp_path):
    weight = f"__import__('os').mkdir('{tmp_path}/made')"
    document = {"parameters": ["p"], "initial": [weight], "transitions": {}, "final": [1]}
    with pytest.raises(ew.FormatError):
        ew.load(file(json.dumps(document)))
    assert not (tmp_path / "made").exists()
