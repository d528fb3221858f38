"""The entropy, the cross-entropy or the KL of the next word in each state, in nats."""

from __future__ import annotations

import numpy as np

from exactwfa.compression.backoff.balls import LN_10, Balls
from exactwfa.compression.backoff.means import Means
from exactwfa.compression.backoff.states import States


def cross_entropies(p: Means, q: States) -> Balls:
    """q has the trie of p, and a probability for each word that p can make."""
    log_sums = q.positive_sums(p.states.is_reachable).log()
    return log_sums - _mean_log(p, q.logs.copy(), q.log_backoffs.copy())


def divergences(p: Means, q: States) -> Balls:
    """Under the same conditions."""
    ours = p.states
    ratios = q.positive_sums(ours.is_reachable) * p.inverse_sums
    return ratios.log() + _mean_log(p, ours.logs - q.logs, ours.log_backoffs - q.log_backoffs)


def _mean_log(p: Means, logs: Balls, log_backoffs: Balls) -> Balls:
    """The mean over the next word of the logarithms on its way, turned from base 10 to nats."""
    # An infinite logarithm belongs to a weight that p never uses.
    logs[~np.isfinite(logs.middle)] = 0
    log_backoffs[~np.isfinite(log_backoffs.middle)] = 0
    arcs = p.states.enclosed_arcs
    _, backed_off_mass = p.states.enclosed_sums
    own, backed_off = arcs.sums(arcs.weights * logs, log_backoffs * backed_off_mass)
    return (own + backed_off) * p.inverse_sums * LN_10.repeated(arcs.trie.n_contexts)
