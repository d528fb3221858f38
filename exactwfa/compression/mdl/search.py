"""Which transforms pay for themselves, and the shortest description that a greedy search finds."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import TypedDict, Unpack

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import to_float
from exactwfa.compression.information.distribution import Weights
from exactwfa.compression.mdl.description import Corpus, Description, Fitted
from exactwfa.compression.mdl.families import Model
from exactwfa.errors import InputError, UndecidedError
from exactwfa.types import WeightLike

BITS = range(1, 17)
_CANDIDATES = 6  # of each kind of transform, in one round

Change = tuple[Callable[..., Model], tuple[object, ...]]  # a method of Model, and its arguments


class Costs(TypedDict, total=False):
    conventions: str
    cutoff: WeightLike
    residual_weight: WeightLike | None


def is_learnable(
    p: Weights,
    model: Model | str,
    transformed: Model | str,
    *,
    bits: Iterable[int] = BITS,
    margin: WeightLike = 0,
    **costs: Unpack[Costs],
) -> bool:
    """Decide whether a transform is learnable in principle: it is proved to shorten the total.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.
    model, transformed : Model or str
        Each is taken at its best precision among `bits`.
    bits : iterable of int
    margin : weight
        The transform must save more than so many bits.
    **costs
        `conventions`, `cutoff` and `residual_weight`, as for `describe`.

    Returns
    -------
    bool

    Examples
    --------
    >>> is_learnable({"ax": 1, "ay": 1, "bx": 1, "by": 1}, "hub", Model("hub").with_arc("ax"))
    False
    """
    corpus = Corpus(p, **costs)
    bits = list(items(bits))
    before, after = (_best(Fitted(corpus, m), bits).total for m in (model, transformed))
    # Totals that cannot be told apart prove no saving.
    with suppress(UndecidedError):
        return after + margin < before
    return False


def search(
    p: Weights,
    *,
    kinds: Iterable[str] | None = None,
    bits: Iterable[int] = BITS,
    **costs: Unpack[Costs],
) -> list[Description]:
    """Search greedily for the shortest description of a table of counts.

    A round tries extra arcs for the six words that are furthest above the hub, and discarding or
    merging the six rarest symbols. It applies those that pay, best first, until none does.
    One that has failed to pay is not tried again.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.
    kinds : iterable of {"list", "hub", "chain"}, optional
    bits : iterable of int
        The precisions to try.
    **costs
        `conventions`, `cutoff` and `residual_weight`, as for `describe`.

    Returns
    -------
    list of Description
        Each family and each improvement found for it, at its best precision, shortest first.

    Examples
    --------
    >>> search({"abracadabra": 900, "hocuspocus": 100})[0].model.kind
    'list'
    """
    corpus = Corpus(p, **costs)
    bits = list(items(bits))
    kinds = corpus.conventions.kinds if kinds is None else kinds
    return sorted((x for kind in kinds for x in improvements(corpus, kind, bits)), key=total_length)


def improvements(corpus: Corpus, kind: str, bits: list[int]) -> Iterator[Description]:
    """The plain model, and then the result of each round, at their best precisions."""
    fitted = Fitted(corpus, kind)
    useless: set[Change] = set()
    while True:
        best = _best(fitted, bits)
        yield best
        progress.report(f"searching the {kind} models: {best.total:.1f} bits so far")
        alone = {x: _tried(fitted, x, best.bits)[0] for x in _changes(fitted) if x not in useless}
        least = total_length(best)
        useless.update(x for x in alone if alone[x] >= least)
        paying = sorted((x for x in alone if x not in useless), key=alone.__getitem__)
        if not paying:
            return
        for change in paying:  # most changes that pay alone pay together
            total, changed = _tried(fitted, change, best.bits)
            if total < least:
                fitted = changed
                least = total


def total_length(description: Description) -> float:
    return float(description.total)


def _best(fitted: Fitted, bits: list[int]) -> Description:
    if not bits:
        raise InputError("give at least one number of bits")
    return min(map(fitted.described, bits), key=total_length)


def _tried(fitted: Fitted, change: Change, bits: int) -> tuple[float, Fitted]:
    transform, arguments = change
    with suppress(InputError):  # such as discarding the symbol of an outlier
        fitted = Fitted(fitted.corpus, transform(fitted.model, *arguments))
        return total_length(fitted.described(bits)), fitted
    return float("inf"), fitted


def _changes(fitted: Fitted) -> Iterator[Change]:
    corpus = fitted.corpus
    data = fitted.data
    if fitted.model.kind == "hub":
        pairs = zip(data.items(), map(fitted.machine.probability, data.words), strict=True)
        # The term of the KL of each word to which the hub gives too little.
        excess = {
            w: to_float(x) * float(Enclosure.of(x / y).log()) for (w, x), y in pairs if x > y > 0
        }
        for word in heapq.nlargest(_CANDIDATES, excess, key=excess.__getitem__):
            yield Model.with_arc, (word,)
    if corpus.conventions.covers_symbol_transforms:
        live = [a for a in corpus.alphabet if a not in fitted.into and a not in fitted.discarded]
        live.sort(key=corpus.symbol_masses.__getitem__)
        rare = live[:_CANDIDATES]
        common = live[-_CANDIDATES:]
        yield from ((Model.discarding, (a,)) for a in rare)
        yield from ((Model.merging, pair) for pair in product(rare, common))
