"""From an automaton to a rational expression, by eliminating one state after another."""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from typing import NamedTuple, TypeAlias

from exactwfa.arithmetic.weights import Scalar
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_scalar
from exactwfa.kernels.words import Symbol
from exactwfa.limits import MAX_NESTING, MAX_PRINTED_ENTRIES, require_at_most
from exactwfa.linalg.field import Field


class _Product(NamedTuple):
    """An expression that can stand next to another without brackets."""

    text: str = ""  # empty for the empty word
    depth: int = 0  # of its brackets
    is_atom: bool = False  # one letter, or all in one pair of brackets

    def then(self, other: _Product) -> _Product:
        if not (self.text and other.text):
            return self if self.text else other
        return _Product(self.text + other.text, max(self.depth, other.depth))


_Sum: TypeAlias = dict[_Product, Scalar]
_START, _END = -1, -2


def to_expression(f: Representation) -> str:
    require_scalar(f, "an expression")
    f = trim(f)
    _require_room(f.n_arcs)
    field = f.field
    graph = _Graph(f, field)
    # States with few paths through them go first. Among those, states whose arcs have been
    # rewritten least go first, so that a long chain is joined by halves.
    rewrites: Counter[int] = Counter()

    def priority(state: int) -> tuple[int, int, int]:
        return graph.paths_through(state), rewrites[state], -state

    waiting = sorted(map(priority, range(f.n_states)))
    left = set(range(f.n_states))
    while left:
        entry = heapq.heappop(waiting)
        state = -entry[-1]
        if state in left and entry == priority(state):
            left.remove(state)
            for neighbour in graph.eliminate(state) & left:
                rewrites[neighbour] += 1
                heapq.heappush(waiting, priority(neighbour))
    return _written(graph.take(_START, _END), field)


class _Graph:
    """Arcs labelled with expressions, from a new start state to a new end state."""

    def __init__(self, f: Representation, field: Field) -> None:
        self._field = field
        self._labels: dict[tuple[int, int], _Sum] = defaultdict(dict)
        self._sources: dict[int, set[int]] = defaultdict(set)
        self._targets: dict[int, set[int]] = defaultdict(set)
        self._characters = 0
        for _, j, x in f.initial.entries():
            self._add(_START, j, _Product(), x)
        for i, _, x in f.final.entries():
            self._add(i, _END, _Product(), x)
        for symbol, matrix in f.transitions.items():
            for i, j, x in matrix.entries():
                self._add(i, j, _letter(symbol), x)

    def paths_through(self, state: int) -> int:
        return len(self._sources[state]) * len(self._targets[state])

    def eliminate(self, state: int) -> set[int]:
        """Replace each path through the state by one arc, and return its neighbours."""
        loop = _star(self.take(state, state), self._field)
        into = {
            i: _factored(self.take(i, state), self._field) for i in sorted(self._sources[state])
        }
        out_of = {
            j: _factored(self.take(state, j), self._field) for j in sorted(self._targets[state])
        }
        for i, (before, x) in into.items():
            for j, (after, y) in out_of.items():
                self._add(i, j, before.then(loop).then(after), x * y)
        return {*into, *out_of}

    def take(self, i: int, j: int) -> _Sum:
        self._targets[i].discard(j)
        self._sources[j].discard(i)
        label = self._labels.pop((i, j), {})
        self._characters -= sum(len(term.text) for term in label)
        return {term: x for term, x in label.items() if x}

    def _add(self, i: int, j: int, term: _Product, weight: Scalar) -> None:
        if not weight:
            return
        if i != j:
            self._targets[i].add(j)
            self._sources[j].add(i)
        label = self._labels[i, j]
        if term not in label:
            self._characters += len(term.text)
            _require_room(self._characters)
        label[term] = label.get(term, self._field.zero) + weight


def _require_room(characters: int) -> None:
    require_at_most(MAX_PRINTED_ENTRIES, characters, "characters in an expression")


def _letter(symbol: Symbol) -> _Product:
    text = str(symbol)
    if not re.fullmatch("[A-Za-z0-9]", text):
        text = "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"
    return _Product(text, is_atom=True)


def _factored(label: _Sum, field: Field) -> tuple[_Product, Scalar]:
    """A sum as one term with its weight."""
    if len(label) > 1:
        return _bracketed(label, field), field.one
    return next(iter(label.items()), (_Product(), field.zero))


def _star(loop: _Sum, field: Field) -> _Product:
    """No loop holds the empty word, so the star always exists."""
    if not loop:
        return _Product()
    term, weight = _factored(loop, field)
    if not (term.is_atom and weight == field.one):
        term = _bracketed(loop, field)
    return _Product(term.text + "*", term.depth)


def _bracketed(label: _Sum, field: Field) -> _Product:
    depth = 1 + max(term.depth for term in label)
    require_at_most(MAX_NESTING, depth, "nested brackets in an expression")
    return _Product(f"({_written(label, field)})", depth, is_atom=True)


def _weighted(text: str, weight: Scalar, field: Field) -> str:
    return text if weight == field.one else f"<{weight}>{text}"


def _written(label: _Sum, field: Field) -> str:
    if len(label) == 1:
        [(term, weight)] = label.items()
        if weight == field.one and term.is_atom and term.depth:
            return term.text[1:-1]
    terms = sorted(label, key=lambda term: (len(term.text), term.text))
    weighted = (_weighted(term.text or r"\e", label[term], field) for term in terms)
    return "+".join(weighted) or r"\z"
