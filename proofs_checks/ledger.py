"""Claims, their parts, and how the verdict of a claim follows from those of its parts."""

import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

# From the strongest support to the weakest. "rejected" is for parts alone: a statistical test
# says no, but there is no exact counterexample.
HOLDING = ("proved", "reproduced", "tested")
FAILING = ("refuted", "rejected")
# What is said after a verdict, from the strongest support to the weakest.
BY_COQ, ON_PAPER, WITHOUT_COQ = "by Coq", "on paper", "(Coq is absent)"
METHODS = (BY_COQ, "", ON_PAPER, WITHOUT_COQ)
# For claims alone: the statement fails as it stands, and holds under a condition that we give.
NEEDS_A_CONDITION = "needs a condition"
# The roles of the parts that decide the verdict of a claim.
PRINTED, OURS, CONDITIONED = "printed", "our statement", "with the condition"


class Outcome(NamedTuple):
    verdict: str
    evidence: str
    method: str = ""  # one of METHODS
    steps: tuple[str, ...] = ()  # the theorems that Coq proved, or the steps that sympy checked
    counterexample: str = ""


class Part(NamedTuple):
    role: str
    statement: str
    verdict: str
    evidence: str
    method: str
    steps: tuple[str, ...]
    counterexample: str


Parts: TypeAlias = Iterator[Part]
Check: TypeAlias = Callable[[int], Parts]


def printed(statement: str, outcome: Outcome) -> Part:
    """What the source says."""
    return Part(PRINTED, statement, *outcome)


def ours(statement: str, outcome: Outcome) -> Part:
    """A statement in our own words. If it fails, no source is refuted."""
    return Part(OURS, statement, *outcome)


def conditioned(statement: str, outcome: Outcome) -> Part:
    """The same conclusion as that of a part that fails, under a condition that the text names."""
    return Part(CONDITIONED, statement, *outcome)


def aside(statement: str, outcome: Outcome) -> Part:
    """Another reading, a misprint, or a fact nearby."""
    return Part("aside", statement, *outcome)


def corrected(statement: str, outcome: Outcome) -> Part:
    return Part("corrected", statement, *outcome)


def variant(statement: str, outcome: Outcome) -> Part:
    """A slightly wrong statement, to show that the check can fail."""
    return Part("wrong variant", statement, *outcome)


class NoData(Exception):
    pass


def data_file(name: str) -> Path:
    folder = os.environ.get("EXACTWFA_DATA", Path(__file__).parents[2] / "shared" / "data")
    if not (path := Path(folder, "hungarian", name)).is_file():
        raise NoData(f"hungarian/{name} is not in EXACTWFA_DATA")
    return path


class Result(NamedTuple):
    verdict: str
    method: str
    parts: list[Part]

    @property
    def evidence(self) -> str:
        return "\n".join(f"[{p.role}] {p.statement}: {p.verdict}. {p.evidence}" for p in self.parts)

    @property
    def is_sound(self) -> bool:
        """Every correction held, and every wrong variant failed."""
        expected = {"corrected": HOLDING, CONDITIONED: HOLDING, "wrong variant": FAILING}
        return all(part.verdict in expected.get(part.role, [part.verdict]) for part in self.parts)


@dataclass(frozen=True)
class Claim:
    id: str
    where: str
    summary: str
    check: Check

    @property
    def statement(self) -> str:
        return " ".join(inspect.cleandoc(self.check.__doc__ or "").split("\n\n")[0].split())

    @property
    def discussion(self) -> str:
        return inspect.cleandoc(self.check.__doc__ or "").partition("\n\n")[2]

    def run(self, cases: int) -> Result:
        try:
            parts = list(self.check(cases))
        except NoData as error:
            parts = [printed("all of it", Outcome("no-data", str(error)))]
        return judged(parts)


def judged(parts: list[Part]) -> Result:
    """The verdict is that of the weakest stated part, unless a condition mends that part."""
    order = [*HOLDING, "rejected", "undecided", "no-data", "refuted"]
    weakest = max(
        (part for part in parts if part.role in (PRINTED, OURS)),
        key=lambda part: (order.index(part.verdict), METHODS.index(part.method)),
    )
    if weakest.verdict not in FAILING:
        return Result(weakest.verdict, weakest.method, parts)
    if weakest.verdict == "rejected":
        return Result("undecided", "", parts)
    mended = [part.verdict in HOLDING for part in parts if part.role == CONDITIONED]
    if mended:
        return Result(NEEDS_A_CONDITION if all(mended) else "undecided", "", parts)
    is_printed = any(part.role == PRINTED and part.verdict == "refuted" for part in parts)
    return Result("refuted" if is_printed else "undecided", "", parts)


CLAIMS: dict[str, Claim] = {}


def claim(id: str, where: str, summary: str) -> Callable[[Check], Check]:
    """Register a check: a generator of parts, whose argument is how many cases to try.

    The summary is one line for a reader who has not seen the source. The first paragraph of the
    check's docstring is the statement with its conditions. The rest is for the manual: readings,
    and any written proof.
    """

    def register(check: Check) -> Check:
        CLAIMS[id] = Claim(id, where, summary, check)
        return check

    return register
