"""Claims, their parts, and how the verdict of a claim follows from those of its parts."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# From the strongest support to the weakest. "rejected" is for parts alone: a statistical test
# says no, but there is no exact counterexample.
HOLDING = ("proved", "reproduced", "tested")
FAILING = ("refuted", "rejected")


class Outcome(NamedTuple):
    verdict: str
    evidence: str


class Part(NamedTuple):
    role: str
    statement: str
    verdict: str
    evidence: str


def printed(statement, outcome):
    """What the source says. Only these parts decide the verdict of the claim."""
    return Part("printed", statement, *outcome)


def aside(statement, outcome):
    """Another reading, a misprint, or a fact nearby."""
    return Part("aside", statement, *outcome)


def corrected(statement, outcome):
    return Part("corrected", statement, *outcome)


def variant(statement, outcome):
    """A slightly wrong statement, to show that the check can fail."""
    return Part("wrong variant", statement, *outcome)


class NoData(Exception):
    pass


def data_file(name):
    folder = os.environ.get("EXACTWFA_DATA", Path(__file__).parents[2] / "shared" / "data")
    if not (path := Path(folder, "hungarian", name)).is_file():
        raise NoData(f"hungarian/{name} is not in EXACTWFA_DATA")
    return path


class Result(NamedTuple):
    verdict: str
    parts: list[Part]

    @property
    def evidence(self):
        return "\n".join(f"[{p.role}] {p.statement}: {p.verdict}. {p.evidence}" for p in self.parts)

    @property
    def is_sound(self):
        """Every correction held, and every wrong variant failed."""
        expected = {"corrected": HOLDING, "wrong variant": FAILING}
        return all(part.verdict in expected.get(part.role, [part.verdict]) for part in self.parts)


@dataclass(frozen=True)
class Claim:
    id: str
    where: str
    check: Callable

    @property
    def statement(self):
        return " ".join(inspect.getdoc(self.check).split("\n\n")[0].split())

    @property
    def discussion(self):
        return inspect.getdoc(self.check).partition("\n\n")[2]

    def run(self, cases):
        try:
            parts = list(self.check(cases))
        except NoData as error:
            parts = [printed("all of it", Outcome("no-data", str(error)))]
        verdicts = [part.verdict for part in parts if part.role == "printed"]
        verdicts = ["undecided" if verdict == "rejected" else verdict for verdict in verdicts]
        order = [*HOLDING, "undecided", "no-data", "refuted"]
        return Result(max(verdicts, key=order.index), parts)


CLAIMS = {}


def claim(id, where):
    """Register a check: a generator of parts, whose argument is how many cases to try.

    The first paragraph of its docstring is the statement with its conditions. The rest is for
    the manual: readings, and the proof of any correction.
    """

    def register(check):
        CLAIMS[id] = Claim(id, where, check)
        return check

    return register
