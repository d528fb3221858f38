import copy
import json
import os
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import nmod_mat
from hypothesis import given

import exactwfa as ew
from exactwfa import verifier
from tests.cases import dense, disguised, powers, redundant_automata

MODEL = disguised(dense(3, 0, outputs=2), dense(1, 1, outputs=2), 0)
PROOF = ew.certificate(MODEL)


@given(redundant_automata())
def test_certificates_verify(engine, f):
    proved = verifier.verify(json.loads(json.dumps(ew.certificate(f))))
    assert f"fewer than {f.rank()} states" in proved[1]


def test_a_sparse_certificate_with_useless_states_and_long_weights():
    words = {format(i**3, "b"): Fraction(i, 10**5000) for i in range(60)}
    f = ew.WFA.from_words(words) + 0 * powers(2) + ew.WFA([0], {"a": [[1]]}, [1])
    assert verifier.verify(ew.certificate(f))


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def changed(path, value, proof=PROOF):
    proof = holder = copy.deepcopy(proof)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return proof


def test_changing_any_one_weight_is_rejected():
    parts = {"initial", "transitions", "final", "map"}
    weights = [(path, x) for path, x in leaves(PROOF) if parts.intersection(path)]
    assert len(weights) > 150
    for path, x in weights:
        with pytest.raises(verifier.Rejected):
            verifier.verify(changed(path, str(Fraction(x) + Fraction(1, 10**30))))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("steps",), []),
        (("steps",), PROOF["steps"][:1]),
        (("steps",), PROOF["steps"][::-1]),
        (("steps", 0, "direction"), "backward"),
        (("steps", 0, "direction"), "sideways"),
        (("steps", 0, "map"), {"sparse": []}),
        (("steps", 1, "result", "states"), 2),
        (("steps", 1, "result", "outputs"), 3),
        (("steps", 1, "result", "transitions", "c"), [[1] * 3] * 3),
        (("input", "transitions", "c"), [[1] * 5] * 5),
        (("input", "initial"), {"sparse": [[0, 1], [0, 2]]}),
        (("input", "initial"), {"sparse": [[-1, 1]]}),
        (("input", "initial", 0), 0.5),
        (("input", "initial", 0), "1e999999999"),
        (("input", "initial", 0), "1/0"),
        (("input",), None),
        (("input", "version"), 3),
        (("input", "parameters"), ["p"]),
        (("input", "initial"), [*PROOF["input"]["initial"], 0]),
        (("input", "initial"), PROOF["input"]["initial"][:-1]),
        (("input", "final"), [*PROOF["input"]["final"], [0, 0]]),
        (("input", "initial"), {"sparse": [[0, 9], *enumerate(PROOF["input"]["initial"])]}),
        (("input", "initial"), {"sparse": [[5, 0], *enumerate(PROOF["input"]["initial"])]}),
        (("prefixes",), PROOF["prefixes"][:2]),
        (("prefixes", 2), PROOF["prefixes"][1]),
        (("prefixes", 1), [None, 1]),
        (("prefixes", 1), [1, "a"]),
        (("prefixes", 1), [-1, "a"]),
        (("prefixes", 1), [0, "z"]),
        (("suffixes", 1), PROOF["suffixes"][0]),
        (("suffixes",), "abc"),
    ],
)
def test_each_kind_of_tampering_is_rejected(path, value):
    with pytest.raises(verifier.Rejected):
        verifier.verify(changed(path, value))


@pytest.mark.parametrize(("initial", "final"), [([1, 1], [1, 0]), ([1, 0], [1, 1])])
def test_a_redundant_automaton_cannot_pass_as_minimal(initial, final):
    """One of the two sets of vectors is independent, and that is not enough."""
    model = {"initial": initial, "transitions": {"a": [[2, 0], [0, 3]]}, "final": final}
    words = [[None, 0], [0, "a"]]
    with pytest.raises(verifier.Rejected, match="nonsingular"):
        verifier.verify(PROOF | {"input": model, "steps": [], "prefixes": words, "suffixes": words})


