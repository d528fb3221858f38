"""Description length: the bits of a model, plus those of what it leaves unexplained."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information.distribution import Weights, over_words, token_count
from exactwfa.compression.information.table import Key, add_up, exact_sum, listed, summed
from exactwfa.compression.information.table_divergences import table_kl
from exactwfa.compression.mdl.conventions import conventions_named
from exactwfa.compression.mdl.families import Model
from exactwfa.compression.mdl.maximum_likelihood import fit
from exactwfa.compression.packing.binned_machines import (
    ESCAPE,
    NO_ESCAPE,
    BinnedMachine,
    in_order,
)
from exactwfa.compression.packing.parts import SOLE_CHOICE_BIN
from exactwfa.compression.packing.states import END
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.compression.quantizers.quantizer import bin_numbers
from exactwfa.errors import InputError
from exactwfa.kernels.words import require_known, to_alphabet
from exactwfa.linalg.matrix import positions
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
        M, which is `strings + arcs`, and M + E, which adds the residual. By default M is the
        length of the packed file that `save(description, "NAME.ewz")` writes.
    kl : Enclosure
        From the data to the model, for a whole word. It is in bits under every convention.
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
    binned: BinnedMachine = field(repr=False, compare=False)  # internal: what a packed file holds

    @cached_property
    def model_cost(self) -> Enclosure:
        return self.strings + self.arcs

    @cached_property
    def total(self) -> Enclosure:
        return self.model_cost + self.residual

    @cached_property
    def automaton(self) -> WFA:
        return WFA.from_representation(self.binned.rebuilt())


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

    By default, `strings` counts the bits that the packed file spends on its symbols and on what the
    states emit, and `arcs` those of everything else. The excess length of a sample is its length
    under the model, less its length under its own frequencies. Probabilities do not tell the size
    of a sample, which is why their residual has another weight.

    The conventions "kornai2013" cover the list, and the hub with extra arcs. They mix units, and
    use the quantizer's rule "kornai2013".

    - The strings cost their number of symbols times the entropy of a symbol in the data.
    - With s states, an arc costs log2(s) for each end but the start and the end, and `bits` unless
      it is its state's only arc. A lone arc to the end and an arc below the cutoff are free.
    - For k distinct words, the residual is k times the sum of the KL in nats and the model's
      entropy in bits.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.
    model : Model or {"list", "hub", "chain"}
    bits, cutoff
        Those of the `LogQuantizer`.
    conventions : {"bits", "kornai2013"}
        The costs are those of a packed file, or those in the tables of the slides.
    residual_weight : "tokens", "words" or weight, optional
        The residual is the KL times the sum of the counts, the number of distinct words, or this
        number. For whole counts the default is "tokens", which makes the residual the excess
        length of the sample. For probabilities, and under "kornai2013", it is "words".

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
        self.conventions = conventions_named(conventions)
        self.p = over_words(p)
        self.cutoff = cutoff
        tokens = token_count(p)
        if residual_weight is None:
            residual_weight = "words" if tokens is None else self.conventions.weighting_of_counts
        sizes: dict[object, int | None] = {"tokens": tokens, "words": len(self.p.words)}
        is_named = isinstance(residual_weight, str) and residual_weight in sizes
        self.weighting = str(residual_weight) if is_named else "given"
        weight = sizes[residual_weight] if is_named else residual_weight
        if weight is None:
            raise InputError("only whole counts have tokens: give the size of the sample instead")
        self.weight = Enclosure.of(weight)
        if not self.weight > 0:
            raise InputError("the weight of the residual must be positive")
        self.symbol_masses = add_up((a, x) for word, x in self.p.items() for a in word)
        self.alphabet = to_alphabet(self.symbol_masses)

    def quantizer(self, bits: int) -> LogQuantizer:
        return LogQuantizer(bits, self.cutoff, self.conventions.rule.name)


class Fitted:
    """A model with its maximum-likelihood weights, before quantization."""

    def __init__(self, corpus: Corpus, model: Model | str) -> None:
        model = model if isinstance(model, Model) else Model(model)
        require_known([model.discarded, *model.merged], corpus.alphabet)
        self.corpus = corpus
        self.model = model
        self.into = dict(model.merged)
        self.discarded = set(model.discarded)
        kept = [(w, x) for w, x in corpus.p.items() if self.discarded.isdisjoint(w)]
        if not kept:
            raise InputError("the model discards every word")
        self.data = summed((self.merged(word), x) for word, x in kept)
        mass = exact_sum([x for _, x in kept])
        self._escape = dict(summed([(NO_ESCAPE, mass), (ESCAPE, 1 - mass)]).items())
        corpus.conventions.require_covered(model.kind, bool(self.into) or ESCAPE in self._escape)
        # A merged symbol is split again in proportion to the uses of its members.
        uses = add_up((a, x) for word, x in kept for a in word) if self.into else {}
        self._splits: dict[Symbol, dict[Symbol, fmpq]] = {}
        for a in to_alphabet(uses):
            y = self.into.get(a, a)
            if y in self.into.values():
                self._splits.setdefault(y, {})[a] = uses[a]
        outliers = list(dict.fromkeys(map(self.merged, model.outliers)))
        self.machine = fit(model.kind, self.data, outliers)
        # The cost depends on the order of the states and targets, so it is that of a packed file.
        states = in_order(self.machine.weights, corpus.alphabet)
        place = positions([END, *states])
        rows = ((state, self.machine.weights[state]) for state in states)
        self._rows = {x: {y: row[y] for y in sorted(row, key=place.__getitem__)} for x, row in rows}

    def merged(self, word: Word) -> Word:
        return tuple(self.into.get(a, a) for a in word) if self.into else word

    def described(self, bits: int) -> Description:
        corpus = self.corpus
        quantizer = corpus.quantizer(bits)
        rows = {state: _bins(quantizer, row) for state, row in self._rows.items()}
        splits = {y: _bins(quantizer, row) for y, row in self._splits.items()}
        escape = _bins(quantizer, self._escape)
        binned = BinnedMachine(quantizer, corpus.alphabet, rows, escape, splits)
        machine = self.machine._replace(weights=binned.weights)
        words = corpus.p.words
        pairs = zip(words, map(self.merged, words), strict=True)
        values = [binned.probability(word, y, machine.probability(y)) for word, y in pairs]
        kl = table_kl(corpus.p, listed(words, values))
        arcs = corpus.conventions.arc_cost(binned, quantizer)
        residual = corpus.conventions.residual(machine, kl) * corpus.weight
        return Description(self.model, bits, self._string_cost, arcs, residual, kl, binned)

    @cached_property
    def _string_cost(self) -> Enclosure:
        return self.corpus.conventions.string_cost(list(self._rows), self.corpus.symbol_masses)


def _bins(quantizer: LogQuantizer, row: Mapping[Key, fmpq]) -> dict[Key, int]:
    weights = list(row.values())
    if len(weights) == 1:
        return dict.fromkeys(row, SOLE_CHOICE_BIN)
    return dict(zip(row, bin_numbers(quantizer, weights, exact_sum(weights)), strict=True))
