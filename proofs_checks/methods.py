"""The ways in which a verdict is reached. A statement is a function of the tools and of one case."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

import mpmath
import sympy
from scipy.stats import beta

from exactwfa import WFA, Enclosure
from exactwfa.testing import refute
from proofs_checks import coq
from proofs_checks.ledger import BY_COQ, ON_PAPER, WITHOUT_COQ, Outcome
from proofs_checks.naive_reals import Real
from proofs_checks.steps import Expression, Steps
from proofs_checks.tools import LIBRARY, PLAIN, Tools

Statement: TypeAlias = Callable[..., object]  # of the tools, and then of one case
T = TypeVar("T")

MAX_STATES = 3


def for_all(
    domains: Sequence[Any], holds: Statement, cases: int, n_outputs: int | None = None
) -> Outcome:
    """By `refute`: the small cases in order of size, and then seeded random ones."""
    found = refute(
        lambda *case: holds(LIBRARY, *case),
        *domains,
        max_states=MAX_STATES,
        n_outputs=n_outputs,
        small_cases=cases,
        random_cases=cases,
    )
    if found.counterexample is not None:
        return _refutation(holds, *found.counterexample)
    return Outcome("undecided" if found.undecided else "tested", " ".join(found.report.split()))


def for_each(cases: Iterable[object], holds: Statement) -> Outcome:
    """All of these cases, in order, so that the first failure is the smallest."""
    return for_all([list(cases)], holds, 0)


def by_coq(
    theorems: str, test: Outcome, audit: Callable[[], list[str]] = coq.proved_statements
) -> Outcome:
    """Theorems that the audit finds proved, by default those of Fliess.v, and a test that the library agrees with them."""
    if test.verdict != "tested":
        return test
    try:
        proved = audit()
    except coq.Absent as error:
        return Outcome(
            "tested", f"{error}, so the proof was not checked. {test.evidence}", WITHOUT_COQ
        )
    except coq.Failed as error:
        return Outcome("undecided", str(error))
    if missing := [name for name in theorems.split() if name not in proved]:
        return Outcome("undecided", f"The Coq file does not state {missing[0]}.")
    evidence = f"Coq checked {', '.join(theorems.split())}, with no axioms. {test.evidence}"
    return Outcome("proved", evidence, BY_COQ, tuple(theorems.split()))


def on_paper(steps: Steps, test: Outcome) -> Outcome:
    """The steps of a written proof, and a test of its conclusion."""
    if test.verdict != "tested":
        return test
    if unconfirmed := [step for step, is_confirmed in steps.items() if not is_confirmed]:
        return Outcome("undecided", f"sympy does not confirm that {unconfirmed[0]}.")
    evidence = f"sympy checks {len(steps)} steps of the written proof. {test.evidence}"
    return Outcome("proved", evidence, ON_PAPER, tuple(steps))


def exactly(quantity: Callable[[Tools], T], holds: Callable[[T], object]) -> Outcome:
    """A finite statement about a quantity that is exact or enclosed."""
    found = quantity(LIBRARY)
    if holds(found):
        return Outcome("proved", f"Computed exactly or in an enclosure: {_shown(found)}.")
    return _refutation(lambda tools, _: holds(quantity(tools)), found)


def _refutation(holds: Statement, *case: object) -> Outcome:
    shown = " and ".join(map(_shown, case))
    with mpmath.workprec(400):
        if holds(PLAIN, *case):
            return Outcome("undecided", f"The library and plain arithmetic differ on {shown}.")
    return Outcome("refuted", f"False, by plain arithmetic too, at: {shown}.", counterexample=shown)


def _shown(case: object) -> str:
    if isinstance(case, dict):
        values = (x if isinstance(x, str) else _shown(x) for x in case.values())
        return "; ".join(f"{key} = {x}" for key, x in zip(case, values, strict=True))
    if isinstance(case, Enclosure):
        return f"{float(case):.6g}"
    if isinstance(case, tuple | list):
        return f"[{', '.join(map(_shown, case))}]"
    return repr(case) if isinstance(case, str | WFA) else str(case)


def identity(left: Expression, right: Expression) -> Outcome:
    """Symbolically. A nonzero difference is confirmed at a point, in mpmath."""
    difference = sympy.simplify(left - right)
    if difference == 0:
        return Outcome("proved", f"sympy reduces both sides to {sympy.simplify(right)}.")
    point = {x: i + 2 for i, x in enumerate(sorted(difference.free_symbols, key=str))}
    if abs(value := difference.subs(point).evalf(60)) > 1e-40:
        shown = f"the sides differ by {value.evalf(6)} at {_shown(point)}"
        return Outcome("refuted", f"The difference is {difference}: {shown}.", counterexample=shown)
    return Outcome("undecided", f"sympy cannot decide whether {difference} is 0.")


def positive(expression: Expression) -> Outcome:
    """Symbolically, from the assumptions on its symbols."""
    factored = sympy.factor(expression)
    evidence = f"The difference is {factored}."
    if factored.is_positive is False:
        return Outcome("refuted", evidence, counterexample=f"{factored} is never positive")
    return Outcome("proved" if factored.is_positive else "undecided", evidence)


def table(
    figures: Mapping[T, str],
    compute: Callable[[Tools, T], Real],
    *,
    within: float = 0.5,
    row: str = "row",
) -> Outcome:
    """`figures` maps keys to printed text. Each must lie within so many units of its last digit.

    `row` says what a key is, for the counterexample.
    """

    def matches(tools: Tools, key: T) -> bool:
        text = Decimal(figures[key])
        unit = Decimal(1).scaleb(int(text.as_tuple().exponent))
        return abs(Decimal(float(compute(tools, key))) - text) <= Decimal(within) * unit

    if not (wrong := [key for key in figures if not matches(LIBRARY, key)]):
        return Outcome(
            "reproduced", f"All {len(figures)} figures, within {within} of the last digit."
        )
    verdict = _refutation(matches, key := wrong[0]).verdict
    computed = float(compute(LIBRARY, key))
    found = f"for {row} {_shown(key)}, the source has {figures[key]} and we compute {computed:.6g}"
    evidence = f"{len(wrong)} of {len(figures)} figures differ: {found}."
    return Outcome(verdict, evidence, counterexample=found if verdict == "refuted" else "")


def rarely(failures: Iterable[object], at_most: float) -> Outcome:
    """A chance of failure, from seeded floating-point trials and 99.9% Clopper-Pearson bounds."""
    trials = list(map(bool, failures))
    k, n = sum(trials), len(trials)
    low = beta.ppf(0.001, k, n - k + 1) if k else 0
    high = beta.ppf(0.999, k + 1, n - k) if k < n else 1
    verdict = "tested" if high <= at_most else "rejected" if low > at_most else "undecided"
    return Outcome(
        verdict,
        f"{k} failures in {n} trials: the chance is between {low:.3f} and {high:.3f}, each at 99.9%.",
    )
