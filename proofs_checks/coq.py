"""Check Fliess.v with Coq. `python -m proofs_checks.coq` fails unless every theorem is proved."""

import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).with_name("Fliess.v").read_text(encoding="utf-8")


class Absent(Exception):
    """Coq or MathComp is not installed."""


class Failed(Exception):
    """Coq rejects the file, or a proof rests on an axiom."""


@cache
def proved_statements(source: str = SOURCE) -> list[str]:
    """The names of the statements in Part 2. Coq has just proved each, from no assumption."""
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
    if not shutil.which("coqc"):
        raise Absent("Coq is absent")
    if (done := _compile(f"{source}\n{audit}")).returncode:
        if _compile("From mathcomp Require Import all_algebra.\n").returncode:
            raise Absent("Coq's library MathComp is absent")
        raise Failed(f"Coq rejects the proofs: {done.stderr.strip()}")
    if done.stdout.splitlines() != ["Closed under the global context"] * len(names) or not names:
        raise Failed(f"The proofs rest on assumptions: {done.stdout.strip()}")
    return names


def _compile(source: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Fliess.v").write_text(source, encoding="utf-8")
        command = ["coqc", "-q", "-w", "none", "Fliess.v"]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


if __name__ == "__main__":
    try:
        print("Coq proved, with no axioms:", *proved_statements(), sep="\n  ")
    except (Absent, Failed) as error:
        sys.exit(str(error))
