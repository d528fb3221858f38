"""Schützenberger's minimization: restrict to the reachable space, and then do so for the dual.

See Berstel and Reutenauer, Noncommutative Rational Series with Applications, chapter 2.
The result is in the echelon bases of those spaces, whose entries are usually short.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from exactwfa.kernels.reduction.dependent_states import sweeps
from exactwfa.kernels.reduction.trim import accessible_states, on_states
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.closure.chooser import closure
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.matrix import Matrix


class Reduction(NamedTuple):
    """A smaller automaton for the same function, and the linear map that shows it.

    Forward, the rows of `basis` are the new states in terms of the old; backward, the same
    holds for the transposed automata.
    """

    is_forward: bool
    basis: Matrix
    result: Representation


_Restrictions = Iterator[tuple[Matrix, Representation]]


def reductions(f: Representation) -> list[Reduction]:
    """A chain that ends at a minimal automaton. It is empty if f is minimal."""
    stages: list[Callable[[Representation], _Restrictions]] = [_to_reachable_space]
    if f.is_large_and_sparse:
        stages = [_to_accessible_states, _by_structure]
    chain = []
    for restrict in stages:
        for basis, smaller in restrict(f):
            f = smaller
            chain.append(Reduction(True, basis, f))
        if not f.n_states:
            break
        for basis, smaller in restrict(f.transposed()):
            f = smaller.transposed()
            chain.append(Reduction(False, basis, f))
    return chain


def minimize(f: Representation) -> Representation:
    chain = reductions(f)
    return chain[-1].result if chain else f


def _to_reachable_space(f: Representation) -> _Restrictions:
    space = closure(f.initial, f.matrices)
    if not space.is_everything:
        yield space.basis, f.with_parts([*space.restricted(), space.basis @ f.final])


def _to_accessible_states(f: Representation) -> _Restrictions:
    states = accessible_states(f)
    if len(states) < f.n_states:
        field = f.initial.field
        basis = Matrix.from_vectors([{i: field.one} for i in states], f.n_states, field)
        yield basis, on_states(f, states)


def _by_structure(f: Representation) -> _Restrictions:
    """To the reachable space of a large sparse automaton, with no closure where that can be."""
    if f.is_deterministic and len(accessible_states(f)) == f.n_states:
        return  # each state has a word that leads to it alone
    try:
        for in_new, dual in sweeps(f.transposed()):
            f = dual.transposed()
            yield in_new.T, f
    except GaveUp:
        yield from _to_reachable_space(f)
