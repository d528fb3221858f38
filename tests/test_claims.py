"""The manual's page records each verdict, so a verdict that changes fails here."""

import ast
import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from proofs_checks import methods, report
from proofs_checks.claims import CLAIMS
from proofs_checks.tools import LIBRARY

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("id", report.claim_ids())
def test_claim(id):
    result = CLAIMS[id].run(report.DEFAULT_CASES)
    if result.verdict == "no-data":
        pytest.skip(result.parts[0].evidence)
    assert result.is_sound, result.evidence
    assert report.section(id, result) + "\n## " in PAGE + "\n## ", result.evidence


def test_the_page_has_nothing_else():
    assert PAGE.startswith(report.HEADER + "\n## ")
    assert PAGE.count("\n## ") == len(CLAIMS)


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
            public = {*importlib.import_module(node.module).__all__, "compression", "strategies"}
            assert {alias.name for alias in node.names} <= public
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr in ("__eq__", "_asdict")
