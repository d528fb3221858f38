"""Check the formal proofs with Coq. `python -m proofs_checks.coq` fails unless every theorem is proved."""

import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import exactwfa as ew

SOURCE = Path(__file__).with_name("Fliess.v").read_text(encoding="utf-8")

# The theorem of checker.v is written out again, so that a weaker one there fails here.
CHECKER_AUDIT = """
Definition audit : forall k m d input steps prefixes suffixes,
  Checker.check k m d input steps prefixes suffixes = true ->
  let output := last input (map Checker.result steps) in
  let A := automaton k m d input in
  let B := automaton k m d output in
  [/\\ well_formed k m d input, well_formed k m d output, forall w, value A w = value B w
    & forall n (C : wfa k m d n), (forall w, value C w = value A w) -> (states output <= n)%N]
  := @Checker.check_sound.
Print Assumptions audit.
"""


class Absent(Exception):
    """Coq or MathComp is not installed."""


class Failed(Exception):
    """Coq rejects the file, or a proof rests on an axiom."""


@cache
def proved_statements(source: str = SOURCE) -> list[str]:
    """The names of the statements in Part 2. Coq proves each, from no assumption."""
    statements = source.partition("Part 2. Statements")[2].partition("Part 3. Proofs")[0]
    names: list[str] = re.findall(r"^Definition (\w+)", statements, re.MULTILINE)
    # The type shows that no hypothesis was added, and Print Assumptions that no axiom was used.
    # A statement that names its own ring does not take the field F.
    audit = "".join(
        f"Definition {name}_audit := ltac:(first [\n"
        f"  exact ({name}_holds : forall letter F, {name} letter F) |\n"
        f"  exact ({name}_holds : forall letter, {name} letter)]).\n"
        f"Print Assumptions {name}_audit.\n"
        for name in names
    )
    _require_proved(f"{source}\n{audit}", len(names))
    return names


def sample_certificate() -> str:
    """A file as users get it. It opens with the checker that ships in the package."""
    return ew.certificate(ew.WFA.from_expression("(a + 2 b)* + (a + 2 b)*"), format="coq")


@cache
def proved_in_checker(certificate: str | None = None) -> list[str]:
    """Coq proves the checker sound, and with it the theorem that ends a certificate."""
    names = ["minimization", "check_sound"]
    _require_proved((certificate or sample_certificate()) + CHECKER_AUDIT, len(names))
    return names


def _require_proved(source: str, theorems: int) -> None:
    """The source prints the assumptions of so many theorems, and nothing else."""
    if not shutil.which("coqc"):
        raise Absent("Coq is absent")
    if (done := _compile(source)).returncode:
        if _compile("From mathcomp Require Import all_algebra.\n").returncode:
            raise Absent("Coq's library MathComp is absent")
        raise Failed(f"Coq rejects the proofs: {done.stderr.strip()}")
    if done.stdout.splitlines() != ["Closed under the global context"] * theorems or not theorems:
        raise Failed(f"The proofs rest on assumptions: {done.stdout.strip()}")


def _compile(source: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Fliess.v").write_text(source, encoding="utf-8")
        command = ["coqc", "-q", "-w", "none", "Fliess.v"]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


if __name__ == "__main__":
    try:
        print("Coq proved, with no axioms:", *proved_statements(), *proved_in_checker(), sep="\n  ")
    except (Absent, Failed) as error:
        sys.exit(str(error))