def test_the_file_runs_alone_and_ties_the_proof_to_the_users_files(tmp_path, file):
    script = file(Path(verifier.__file__).read_text(), "alone.py")
    proof = file(json.dumps(PROOF), "proof.json")
    ew.save(MODEL, tmp_path / "in.json")
    ew.save(MODEL.minimize(), tmp_path / "out.json")

    def status(*arguments):
        command = [sys.executable, "-I", "-S", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    assert status(proof, "--input", "in.json", "--output", "out.json") == 0
    assert status(proof, "--input", "out.json") == status(proof, "--output", "in.json") == 1
    assert status("in.json") == status(proof, "--input", file("null")) == 2
    assert status(file(json.dumps(PROOF)[:-1] + ', "steps": []}')) == 2


@pytest.mark.parametrize("p", [2, 3, 251, 2**30 - 35])
def test_the_elimination_agrees_with_flint(p):
    rng = random.Random(p)
    for n in [*range(6)] * 40 + [40] * 5:
        rows = [
            [rng.choice([0, 0, 1, p - 1, rng.randrange(p)]) for _ in range(n)] for _ in range(n)
        ]
        if n > 2 and rng.random() < 0.5:
            rows[0] = [(x - y) % p for x, y in zip(rows[1], rows[-1], strict=True)]
        expected = nmod_mat(n, n, [x for row in rows for x in row], p).rank() == n
        vectors = [{j: x for j, x in enumerate(row) if x} for row in rows]
        assert verifier.are_independent(vectors, p) == expected


def test_a_file_of_two_formats_is_a_model_in_neither(tmp_path):
    f = powers(3, 0)
    ew.save(powers(2, 0), path := tmp_path / "both.json", "splearn")
    both = json.loads(path.read_text()) | ew.certificate(f)["input"]
    path.write_text(json.dumps(both))
    with pytest.raises(ew.FormatError, match="alone"):
        ew.load(path)
    with pytest.raises(verifier.Unreadable, match="another format"):
        verifier.verify(ew.certificate(f), both)


def test_a_step_cannot_add_an_output():
    narrow = {"outputs": 1, "initial": [1], "transitions": {}, "final": [[1]]}
    step = {
        "direction": "forward",
        "map": [[1]],
        "result": narrow | {"outputs": 2, "final": [[1, 0]]},
    }
    words = {"prefixes": [[None, 0]], "suffixes": [[None, 0]]}
    with pytest.raises(verifier.Rejected, match="outputs"):
        verifier.verify(PROOF | words | {"input": narrow, "steps": [step]})


def test_a_modulus_that_divides_a_denominator_is_drawn_again(monkeypatch):
    moduli = iter([2**30 - 35, *[2**30 - 41] * 2])
    monkeypatch.setattr(random.SystemRandom, "randrange", lambda *_: next(moduli))
    assert verifier.verify(ew.certificate(ew.WFA([Fraction(1, 2**30 - 35)], {}, [1])))


def test_the_statuses_of_the_script(file, tmp_path, monkeypatch, capsys):
    def run(proof, *more):
        monkeypatch.setattr(
            sys, "argv", ["verifier.py", str(file(proof, "proof.json")), *map(str, more)]
        )
        return verifier.main(), "".join(capsys.readouterr())

    ew.save(MODEL, given := tmp_path / "in.json")
    ew.save(MODEL.minimize(), minimal := tmp_path / "out.json")
    text = json.dumps(PROOF)
    status, printed = run(text, "--input", given, "--output", minimal)
    assert (status, printed.count("exactly the matrices")) == (0, 2)
    assert run(text, "--output", given) == (
        1,
        "Rejected: the output is not the given output file.\n",
    )
    for proof, cause in (
        ("null", "holds nothing"),
        ("[]", "not an exactwfa certificate"),
        (json.dumps(PROOF | {"format": "exactwfa"}), "not an exactwfa certificate"),
        (json.dumps(PROOF | {"version": 4}), "version"),
        (json.dumps(PROOF | {"version": True}), "version"),
        (text[:-1] + ', "steps": []}', "repeats a key"),
    ):
        status, printed = run(proof)
        assert (status, cause in printed) == (2, True)


def test_sparse_vectors_one_state_and_the_range_of_a_root():
    f = ew.WFA.from_words({"a" * 80: 1})
    assert type(ew.certificate(f)["input"]["initial"]) is dict
    assert verifier.verify(ew.certificate(f))
    model = {"initial": [1], "transitions": {}, "final": [[1, 2]]}
    assert verifier.verify(ew.certificate(ew.WFA(*model.values())), model)
    scalar = ew.WFA([1], {}, [2])
    assert verifier.verify(ew.certificate(scalar), model | {"final": [[2]]})
    with pytest.raises(verifier.Rejected, match="out of range"):
        verifier.verify(ew.certificate(scalar) | {"prefixes": [[None, 1]]})


def run_script(script, *arguments, **environment):
    # Without the site module, Python has not yet imported what a neighbour could shadow.
    command = [sys.executable, "-S", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_no_neighbour_of_the_script_is_imported(file):
    proof = file(json.dumps(PROOF), "proof.json")
    assert run_script(verifier.__file__, proof).stdout.startswith("Proved")
    file("raise SystemExit(1)", "fractions.py")
    copy = file(Path(verifier.__file__).read_text(), "copy_of_verifier.py")
    assert run_script(copy, proof).stdout.startswith("Proved")


@pytest.mark.parametrize(
    "broken", ["raise ImportError", "def SystemRandom(): raise OSError('no entropy')"]
)
def test_a_crash_is_no_verdict(file, broken):
    proof = file(json.dumps(PROOF), "proof.json")
    result = run_script(verifier.__file__, proof, PYTHONPATH=str(file(broken, "random.py").parent))
    assert (result.returncode, result.stdout) == (70, "")
    assert "Traceback" in result.stderr
