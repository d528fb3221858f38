"""The ledger as text, as JSON and as the manual's page."""

from collections.abc import Mapping
from itertools import starmap

from proofs_checks.claims import CLAIMS
from proofs_checks.ledger import BY_COQ, ON_PAPER, Part, Result

DEFAULT_CASES, THOROUGH_CASES = 100, 3000

HEADER = """# Claims

This page checks statements from two sources. The P claims are from the poster *Multitask Spectral Learning of
Weighted Finite Automata* by G. Rabusseau, B. Balle and J. Pineau (2017). The S claims are from A. Kornai's
lecture slides on the algorithmic compression of weighted languages (2024). The V claims are our own, and so are
the statements of P11, S11 and X1. X1 comes from outside both sources.

**What we read.** We read only machine transcriptions of the poster and of the slides. They have no figures,
some formulas are garbled, and many lines of the poster are cut off. For the tables of the slides we also used
the word counts and the 2013 program that Kornai, Zséder and Recski published.

**What we did not read.** We did not see the poster or the slides themselves. We did not read the two papers behind
them, or the works that they cite. A poster or a slide is a summary, and a paper may well state a condition that
we found missing. So a verdict is about the transcription as we understand it, and never about a paper.

| Id | Claim | Verdict |
|---|---|---|
"""

GUIDE = """
| Verdict | Means |
|---|---|
| proved by Coq | Coq checks the proof, with no axioms, and the library agrees in seeded cases |
| proved on paper | there is a written proof below; sympy checks its algebraic steps but not the prose that joins them, and the conclusion holds in seeded cases |
| proved | a symbolic computation, or an exact or enclosed computation of a finite statement |
| reproduced | printed figures come out to their digits, or to one unit of the last digit where the part says so |
| tested | no failure in small and seeded cases, or a confidence bound; this is not a proof |
| needs a condition | the statement has a counterexample, and holds under a condition that we give; the authors may well have meant that condition |
| refuted | the printed statement is wrong under every fair reading that we found; an exact counterexample and a correction are below |
| undecided | none of these |
| no-data | the Hungarian counts are not in `EXACTWFA_DATA` |

Each claim below has parts. The *printed* parts are the source's, and *our statement* is in our own words. The weakest
of these gives the verdict, unless a part *with the condition* mends it. A *corrected* part replaces or sharpens a printed one,
an *aside* is another reading or a fact nearby, and a *wrong variant* shows that the check can fail. A part is *false*
if it has an exact counterexample, confirmed without the library, and *rejected* if only a statistical test turns it down.

## Checking the claims

In a clone with the extra `dev`, `python -m proofs_checks P7 S2` prints the evidence for those claims;
`--json` gives it all, and `--thorough` tries thirty times as many cases. This page is the output of
`python -m proofs_checks --page`. To add a claim, copy a function in `proofs_checks/`; its verdict is
computed. To test a claim of your own, see [conjectures](conjectures.md).

The formal proofs, except that of V2, are in [`proofs_checks/Fliess.v`](../proofs_checks/Fliess.v). They hold over any field and
finite alphabet, for any number of outputs. The file opens with its definitions and statements, and a reader
need trust only those. It is written for Coq 8.16 and MathComp 1.15, which Debian 12 has:

    apt-get install coq libcoq-mathcomp-algebra
    python -m proofs_checks.coq

Without Coq, the ledger gives those claims the verdict *tested (Coq is absent)*.

The rank of a function is the least number of states that compute it. The rank of an infinite matrix is the
largest rank of a finite block, and a block that has this rank is *complete*. The function's Hankel matrix H has the entries
f(uv), the shifted matrix Hᵃ has f(uav), and λ is the empty word. The features φ(x) are the state vector
after the word x, and |x|_a is the number of times that a occurs in x. In the S claims there are n = 2ᵇ bins,
and logarithmic bins have the width h = C / n for a cutoff C. KL is the Kullback-Leibler divergence.
"""


def claim_ids() -> list[str]:
    return sorted(CLAIMS, key=lambda id: (id[0], int(id[1:])))


def label(found: Result | Part) -> str:
    # Most parts that fail are ours, so the word "refuted" is kept for whole claims.
    if isinstance(found, Part) and found.verdict == "refuted":
        return "false"
    return f"{found.verdict} {found.method}".strip()


def page(results: Mapping[str, Result]) -> str:
    rows, sections = ("".join(starmap(f, results.items())) for f in (row, section))
    return HEADER + rows + GUIDE + sections


def row(id: str, result: Result) -> str:
    return _table_row(f"[{id}](#{id.lower()})", CLAIMS[id].summary, label(result)) + "\n"


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def section(id: str, result: Result) -> str:
    claim = CLAIMS[id]
    rows = [_table_row(p.role, p.statement, label(p)) for p in result.parts]
    paragraphs = [
        f"## {id}",
        f"{claim.statement} ({claim.where}.)",
        f"Verdict: **{label(result)}**.",
        "\n".join(["| Part | Statement | Verdict |", "|---|---|---|", *rows]),
        *_counterexamples(result),
        claim.discussion,
        *_checked_steps(result),
    ]
    return "\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def _counterexamples(result: Result) -> list[str]:
    return [
        f'Counterexample to "{part.statement}": `{part.counterexample}`.'
        for part in result.parts
        if part.counterexample and part.role != "wrong variant"
    ]


def _checked_steps(result: Result) -> list[str]:
    theorems, steps = (
        dict.fromkeys(step for p in result.parts if p.method == method for step in p.steps)
        for method in (BY_COQ, ON_PAPER)
    )
    paragraphs = []
    if theorems:
        paragraphs.append(f"In Coq: {', '.join(f'`{name}`' for name in theorems)}.")
    if steps:
        paragraphs += ["sympy checks these steps:", "\n".join(f"- {step}." for step in steps)]
    return paragraphs


def as_object(id: str, result: Result) -> dict[str, object]:
    claim = CLAIMS[id]
    return {
        "id": id,
        "verdict": result.verdict,
        "method": result.method,
        "evidence": result.evidence,
        "summary": claim.summary,
        "statement": claim.statement,
        "where": claim.where,
        "parts": [part._asdict() for part in result.parts],
    }


def line(id: str, result: Result) -> str:
    return f"{id:<4} {label(result):<17} {CLAIMS[id].summary}"


def details(id: str, result: Result) -> str:
    claim = CLAIMS[id]
    parts = [f"  [{p.role}] {p.statement}: {label(p)}\n      {p.evidence}" for p in result.parts]
    heading = f"{id}: {label(result)} ({claim.where})"
    return "\n".join(
        [heading, claim.statement, *parts, claim.discussion, *_checked_steps(result), ""]
    )
