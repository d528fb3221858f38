"""Processes that never stop, such as HMMs: their choices, and the KL per token of rounding them.

The value of a word is the probability that the process starts with it.
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure, ball_of
from exactwfa.arithmetic.weights import ONE
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import add_up, exact_sum, listed
from exactwfa.compression.information.table_divergences import table_kl
from exactwfa.compression.packing.binned_processes import BinnedProcess, Bins
from exactwfa.compression.packing.parts import SOLE_CHOICE_BIN
from exactwfa.compression.quantizers.quantizer import Quantizer, bin_numbers, level_of
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.graph import rows_by_source

Choice: TypeAlias = dict[int, fmpq]  # positive probabilities that add up to 1, in order of outcome


class Process(NamedTuple):
    f: Representation
    start: Choice
    states: list[list[Choice]]

    @staticmethod
    def of(f: Representation) -> Process:
        """For a trim f with positive weights. They are pushed so that each final weight is 1."""
        ahead = [f.final[i, 0] for i in range(f.n_states)]
        n = f.n_states
        leaving = rows_by_source(f.matrices)
        states = []
        for i in range(n):
            rows = leaving.get(i, {})
            arcs = {a * n + j: x * ahead[j] for a, row in rows.items() for j, x in row.items()}
            states.append(_independent_choices(arcs, n))
        start = _normalized({j: x * ahead[j] for j, x in f.initial.row(0).items()})
        return Process(f, start, states)

    def binned(self, quantizer: Quantizer) -> BinnedProcess:
        start = _bins(quantizer, self.start)
        states = [[_bins(quantizer, choice) for choice in state] for state in self.states]
        return BinnedProcess(quantizer, self.f.alphabet, self.f.value_axes, start, states)

    def kl_per_token(self, binned: BinnedProcess) -> Enclosure:
        """The KL of the first n symbols is at most n times this, for every n.

        By the chain rule, the KL of the paths is that of the start plus the mean KL of the state
        at each step. The first step bears the start, and no later one costs more than the worst
        state. Forgetting the paths never raises a KL.
        """
        at_start = _kl(self.start, binned.probabilities(binned.start))
        in_states = [
            [_kl(p, binned.probabilities(q)) for p, q in zip(ours, theirs, strict=True)]
            for ours, theirs in zip(self.states, binned.states, strict=True)
        ]
        terms = [at_start, *(x for state in in_states for x in state)]
        if any(x.is_infinite for x in terms):
            return INFINITY
        if all(x.upper == 0 for x in terms):
            return Enclosure.of(0)

        def worst_step() -> arb:
            steps = [ball_sum(map(ball_of, state)) for state in in_states]
            first = ball_of(at_start) + ball_sum(steps[i] * x for i, x in self.start.items())
            return reduce(arb.max, steps, first)

        return Enclosure(worst_step)


def _normalized(weights: dict[int, fmpq]) -> Choice:
    total = exact_sum(list(weights.values()))
    return {outcome: weights[outcome] / total for outcome in sorted(weights)}


def _independent_choices(arcs: dict[int, fmpq], n: int) -> list[Choice]:
    """A letter and a target if they are independent, and else the one choice of a * n + j."""
    letters = _normalized(add_up((outcome // n, x) for outcome, x in arcs.items()))
    targets = _normalized(add_up((outcome % n, x) for outcome, x in arcs.items()))
    joint = _normalized(arcs)
    if all(x == letters[outcome // n] * targets[outcome % n] for outcome, x in joint.items()):
        return [letters, targets]
    return [joint]


def _bins(quantizer: Quantizer, choice: Choice) -> Bins:
    if len(choice) == 1:
        return dict.fromkeys(choice, SOLE_CHOICE_BIN)
    bins = dict(zip(choice, bin_numbers(quantizer, list(choice.values()), ONE), strict=True))
    if not any(level_of(quantizer, number) for number in bins.values()):
        # The process would end here, so its likeliest outcome is made certain.
        bins[max(choice, key=choice.__getitem__)] = SOLE_CHOICE_BIN
    return bins


def _kl(p: Choice, q: dict[int, fmpq]) -> Enclosure:
    outcomes = list(p)
    return table_kl(listed(outcomes, list(p.values())), listed(outcomes, [q[x] for x in outcomes]))
