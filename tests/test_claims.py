"""The manual's page records each verdict, so a verdict that changes fails here."""

import ast
import importlib
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import sympy

from proofs_checks import coq, ledger, methods, report, steps
from proofs_checks.claims import CLAIMS
from proofs_checks.ledger import NEEDS_A_CONDITION, WITHOUT_COQ, Outcome
from proofs_checks.tools import LIBRARY

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")


def assert_shows_its_counterexamples(id, result):
    section = PAGE.partition(f"\n## {id}\n")[2].partition("\n## ")[0]
    stated = [part for part in result.parts if part.role in (ledger.PRINTED, ledger.OURS)]
    counterexamples = [part.counterexample for part in stated if part.verdict == "refuted"]
    assert counterexamples
    assert all(shown and f"`{shown}`" in section for shown in counterexamples)
    if result.verdict == NEEDS_A_CONDITION:
        assert "Condition: " in CLAIMS[id].summary
        assert "\nCondition: " in section
    else:
        assert "\n| corrected |" in section


@pytest.mark.parametrize("id", report.claim_ids())
def test_claim(id):
    result = CLAIMS[id].run(report.DEFAULT_CASES)
    if result.verdict == "no-data":
        pytest.skip(result.parts[0].evidence)
    assert result.is_sound, result.evidence
    if result.verdict in ("refuted", NEEDS_A_CONDITION):
        assert_shows_its_counterexamples(id, result)
    if any(part.method == WITHOUT_COQ for part in result.parts):
        assert all(part.verdict != "undecided" for part in result.parts), result.evidence
        pytest.skip("Coq is absent, so the claim was tested and its proof was not checked")
    assert report.row(id, result) in PAGE, result.evidence
    assert report.section(id, result) + "\n## " in PAGE + "\n## ", result.evidence


def test_the_page_has_nothing_else():
    table, guide, sections = PAGE.partition(report.GUIDE + "\n## ")
    assert guide
    assert table.removeprefix(report.HEADER).count("\n") == len(CLAIMS)
    assert sections.count("\n## ") == len(CLAIMS) - 1


def test_the_readme_counts_the_verdicts_of_the_page():
    counts = Counter(re.findall(r"^Verdict: \*\*(.+)\*\*", PAGE, re.MULTILINE))
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    sentence = (
        "{proved by Coq} are proved in Coq, {proved on paper} on paper and {proved} by "
        "computation, {reproduced} are reproduced, {needs a condition} need a condition, "
        "{refuted} are refuted and {undecided} are undecided"
    )
    assert sentence.format_map(counts) in readme
    assert f"a verdict on {len(CLAIMS)} claims" in readme


def test_links_to_claims_have_targets():
    pages = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/**/*.md"))
    anchors = set(re.findall(r"claims\.md#([\w-]+)", pages))
    assert anchors
    assert anchors <= {heading.lower() for heading in re.findall(r"^## (.+)", PAGE, re.MULTILINE)}


TESTED, FALSE = Outcome("tested", ""), Outcome("refuted", "")


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        ([ledger.printed("", FALSE), ledger.corrected("", TESTED)], "refuted"),
        ([ledger.printed("", FALSE), ledger.conditioned("", TESTED)], NEEDS_A_CONDITION),
        ([ledger.printed("", FALSE), ledger.conditioned("", FALSE)], "undecided"),
        ([ledger.ours("", FALSE), ledger.printed("", TESTED)], "undecided"),
        ([ledger.printed("", TESTED), ledger.aside("", FALSE)], "tested"),
    ],
)
def test_only_a_printed_part_that_no_condition_mends_is_refuted(parts, verdict):
    assert ledger.judged(parts).verdict == verdict


needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is absent")


def coq_file(proof):
    return f"""Section S. Variables letter F : nat.
(* Part 2. Statements *)
Definition claim := letter + F = F + letter.
(* Part 3. Proofs *)
{proof}
End S."""


@needs_coq
def test_coq_accepts_a_proof():
    proof = "Require Import Arith. Theorem claim_holds : claim. Proof. apply Nat.add_comm. Qed."
    assert coq.proved_statements(coq_file(proof)) == ["claim"]


@needs_coq
@pytest.mark.parametrize(
    "proof",
    [
        "Theorem claim_holds : claim. Admitted.",
        "Axiom cheat : claim. Definition claim_holds := cheat.",
        "Hypothesis cheat : claim. Definition claim_holds := cheat.",
        "Definition claim_holds := eq_refl (letter + F).",
        "",
    ],
    ids=["admitted", "axiom", "hypothesis", "another statement", "no proof"],
)
def test_coq_accepts_nothing_less(proof):
    with pytest.raises((coq.Failed, coq.Absent)):
        coq.proved_statements(coq_file(proof))


@needs_coq
def test_a_hypothesis_cannot_take_the_place_of_the_field():
    proof = "Hypothesis cheat : claim. Definition claim_holds := cheat."
    with pytest.raises((coq.Failed, coq.Absent)):
        coq.proved_statements(coq_file(proof).replace("letter + F = F + letter", "letter = 0"))


@needs_coq
@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"(?s)(Theorem check_sound.*?)Proof\..*?Qed\.", r"\1Admitted."),
        (r"(?s)(Definition output.*?~> )(-?\d+)", r"\g<1>77"),
    ],
    ids=["admitted", "another weight"],
)
def test_the_audit_of_the_checker_can_fail(pattern, replacement):
    damaged, changes = re.subn(pattern, replacement, coq.sample_certificate(), count=1)
    assert changes == 1
    with pytest.raises((coq.Failed, coq.Absent)):
        coq.proved_in_checker(damaged)


def test_a_theorem_that_the_file_lacks_proves_nothing():
    assert methods.by_coq("no_such_theorem", TESTED).verdict != "proved"


def test_without_coq_the_ledger_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = [sys.executable, "-m", "proofs_checks", "P3"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    assert printed.startswith(b"P3: tested (Coq is absent)")


def test_a_proof_does_not_outweigh_a_counterexample():
    refuted = Outcome("refuted", "")
    assert methods.by_coq("fliess", refuted) == methods.on_paper(steps.flag(), refuted) == refuted


def test_a_wrong_step_is_not_confirmed():
    x = steps.x
    a, b = steps.blocks("A B")
    for step in (
        steps.equal(sympy.log(1 + x), x),
        steps.at_most(x, x**2),
        steps.equal_blocks(sympy.Matrix([a * b]), sympy.Matrix([b * a])),
    ):
        assert methods.on_paper({"it is so": step}, TESTED).verdict == "undecided"


def test_a_fault_in_the_library_is_no_refutation():
    assert methods.for_each([1], lambda tools, _: tools is not LIBRARY).verdict == "undecided"


def test_json_without_the_data(monkeypatch, tmp_path):
    monkeypatch.setenv("EXACTWFA_DATA", str(tmp_path))
    command = [sys.executable, "-m", "proofs_checks", "P7", "S10", "--json"]
    objects = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    assert [(x["id"], x["verdict"]) for x in objects] == [("P7", "refuted"), ("S10", "no-data")]
    assert all(x["evidence"] for x in objects)


def test_only_public_names_are_used():
    trees = [
        ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.glob("proofs_checks/*.py")
    ]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("exactwfa"):
            public = {
                *importlib.import_module(node.module).__all__,
                "compression",
                "strategies",
                "verifier",
            }
            assert {alias.name for alias in node.names} <= public
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr in ("__doc__", "__eq__", "_asdict")
