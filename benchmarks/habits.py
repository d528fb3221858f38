"""The oracle beside the two habits of engineers, on code that others wrote.

"torch" is `torch.testing.assert_close` at its defaults, against a reference in float64. "2x" allows
twice the largest error of a naive implementation in the same precision.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exactwfa.testing import Expected, compare

# From 1e-16 to 0.3, in half decades.
FAULTS = [float(f"{digit}e{power}") for power in range(-16, 0) for digit in (1, 3)]
JUDGES = "named", "default", "proven", "torch", "2x"

# The rtol and atol of torch.testing.assert_close.
_TORCH = {
    "float64": (1e-7, 1e-7),
    "float32": (1.3e-6, 1e-5),
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
}


@dataclass
class Trial:
    """`run(fault)` gives the outside code's result, with one input multiplied by 1 + fault."""

    reference: Expected
    run: Callable[[float], np.ndarray]
    naive: np.ndarray  # the result of a plain loop in the same precision
    dtype: object  # as `assert_close` takes it
    method: str

    def verdict(self, judge, result):
        """It is "pass", "fail", or for the oracle also "inconclusive"."""
        if judge in ("torch", "2x"):
            return "pass" if self._habit_accepts(judge, np.asarray(result)) else "fail"
        options = {"named": {"method": self.method}, "default": {}, "proven": {"bound": "proven"}}
        found = compare(result, self.reference, dtype=self.dtype, **options[judge])
        if found.n_failed:
            return "fail"
        return "pass" if found.passed else "inconclusive"

    def _habit_accepts(self, habit, result):
        true = np.asarray(self.reference)
        result = result.reshape(true.shape)
        if habit == "torch":
            rtol, atol = _TORCH[str(getattr(self.dtype, "output", self.dtype))]
            return np.allclose(result, true, rtol, atol)
        is_finite = np.isfinite(true)
        ours = abs(result[is_finite] - true[is_finite]).max()
        naive = abs(np.reshape(self.naive, true.shape)[is_finite] - true[is_finite]).max()
        return ours <= 2 * naive


def smallest_fault(trial, judge):
    """The least of FAULTS that fails, found by bisection, unless correct code does not pass."""
    if judge == "proven" and not trial.reference.reference.is_proven:
        return "no proof"
    on_correct_code = trial.verdict(judge, trial.run(0))
    if on_correct_code != "pass":
        return "alarm" if on_correct_code == "fail" else on_correct_code
    low = 0
    high = len(FAULTS)
    while low < high:
        middle = (low + high) // 2
        if trial.verdict(judge, trial.run(FAULTS[middle])) == "fail":
            high = middle
        else:
            low = middle + 1
    return f"{FAULTS[low]:.0e}" if low < len(FAULTS) else "none"


def print_sensitivity(rows):
    """`rows` maps a title to a function that makes its trial."""
    _print_header("Smallest fault that is rejected")
    for title, make in rows.items():
        trial = make()
        _print_row(title, [smallest_fault(trial, judge) for judge in JUDGES])


def print_false_alarms(rows, count):
    """`rows` maps a title to a function from a seed to a trial. Brackets count the inconclusive."""
    judges = [judge for judge in JUDGES if judge != "proven"]
    _print_header(f"Failures of correct code on {count} inputs", judges)
    for title, make in rows.items():
        verdicts = {judge: [] for judge in judges}
        for seed in range(count):
            trial = make(seed)
            result = trial.run(0)
            for judge in judges:
                verdicts[judge].append(trial.verdict(judge, result))
        _print_row(title, map(_tally, verdicts.values()))


def _tally(verdicts):
    inconclusive = verdicts.count("inconclusive")
    return str(verdicts.count("fail")) + (f" ({inconclusive})" if inconclusive else "")


def _print_header(title, judges=JUDGES):
    print()
    _print_row(title, judges)
    _print_row("---", ["---"] * len(judges))


def _print_row(title, cells):
    print(f"| {title} | {' | '.join(cells)} |", flush=True)
