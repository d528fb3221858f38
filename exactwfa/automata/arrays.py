"""Models that come either as automata or as float arrays (initial, transitions, final)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief
from exactwfa.types import ModelLike, Symbol


def as_pair(f: ModelLike, g: ModelLike) -> tuple[WFA, WFA]:
    """Float arrays take the alphabet of the automaton beside them, in its order."""
    alphabet = next((h.alphabet for h in (f, g) if isinstance(h, WFA)), None)
    return as_automaton(f, alphabet), as_automaton(g, alphabet)


def as_automaton(model: ModelLike, alphabet: Sequence[Symbol] | None = None) -> WFA:
    if isinstance(model, WFA):
        return model
    if not isinstance(model, tuple | list) or len(model) != 3:
        raise InputError(
            f"expected a WFA or arrays (initial, transitions, final), got {brief(model)}"
        )
    f = WFA.from_floats(*model)
    if alphabet is None or isinstance(model[1], Mapping):
        return f
    if len(alphabet) != len(f.alphabet):
        raise InputError(f"there are {len(f.alphabet)} matrices for {len(alphabet)} symbols")
    return f.rename(dict(enumerate(alphabet)))
