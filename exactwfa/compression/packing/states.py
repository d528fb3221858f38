"""The states of a fitted model: each has a role, and emits a string."""

from __future__ import annotations

from typing import NamedTuple

from exactwfa.types import Word


class State(NamedTuple):
    role: str
    emission: Word = ()


START = State("start")
HUB = State("hub")
END = State("end")
ROLES = ("start", "prefix", "hub", "suffix", "word", "symbol")  # packed files list them so
