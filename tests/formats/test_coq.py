import json
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import exactwfa as ew
from exactwfa import verifier
from exactwfa.formats import coq, coq_cost
from tests.cases import dense, disguised, powers
from tests.fields import FIELDS, example
from tests.test_verifier import changed, leaves

CLOSED = "Closed under the global context\n"
TWO_STEPS = disguised(dense(3, 0, outputs=2), dense(1, 1, outputs=2), 0) + ew.WFA(
    [0], {"a": [[2]], "b": [[3]]}, [[1, 1]]
)
TWO_INPUTS = ew.WFA(
    [[1, 0, 1], ["1/2", 3, "1/2"]],
    {"a": [["1/3", 1, 0], [0, -2, 0], [0, 1, "1/3"]]},
    [[1, 2, 0], [0, "-5/7", 1], [1, 2, 0]],
)
FIBONACCI = ew.WFA(["1/2", 0, 1], {"a": [[1, "1/3", 0], [3, 0, 0], [0, 0, 1]]}, [2, 0, 0])
JOBS = [(TWO_STEPS, []), (TWO_INPUTS, []), (FIBONACCI, ["--integers"])]
ODD_SYMBOLS = ["*) Axiom no : False. (*", '"', "(*", "é\u202e\U0001f600", "a\nb", "\\u{2a}", "{0}"]


@pytest.fixture(scope="module")
def coqc(tmp_path_factory):
    def compile_text(text):
        folder = tmp_path_factory.mktemp("coq")
        (folder / "proof.v").write_text(text, encoding="utf-8")
        return subprocess.run(["coqc", "proof.v"], cwd=folder, capture_output=True, text=True)

    if not shutil.which("coqc"):
        pytest.skip("Coq is absent")
    if compile_text("From mathcomp Require Import all_algebra.\n").returncode:
        pytest.skip("MathComp is absent")
    return compile_text


def in_one_file(texts):
    """The checker once, and then the rest of each text in a module of its own."""
    source = coq.checker_source()
    rests = (text.removeprefix(source) for text in texts)
    return source + "".join(f"Module M{i}.\n{x}\nEnd M{i}.\n" for i, x in enumerate(rests))


def verdicts(coqc, texts):
    """Whether the checker accepts each text."""
    asking = r"Eval vm_compute in \1.\nEnd Witness."
    done = coqc(
        in_one_file(re.sub(r"(?s)Lemma accepted : (.*?) = true.*", asking, x) for x in texts)
    )
    assert done.returncode == 0, done.stderr
    return [word == "true" for word in re.findall(r"= (true|false)", done.stdout)]


def is_verified(certificate):
    try:
        return bool(verifier.verify(certificate))
    except verifier.Rejected:
        return False


def with_another_weight(text, heading):
    """Adds 1 to the first numerator after the heading."""
    before, _, after = text.partition(f"Definition {heading}")
    after = re.sub(r"~> (-?\d+)", lambda found: f"~> {int(found[1]) + 1}", after, count=1)
    return f"{before}Definition {heading}{after}"


def listed_in(text, name):
    """The matrices of a listing, as a reader takes them."""
    listing = text.partition(f"Definition {name} ")[2].partition("|}")[0]
    return [
        {
            (int(i), int(j)): Fraction(x)
            for i, cells in re.findall(r"Row (\d+) \[::([^]]*)]", part)
            for j, x in re.findall(r"(\d+) ~> ([-\d/]+)", cells)
        }
        for part in re.split(r"initial_rows|\(\* letter|final_rows", listing)[1:]
    ]


def nonzero_weights(f):
    return [
        {(i, j): Fraction(str(x)) for i, j, x in matrix.entries()}
        for matrix in (f.representation.initial, *f.representation.matrices, f.representation.final)
    ]


@pytest.mark.parametrize(("f", "options"), JOBS)
def test_coq_accepts_the_file_and_rejects_it_once_a_weight_is_changed(coqc, run, f, options):
    ew.save(f, "in.json")
    assert run("minimize", "in.json", "-o", "out.json", "--certificate", "p.v", *options)[0] == 0
    text = Path("p.v").read_text(encoding="ascii")
    done = coqc(text)
    assert (done.returncode, done.stdout, done.stderr) == (0, CLOSED, "")
    for heading in "input", "output", "steps", "prefixes":
        done = coqc(with_another_weight(text, heading))
        assert done.returncode == 1
        assert 'The term "erefl true"' in done.stderr


