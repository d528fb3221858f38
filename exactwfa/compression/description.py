"""Description length: the bits of a model, plus those of what it leaves unexplained."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ONE, ZERO, binary_value, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression import machines
from exactwfa.compression.distribution import add_up, exact_sum, over_words, summed
from exactwfa.compression.information import LN_2, entropy, kl
from exactwfa.compression.log_quantizer import LogQuantizer
from exactwfa.compression.machines import END, START
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.words import (
    Symbol,
    Word,
    require_known,
    to_alphabet,
    to_symbol,
    to_word,
    word_text,
)
from exactwfa.limits import MAX_WORDS, require_at_most

KINDS = ("list", "hub", "chain")
CONVENTIONS = ("bits", "kornai2013")


@dataclass(frozen=True)
class Model:
    """A family ("list", "hub" or "chain") and the transforms applied to it."""

    kind: str
    outliers: tuple[Word, ...] = ()
    discarded: tuple[Symbol, ...] = ()
    merged: tuple[tuple[Symbol, Symbol], ...] = ()

    def __post_init__(self) -> None:
        require_choice(self.kind, KINDS, "kind of model")
        if not all(type(part) is tuple for part in (self.outliers, self.discarded, self.merged)):
            raise InputError("add transforms with with_arc, discarding and merging")
        if self.outliers and self.kind != "hub":
            raise InputError("only a hub model takes an extra arc")
        gone = [*self.discarded, *(x for x, _ in self.merged)]
        if len(set(gone)) < len(gone) or any(y in gone for _, y in self.merged):
            raise InputError("a symbol that is discarded or merged away can take no further part")

    def with_arc(self, word: Any) -> Model:
        """An extra arc, by which one word skips the hub."""
        return replace(self, outliers=tuple(dict.fromkeys([*self.outliers, to_word(word)])))

    def discarding(self, symbol: Any) -> Model:
        """Words with this symbol leave the model, and are spelled out after an escape."""
        return replace(self, discarded=(*self.discarded, to_symbol(symbol)))

    def merging(self, symbol: Any, into: Any) -> Model:
        """Fit with the two symbols as one, and split them again in proportion."""
        return replace(self, merged=(*self.merged, (to_symbol(symbol), to_symbol(into))))

    def __str__(self) -> str:
        parts = [f"arc for {word_text(word)}" for word in self.outliers]
        parts += [f"discard {' '.join(map(str, self.discarded))}"] * bool(self.discarded)
        for target in dict.fromkeys(into for _, into in self.merged):
            symbols = " ".join(str(symbol) for symbol, into in self.merged if into == target)
            parts.append(f"merge {symbols} into {target}")
        return " + ".join([self.kind, *parts])


@dataclass(frozen=True)
class Description:
    """The costs in bits of one model at one precision. `kl` is in bits under every convention."""

    model: Model
    bits: int
    strings: Enclosure
    arcs: Enclosure
    residual: Enclosure
    kl: Enclosure
    _coded: _Coded = field(repr=False, compare=False)

    @cached_property
    def model_cost(self) -> Enclosure:
        """M: the bits of the strings and the arcs."""
        return self.strings + self.arcs

    @cached_property
    def total(self) -> Enclosure:
        """M + E: the bits of the model and the residual."""
        return self.model_cost + self.residual

    @cached_property
    def automaton(self) -> WFA:
        """The distribution that the receiver rebuilds."""
        return self._coded.automaton()


def describe(
    p: Any,
    model: Model | str,
    bits: int,
    *,
    conventions: str = "bits",
    cutoff: Any = 20,
    residual_weight: Any = None,
) -> Description:
    """Fit a model to counts by maximum likelihood, quantize it to `bits`, and add up the costs.

    The residual is `residual_weight` (by default the number of distinct words) times the KL.
    `conventions="kornai2013"` reproduces the tables of the slides; docs/compression.md has both.
    """
    return Fitted(Corpus(p, conventions, cutoff, residual_weight), model).described(bits)


class Corpus:
    """The data, and the rules by which its descriptions are costed."""

    def __init__(
        self, p: Any, conventions: str = "bits", cutoff: Any = 20, residual_weight: Any = None
    ) -> None:
        require_choice(conventions, CONVENTIONS, "set of conventions")
        self.p, self.cutoff, self.follows_slides = (
            over_words(p),
            cutoff,
            conventions == "kornai2013",
        )
        self.weight = Enclosure.of(len(self.p) if residual_weight is None else residual_weight)
        if not self.weight > 0:
            raise InputError("the weight of the residual must be positive")
        self.symbol_masses = add_up((a, x) for word, x in self.p._exact_items() for a in word)
        self.alphabet = to_alphabet(self.symbol_masses)
        units = [(unit, x) for a, x in self.symbol_masses.items() for unit in self._units(a)]
        self._unit_cost = entropy(summed(units)) if units else Enclosure.of(0)

    def _units(self, symbol: Symbol) -> Any:
        return [symbol] if self.follows_slides else str(symbol)

    def string_cost(self, symbols: Iterable[Symbol]) -> Enclosure:
        return self._unit_cost * sum(len(self._units(symbol)) for symbol in symbols)

    def quantizer(self, bits: int) -> LogQuantizer:
        return LogQuantizer(bits, self.cutoff, "kornai2013" if self.follows_slides else "midpoint")


class Fitted:
    """A model with its maximum-likelihood weights, before quantization."""

    def __init__(self, corpus: Corpus, model: Model | str) -> None:
        self.corpus, self.model = corpus, model if isinstance(model, Model) else Model(model)
        model = self.model
        require_known([model.discarded, *model.merged], corpus.alphabet)
        self.into, self.discarded = dict(model.merged), set(model.discarded)
        kept = [(word, x) for word, x in corpus.p._exact_items() if self.discarded.isdisjoint(word)]
        if not kept:
            raise InputError("the model discards every word")
        self.data = summed((self.merged(word), x) for word, x in kept)
        mass = exact_sum([x for _, x in kept])
        self.escape = summed([(False, mass), (True, 1 - mass)])
        uses = add_up((a, x) for word, x in kept for a in word) if self.into else {}
        self.splits = {
            y: summed(group)
            for y in self.into.values()
            if (group := [(a, x) for a, x in uses.items() if self.into.get(a, a) == y])
        }
        if model.kind == "hub":
            self.machine = machines.fit_hub(
                self.data, list(dict.fromkeys(map(self.merged, model.outliers)))
            )
        else:
            self.machine = (machines.fit_list if model.kind == "list" else machines.fit_chain)(
                self.data
            )

    def merged(self, word: Word) -> Word:
        return tuple(self.into.get(a, a) for a in word) if self.into else word

    def described(self, bits: int) -> Description:
        corpus, coded = self.corpus, _Coded(self, bits)
        divergence = kl(
            corpus.p, dict(zip(corpus.p, coded.probabilities(list(corpus.p)), strict=True))
        )
        # The printed tables add the KL in nats to the entropy of the model in bits.
        per_word = divergence * LN_2 + coded.entropy() if corpus.follows_slides else divergence
        spelled = [a for state in self.machine.states() for a in state.emission]
        strings = corpus.string_cost([*spelled, *self.into, *self.discarded])
        return Description(
            self.model, bits, strings, coded.arc_cost(), per_word * corpus.weight, divergence, coded
        )


class _Coded:
    """A fitted model as the receiver rebuilds it."""

    def __init__(self, fitted: Fitted, bits: int) -> None:
        self.fitted, self._bits, quantizer = fitted, bits, fitted.corpus.quantizer(bits)
        rows = {state: quantizer(row) for state, row in fitted.machine.rows.items()}
        self._machine = fitted.machine._replace(rows=rows)
        self._escape = dict(quantizer(fitted.escape)._exact_items()).get(True, ZERO)
        self._shares = {
            a: x for row in fitted.splits.values() for a, x in quantizer(row)._exact_items()
        }
        self._letter = fmpq(
            1, len(fitted.corpus.alphabet) + 1
        )  # after an escape; the end is one more

    def probabilities(self, words: list[Word]) -> list[fmpq]:
        values = self._machine.probabilities(list(map(self.fitted.merged, words)))
        if self.fitted.into:
            shares = (math.prod(self._share(a) for a in word) for word in words)
            values = [x * share for x, share in zip(values, shares, strict=True)]
        if self._escape:
            spelled = (self._escape * self._letter ** (len(word) + 1) for word in words)
            values = [(1 - self._escape) * x + y for x, y in zip(values, spelled, strict=True)]
        return values

    def _share(self, symbol: Symbol) -> fmpq:
        is_split = self.fitted.into.get(symbol, symbol) in self.fitted.splits
        return self._shares.get(symbol, ZERO) if is_split else ONE

    def arc_cost(self) -> Enclosure:
        """An arc names its ends, but for start and end, and its weight unless it is alone."""
        machine, fitted = self._machine, self.fitted
        weights = ends = 0
        floor = to_scalar(Enclosure(lambda: arb(-binary_value(fitted.corpus.cutoff)).exp()).upper)
        for state, target, x in machine.arcs():
            is_alone = state in machine.only
            if (is_alone and target == END) or (fitted.corpus.follows_slides and x <= floor):
                continue
            weights, ends = weights + (not is_alone), ends + (state != START) + (target != END)
        extra = len(fitted.into) + len(fitted.discarded)
        n = len(machine.states())
        name = entropy(dict.fromkeys(range(n), 1))
        return name * (ends + 2 * extra) + (weights + extra) * int(self._bits)

    def entropy(self) -> Enclosure:
        """Of a model with finitely many words."""
        if self.fitted.model.kind == "chain" or self.fitted.into or self._escape:
            raise InputError(
                "the conventions kornai2013 cover the list and the hub, with extra arcs"
            )
        emissions = {
            role: [s.emission for s in self._machine.states() if s.role == role]
            for role in ("word", "prefix", "suffix")
        }
        require_at_most(
            MAX_WORDS, len(emissions["prefix"]) * len(emissions["suffix"]), "words in a hub"
        )
        words = list(
            dict.fromkeys(
                [
                    *emissions["word"],
                    *(u + v for u in [(), *emissions["prefix"]] for v in emissions["suffix"]),
                ]
            )
        )
        return entropy(summed(zip(words, self._machine.probabilities(words), strict=True)))

    def automaton(self) -> WFA:
        alphabet, into = self.fitted.corpus.alphabet, self.fitted.into
        members: dict[Symbol, list[Symbol]] = {}
        for a in alphabet:
            members.setdefault(into.get(a, a), []).append(a)
        arcs: list[Any] = [
            ((state, len(state.emission)), None, (target, 0), x)
            for state, target, x in self._machine.arcs()
        ]
        for state in self._machine.states():
            for i, symbol in enumerate(state.emission):
                arcs += [((state, i), a, (state, i + 1), self._share(a)) for a in members[symbol]]
        arcs += [("escape", a, "escape", self._letter) for a in alphabet]
        initial = {(START, 0): 1 - self._escape, "escape": self._escape}
        return WFA.from_arcs(initial, arcs, {(END, 0): 1, "escape": self._letter}, alphabet).trim()
