"""Description length: the bits of a model, plus those of what it leaves unexplained."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ONE, ZERO, binary_value, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.distribution import Weights, over_words
from exactwfa.compression.information import LN_2, entropy, table_entropy, table_kl
from exactwfa.compression.log_quantizer import LogQuantizer
from exactwfa.compression.machines import END, START, fit
from exactwfa.compression.models import Model
from exactwfa.compression.quantizers import quantized
from exactwfa.compression.table import Key, Table, add_up, exact_sum, summed
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.words import require_known, to_alphabet
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.types import Symbol, WeightLike, Word


@dataclass(frozen=True)
class Description:
    """The costs in bits of one model at one precision, from `describe`.

    Attributes
    ----------
    model : Model
    bits : int
        The precision of each weight.
    strings, arcs, residual : Enclosure
        The costs of the model's strings, of its arcs, and of what it leaves unexplained.
    model_cost, total : Enclosure
        M, which is `strings + arcs`, and M + E, which adds the residual.
    kl : Enclosure
        From the data to the model. It is in bits under every convention.
    automaton : WFA
        The distribution that the receiver rebuilds.

    Examples
    --------
    >>> describe({"a": 1, "b": 1}, "list", 4).automaton("a")
    Fraction(1, 2)
    """

    model: Model
    bits: int
    strings: Enclosure
    arcs: Enclosure
    residual: Enclosure
    kl: Enclosure
    _received: _Received = field(repr=False, compare=False)

    @cached_property
    def model_cost(self) -> Enclosure:
        return self.strings + self.arcs

    @cached_property
    def total(self) -> Enclosure:
        return self.model_cost + self.residual

    @cached_property
    def automaton(self) -> WFA:
        return self._received.automaton()


def describe(
    p: Weights,
    model: Model | str,
    bits: int,
    *,
    conventions: str = "bits",
    cutoff: WeightLike = 20,
    residual_weight: WeightLike | None = None,
) -> Description:
    """Fit a model to counts by maximum likelihood, quantize it, and add up the costs.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.
    model : Model or {"list", "hub", "chain"}
    bits, cutoff
        Those of the `LogQuantizer`.
    conventions : {"bits", "kornai2013"}
        The second reproduces the tables of the slides.
    residual_weight : weight, optional
        The residual is this times the KL. By default it is the number of distinct words.

    Returns
    -------
    Description

    Raises
    ------
    InputError
        If a transform does not fit the data.

    Examples
    --------
    >>> describe({"ab": 5, "b": 5}, "list", 4).kl
    Enclosure(0)
    """
    return Fitted(Corpus(p, conventions, cutoff, residual_weight), model).described(bits)


class Corpus:
    """The data, and the rules by which its descriptions are costed."""

    def __init__(
        self,
        p: Weights,
        conventions: str = "bits",
        cutoff: WeightLike = 20,
        residual_weight: WeightLike | None = None,
    ) -> None:
        require_choice(conventions, ("bits", "kornai2013"), "set of conventions")
        self.p, self.cutoff, self.follows_slides = over_words(p), cutoff, conventions != "bits"
        self.weight = Enclosure.of(
            len(self.p.words) if residual_weight is None else residual_weight
        )
        if not self.weight > 0:
            raise InputError("the weight of the residual must be positive")
        self.symbol_masses = add_up((a, x) for word, x in self.p.items() for a in word)
        self.alphabet = to_alphabet(self.symbol_masses)
        units = [(unit, x) for a, x in self.symbol_masses.items() for unit in self._units(a)]
        self._unit_cost = table_entropy(summed(units)) if units else Enclosure.of(0)

    def _units(self, symbol: Symbol) -> list[Symbol]:
        return [symbol] if self.follows_slides else list(str(symbol))

    def string_cost(self, symbols: Iterable[Symbol]) -> Enclosure:
        return self._unit_cost * sum(len(self._units(symbol)) for symbol in symbols)

    def quantizer(self, bits: int) -> LogQuantizer:
        return LogQuantizer(bits, self.cutoff, "kornai2013" if self.follows_slides else "midpoint")


class Fitted:
    """A model with its maximum-likelihood weights, before quantization."""

    def __init__(self, corpus: Corpus, model: Model | str) -> None:
        model = model if isinstance(model, Model) else Model(model)
        require_known([model.discarded, *model.merged], corpus.alphabet)
        self.corpus, self.model = corpus, model
        self.into, self.discarded = dict(model.merged), set(model.discarded)
        if not (kept := [(w, x) for w, x in corpus.p.items() if self.discarded.isdisjoint(w)]):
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
        outliers = list(dict.fromkeys(map(self.merged, model.outliers)))
        self.machine = fit(model.kind, self.data, outliers)

    def merged(self, word: Word) -> Word:
        return tuple(self.into.get(a, a) for a in word) if self.into else word

    def described(self, bits: int) -> Description:
        corpus, received = self.corpus, _Received(self, bits)
        words = corpus.p.words
        q = Table(words, np.arange(len(words)), received.probabilities(words), ONE)
        per_word = kl = table_kl(corpus.p, q)
        if corpus.follows_slides:  # they add the KL in nats to the entropy of the model in bits
            per_word = kl * LN_2 + received.entropy()
        spelled = [a for state in self.machine.states() for a in state.emission]
        strings = corpus.string_cost([*spelled, *self.into, *self.discarded])
        costs = strings, received.arc_cost(), per_word * corpus.weight
        return Description(self.model, bits, *costs, kl, received)


class _Received:
    """A fitted model as the receiver rebuilds it."""

    def __init__(self, fitted: Fitted, bits: int) -> None:
        self._fitted, self._quantizer = fitted, fitted.corpus.quantizer(bits)
        rows = {state: self._rebuilt(row) for state, row in fitted.machine.rows.items()}
        self._machine = fitted.machine._replace(rows=rows)
        self._escape = dict(self._rebuilt(fitted.escape).items()).get(True, ZERO)
        self._shares = {a: x for y in fitted.splits.values() for a, x in self._rebuilt(y).items()}
        # After an escape, each symbol and the end of the word are equally likely.
        self._letter = fmpq(1, len(fitted.corpus.alphabet) + 1)

    def _rebuilt(self, row: Table[Key]) -> Table[Key]:
        return quantized(self._quantizer, row).normalized()

    def probabilities(self, words: list[Word]) -> list[fmpq]:
        values = self._machine.probabilities(map(self._fitted.merged, words))
        if self._fitted.into:
            shares = (math.prod(map(self._share, word)) for word in words)
            values = [x * share for x, share in zip(values, shares, strict=True)]
        if self._escape:
            spelled = (self._escape * self._letter ** (len(word) + 1) for word in words)
            values = [(1 - self._escape) * x + y for x, y in zip(values, spelled, strict=True)]
        return values

    def _share(self, symbol: Symbol) -> fmpq:
        is_split = self._fitted.into.get(symbol, symbol) in self._fitted.splits
        return self._shares.get(symbol, ZERO) if is_split else ONE

    def arc_cost(self) -> Enclosure:
        """An arc names its ends, but for start and end, and its weight unless it is alone."""
        machine, corpus = self._machine, self._fitted.corpus
        weights = len(self._fitted.into) + len(self._fitted.discarded)
        ends = 2 * weights
        floor = to_scalar(Enclosure(lambda: arb(-binary_value(corpus.cutoff)).exp()).upper)
        for state, target, x in machine.arcs():
            is_alone = state in machine.only
            if not ((is_alone and target == END) or (corpus.follows_slides and x <= floor)):
                weights += not is_alone
                ends += (state != START) + (target != END)
        return entropy([1] * len(machine.states())) * ends + weights * int(self._quantizer.bits)

    def entropy(self) -> Enclosure:
        """Of a model with finitely many words."""
        if self._fitted.model.kind == "chain" or self._fitted.into or self._escape:
            raise InputError("the conventions kornai2013 cover only the list and the hub with arcs")
        listed, prefixes, suffixes = (
            [state.emission for state in self._machine.states() if state.role == role]
            for role in ("word", "prefix", "suffix")
        )
        require_at_most(MAX_WORDS, len(prefixes) * len(suffixes), "words in a hub")
        words = dict.fromkeys(listed + [u + v for u, v in product([(), *prefixes], suffixes)])
        return table_entropy(summed(zip(words, self._machine.probabilities(words), strict=True)))

    def automaton(self) -> WFA:
        alphabet, into = self._fitted.corpus.alphabet, self._fitted.into
        members: dict[Symbol, list[Symbol]] = {}
        for a in alphabet:
            members.setdefault(into.get(a, a), []).append(a)
        arcs: list[tuple[Hashable, Symbol | None, Hashable, fmpq]] = []
        for state, target, x in self._machine.arcs():
            arcs.append(((state, len(state.emission)), None, (target, 0), x))
        for state in self._machine.states():
            for i, symbol in enumerate(state.emission):
                arcs += [((state, i), a, (state, i + 1), self._share(a)) for a in members[symbol]]
        arcs += [("escape", a, "escape", self._letter) for a in alphabet]
        initial: dict[Hashable, fmpq] = {(START, 0): 1 - self._escape, "escape": self._escape}
        final: dict[Hashable, fmpq] = {(END, 0): ONE, "escape": self._letter}
        return WFA.from_arcs(initial, arcs, final, alphabet).trim()