@pytest.mark.parametrize(("f", "options"), JOBS)
def test_the_listings_are_the_model_and_the_written_automaton(run, f, options):
    ew.save(f, "in.json")
    run("minimize", "in.json", "-o", "out.json", "--certificate", "p.v", *options)
    text = Path("p.v").read_text(encoding="ascii")
    assert listed_in(text, "input") == nonzero_weights(f)
    assert listed_in(text, "output") == nonzero_weights(ew.load("out.json"))


def test_the_examples_have_steps_of_both_kinds_and_a_change_of_basis():
    assert [step["direction"] for step in ew.certificate(TWO_STEPS)["steps"]] == [
        "forward",
        "backward",
    ]
    assert FIBONACCI.minimize(integers=True).representation != FIBONACCI.minimize().representation


def test_coq_accepts_the_unusual_cases(coqc):
    models = [
        ew.WFA.zero(),
        0 * dense(2, 0),
        ew.WFA([1, 2], {}, [3, 4]),
        dense(3, 0),
        powers(Fraction(3**200, 7**100)) + powers(2) + powers(2),
        ew.WFA([1009 * 1013 * 1019 * 1021], {"a": [[2]]}, [1]),
        ew.WFA([1, 1], {x: [[i, 0], [0, i]] for i, x in enumerate(ODD_SYMBOLS)}, [1, 1]),
    ]
    done = coqc(in_one_file(ew.certificate(f, format="coq") for f in models))
    assert (done.stdout, done.stderr) == (CLOSED * len(models), "")


def test_symbols_stay_text():
    f = ew.WFA([1], {x: [[1]] for x in ODD_SYMBOLS}, [1])
    text = ew.certificate(f, format="coq")
    shown = re.findall(r'\(\* letter \d+ is "([^"*\n]*)" \*\)', text)
    restored = [re.sub(r"\\u\{(\w+)}", lambda x: chr(int(x[1], 16)), line) for line in shown]
    assert restored == list(f.alphabet)
    assert text.isascii()


def damaged_certificates():
    proof = ew.certificate(TWO_STEPS)
    yield proof
    for path, value in leaves(proof):
        if {"initial", "transitions", "final", "map"} & set(path):
            yield changed(path, str(Fraction(value) + Fraction(1, 2)), proof)
    for side in "prefixes", "suffixes":
        words = proof[side]
        for last in [None, 0], [0, "a"], [0, "b"], [1, "a"], [1, "b"]:
            yield proof | {side: [*words[:-1], last]}
        yield proof | {side: words[:-1]}
        yield proof | {side: [*words, [0, "a"]]}
    chain = [[None, 0], *([i, "ab"[i % 2]] for i in range(4))]
    for steps in [], proof["steps"][:1]:  # the output is not minimal
        n = (steps[-1]["result"] if steps else proof["input"])["states"]
        yield proof | {"steps": steps, "prefixes": chain[:n], "suffixes": chain[:n]}
        yield proof | {"steps": steps}
    yield changed(("steps", 0, "direction"), "backward", proof)
    yield changed(("steps", 1, "direction"), "forward", proof)
    # Here some changes are harmless, since they touch only a state that is never reached.
    proof = ew.certificate(powers(2) + ew.WFA([0], {"a": [[5]]}, [1]))
    for path, value in leaves(proof["input"]):
        if path[0] in ("initial", "transitions", "final"):
            yield changed(("input", *path), value + 1, proof)


def test_coq_agrees_with_the_verifier_on_damaged_certificates(coqc):
    certificates = list(damaged_certificates())
    expected = list(map(is_verified, certificates))
    assert expected.count(True) >= 10
    assert expected.count(False) >= 100
    assert verdicts(coqc, map(coq.write, certificates)) == expected


