"""The ways in which a verdict is reached. A statement is a function of the tools and of one case."""

import random
import reprlib
from decimal import Decimal

import mpmath
import sympy
from hypothesis import HealthCheck, find, settings
from hypothesis.errors import NoSuchExample
from scipy.stats import beta

import exactwfa as ew
from proofs_checks.ledger import Outcome
from proofs_checks.tools import LIBRARY, PLAIN


def for_all(strategy, holds, cases):
    """Seeded random cases. A failure is shrunk."""
    tried = []

    def fails(case):
        tried.append(None)
        return not holds(LIBRARY, case)

    options = settings(max_examples=cases, database=None, suppress_health_check=list(HealthCheck))
    try:
        return _refutation(holds, find(strategy, fails, settings=options, random=random.Random(0)))
    except NoSuchExample:
        return Outcome("tested", f"No failure in {len(tried)} Hypothesis cases.")


def for_each(cases, holds):
    """A search in order of size, so that the first failure is the smallest."""
    cases = list(cases)
    for case in cases:
        if not holds(LIBRARY, case):
            return _refutation(holds, case)
    return Outcome("tested", f"No failure in {len(cases)} cases.")


def exactly(quantity, holds):
    """A finite statement about a quantity that is exact or enclosed."""
    found = quantity(LIBRARY)
    if holds(found):
        return Outcome("proved", f"Computed exactly or in an enclosure: {_shown(found)}.")
    return _refutation(lambda tools, _: holds(quantity(tools)), found)


def _refutation(holds, case):
    with mpmath.workprec(400):
        if holds(PLAIN, case):
            return Outcome(
                "undecided", f"The library and plain arithmetic differ on {_shown(case)}."
            )
    return Outcome("refuted", f"False, by plain arithmetic too, at: {_shown(case)}.")


def _shown(case):
    if isinstance(case, ew.WFA):
        matrices = ", ".join(f"{a}: {_shown(m)}" for a, m in case.transitions.items())
        return f"WFA({_shown(case.initial)}, {{{matrices}}}, {_shown(case.final)})"
    if isinstance(case, dict):
        return "{" + ", ".join(f"{key}: {_shown(x)}" for key, x in case.items()) + "}"
    if isinstance(case, tuple | list):
        return f"[{', '.join(map(_shown, case))}]"
    return reprlib.repr(case) if isinstance(case, str) else str(case)


def identity(left, right):
    """Symbolically. A nonzero difference is confirmed at a point, in mpmath."""
    difference = sympy.simplify(left - right)
    if difference == 0:
        return Outcome("proved", f"sympy reduces both sides to {sympy.simplify(right)}.")
    point = {x: i + 2 for i, x in enumerate(sorted(difference.free_symbols, key=str))}
    if abs(value := difference.subs(point).evalf(60)) > 1e-40:
        return Outcome(
            "refuted", f"The sides differ by {difference}, which is {value.evalf(6)} at {point}."
        )
    return Outcome("undecided", f"sympy cannot decide whether {difference} is 0.")


def positive(expression):
    """Symbolically, from the assumptions on its symbols."""
    sign = sympy.factor(expression).is_positive
    verdict = {True: "proved", False: "refuted", None: "undecided"}[sign]
    return Outcome(verdict, f"The difference is {sympy.factor(expression)}.")


def table(figures, compute, *, within=0.5):
    """`figures` maps keys to printed text. Each must lie within so many units of its last digit."""

    def matches(tools, key):
        text = Decimal(figures[key])
        unit = Decimal(1).scaleb(text.as_tuple().exponent)
        return abs(Decimal(float(compute(tools, key))) - text) <= Decimal(within) * unit

    if not (wrong := [key for key in figures if not matches(LIBRARY, key)]):
        return Outcome(
            "reproduced", f"All {len(figures)} figures, within {within} of the last digit."
        )
    verdict, _ = _refutation(matches, key := wrong[0])
    found = f"{key} is printed as {figures[key]} and is {float(compute(LIBRARY, key)):.6g}"
    return Outcome(verdict, f"{len(wrong)} of {len(figures)} figures differ: {found}.")


def rarely(failures, at_most):
    """A chance of failure, from seeded floating-point trials and 99.9% Clopper-Pearson bounds."""
    failures = list(failures)
    k, n = sum(map(bool, failures)), len(failures)
    low = beta.ppf(0.001, k, n - k + 1) if k else 0
    high = beta.ppf(0.999, k + 1, n - k) if k < n else 1
    verdict = "tested" if high <= at_most else "rejected" if low > at_most else "undecided"
    return Outcome(
        verdict,
        f"{k} failures in {n} trials: the chance is between {low:.3f} and {high:.3f}, each at 99.9%.",
    )
