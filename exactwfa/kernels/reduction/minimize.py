"""Schützenberger's minimization: restrict to the reachable space, and then do so for the dual.

See Berstel and Reutenauer, Noncommutative Rational Series with Applications, chapter 2.
The result is in the echelon bases of those spaces, whose entries are usually short.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from exactwfa.arithmetic.weights import ONE
from exactwfa.kernels.reduction.trim import accessible_states, on_states
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.closure.chooser import closure
from exactwfa.linalg.matrix import Matrix


class Reduction(NamedTuple):
    """A smaller automaton for the same function, and the linear map that shows it.

    Forward, the rows of `basis` are the new states in terms of the old; backward, the same
    holds for the transposed automata.
    """

    is_forward: bool
    basis: Matrix
    result: Representation


_Restriction = tuple[Matrix, Representation] | None


def reductions(f: Representation) -> list[Reduction]:
    """A chain that ends at a minimal automaton. It is empty if f is minimal."""
    stages: list[Callable[[Representation], _Restriction]] = [_to_reachable_space]
    if f.is_large_and_sparse:
        stages.insert(0, _to_accessible_states)
    chain = []
    for restrict in stages:
        if smaller := restrict(f):
            f = smaller[1]
            chain.append(Reduction(True, smaller[0], f))
        if f.n_states and (smaller := restrict(f.transposed())):
            f = smaller[1].transposed()
            chain.append(Reduction(False, smaller[0], f))
    return chain


def minimize(f: Representation) -> Representation:
    return chain[-1].result if (chain := reductions(f)) else f


def _to_reachable_space(f: Representation) -> _Restriction:
    space = closure(f.initial, f.matrices)
    if space.is_everything:
        return None
    return space.basis, f.with_parts([*space.restricted(), space.basis @ f.final])


def _to_accessible_states(f: Representation) -> _Restriction:
    states = accessible_states(f)
    if len(states) == f.n_states:
        return None
    return Matrix.from_vectors([{i: ONE} for i in states], f.n_states), on_states(f, states)