def test_a_listing_of_the_wrong_shape_is_rejected(coqc):
    text = ew.certificate(ew.WFA([1, 0], {"a": [[0, 2], [0, 0]]}, [0, 3]), format="coq")
    changes = [
        ("1 ~> 2]", "1 ~> 2; 2 ~> 7]"),
        ("1 ~> 2]", "1 ~> 2; 1 ~> 7]"),
        ("1 ~> 2]", "1 ~> 2]; Row 0 [:: 0 ~> 7]"),
        ("1 ~> 2]", "1 ~> 2]; Row 2 [:: 0 ~> 7]"),
        ("1 ~> 2]]", "1 ~> 2]]; [:: Row 0 [:: 0 ~> 7]]"),
        ("0 ~> 3]", "0 ~> 3; 1 ~> 7]"),
        ("0 ~> 1]", "0 ~> 1]; Row 1 [:: 0 ~> 7]"),
    ]
    texts = [text, *(text.replace(old, new, 1) for old, new in changes)]
    assert verdicts(coqc, texts) == [True] + [False] * len(changes)


def test_a_listing_means_what_it_shows_and_has_no_zero_denominator(coqc):
    claims = """
        Fail Check 0 ~> 1/0.
        Fail Check 0 ~> 1/-2.
        Definition shown := matrix_of 2 3 [:: Row 1 [:: 0 ~> 5; 2 ~> -3/4]].
        Goal shown ord_max ord_max = - (3%:R / 4%:R). Proof. by rewrite mxE; apply/eqP. Qed.
        Goal shown ord_max ord0 = 5%:R. Proof. by rewrite mxE; apply/eqP. Qed.
        Goal shown ord0 ord_max = 0. Proof. by rewrite mxE; apply/eqP. Qed.
    """
    done = coqc(coq.checker_source() + claims)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", ["my-proof.v", "1.v", "a.b.v", "a b.v", ".v", "proof.V"])
def test_a_name_that_coqc_cannot_take_is_refused_and_nothing_is_written(run, name):
    status, _, errors = run("minimize", "a* + a*", "-o", "out.json", "--certificate", name)
    assert status == 2
    assert "my_proof.v" in errors
    assert not list(Path().iterdir())


@pytest.mark.parametrize("field", FIELDS)
def test_other_fields_are_refused(field):
    with pytest.raises(ew.InputError, match="for Coq needs rational weights"):
        ew.certificate(example(field), format="coq")


def test_an_unknown_format_is_refused():
    with pytest.raises(ew.InputError, match="json, coq"):
        ew.certificate(powers(2), format="lean")


def test_verify_sends_a_coq_file_to_coqc_and_still_reads_json_of_any_name(run):
    run("minimize", "a* + a*", "--certificate", "proof.v")
    status, _, errors = run("verify", "proof.v")
    assert status == 2
    assert "run coqc" in errors
    Path("proof.v").write_text(json.dumps(ew.certificate(powers(2))), encoding="utf-8")
    assert run("verify", "proof.v")[0] == 0


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_COQ_STATES", 4, "states"),
        ("MAX_COQ_SIZE", 1, "letters"),
        ("MAX_COQ_ENTRIES", 50, "entries"),
        ("MAX_COQ_BITS", 160, "many weights"),
        ("MAX_COQ_BITS", 1500, "bits of weights"),
        ("MAX_COQ_WEIGHT_BITS", 2, "one number"),
        ("MAX_COQ_SECONDS", 3, "seconds"),
    ],
)
def test_past_a_limit_nothing_is_written(run, monkeypatch, limit, value, cause):
    ew.save(TWO_STEPS, "in.json")
    monkeypatch.setattr(coq_cost, limit, value)
    status, _, errors = run("minimize", "in.json", "-o", "out.json", "--certificate", "proof.v")
    assert status == 2
    assert cause in errors
    assert [path.name for path in Path().iterdir()] == ["in.json"]


def test_long_weights_are_refused_before_the_model_is_minimized(monkeypatch):
    f = dense(12, 0) * Fraction(3**5000, 7**3000)
    f = f.change_basis([[(i == j) * (2**4000 + i) for j in range(12)] for i in range(12)])
    monkeypatch.delattr(ew.WFA, "minimize")
    with pytest.raises(ew.LimitError, match="Coq"):
        ew.certificate(f, format="coq")


@pytest.mark.parametrize(("n", "alphabet"), [(110, "ab"), (64, "abcdefgh")])
def test_dense_float64_models_that_coq_checks_in_a_minute_are_not_refused(n, alphabet):
    f = dense(n, 0, alphabet, weight=lambda rng: Fraction(rng.gauss(0, 1)))
    assert f"({n} <= n)%N" in ew.certificate(f, format="coq")
