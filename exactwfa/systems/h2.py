"""The H2 norm: the root of the energy of the impulse response."""

from __future__ import annotations

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.errors import DivergenceError
from exactwfa.kernels.analysis.norms import continuous_norm, enclosed_norm
from exactwfa.kernels.representation import Representation
from exactwfa.systems import stability
from exactwfa.systems.realizations import StateSpace


def h2_norm(minimal: StateSpace, continuous: bool) -> Enclosure:
    """It raises DivergenceError, with the reason, if the norm is infinite."""
    if continuous and not minimal.direct.is_zero():
        raise DivergenceError("the H2 norm is infinite: D is not zero, and time is continuous")
    at_once = Enclosure.of(sum(x * x for _, _, x in minimal.direct.entries()))
    if not minimal.markov.n_states:
        return at_once.sqrt()
    later = _norm_without_direct(minimal.markov, continuous)
    return later if at_once == 0 else (at_once + later * later).sqrt()


def _norm_without_direct(f: Representation, continuous: bool) -> Enclosure:
    step = f.matrices[0]
    if not stability.is_stable(step, continuous):
        reason = stability.instability(step, continuous)
        raise DivergenceError(f"the H2 norm is infinite, since {reason}")
    return continuous_norm(f) if continuous else enclosed_norm(f)
