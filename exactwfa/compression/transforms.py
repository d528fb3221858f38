"""Which transforms pay for themselves, and the shortest description that a greedy search finds."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_float
from exactwfa.compression.description import KINDS, Corpus, Description, Fitted, Model
from exactwfa.errors import InputError, UndecidedError
from exactwfa.kernels.construct import items

BITS = range(1, 17)
_CANDIDATES = 6


def is_learnable(
    p: Any,
    model: Model | str,
    transformed: Model | str,
    *,
    bits: Iterable[int] = BITS,
    margin: Any = 0,
    **costs: Any,
) -> bool:
    """Learnable in principle: the transform is proved to save more than `margin` bits.

    Each model is taken at its best precision among `bits`. `costs` are as for `describe`.
    """
    corpus, bits = Corpus(p, **costs), list(items(bits))
    before, after = (_best(Fitted(corpus, m), bits).total for m in (model, transformed))
    with suppress(UndecidedError):
        return bool(after + margin < before)
    return False


def search(
    p: Any, *, kinds: Iterable[str] | None = None, bits: Iterable[int] = BITS, **costs: Any
) -> list[Description]:
    """Each family and each improvement found for it, at its best precision; shortest first.

    A round tries extra arcs for the six words that are furthest above the hub, and discarding or
    merging the six rarest symbols. It applies those that pay, best first, until none does.
    """
    return _search(Corpus(p, **costs), kinds, list(items(bits)))


def _search(corpus: Corpus, kinds: Iterable[str] | None, bits: list[int]) -> list[Description]:
    found = []
    for kind in _kinds_for(corpus) if kinds is None else kinds:
        found.append(best := _best(fitted := Fitted(corpus, kind), bits))
        while True:
            progress.report(f"searching the {kind} models: {best.total:.1f} bits so far")
            trials = [
                (_total(other, best.bits), change)
                for change in _changes(fitted)
                if (other := _changed(fitted, change))
            ]
            least = before = float(best.total)
            # Most of the changes that pay alone pay together, so one round applies many.
            for _, change in sorted((t for t in trials if t[0] < before), key=lambda t: t[0]):
                if (other := _changed(fitted, change)) and (
                    total := _total(other, best.bits)
                ) < least:
                    fitted, least = other, total
            if least == before:
                break
            found.append(best := _best(fitted, bits))
    return sorted(found, key=lambda description: float(description.total))


def sweep(corpus: Corpus, bits: list[int], *, is_searched: bool) -> Iterator[Description]:
    """Each family, and on request the best that a search makes of it, at each precision."""
    models = [Model(kind) for kind in _kinds_for(corpus)]
    if is_searched:
        found = _search(corpus, None, bits)
        models += [next(x.model for x in found if x.model.kind == plain.kind) for plain in models]
    for fitted in (Fitted(corpus, model) for model in dict.fromkeys(models)):
        for b in bits:
            progress.report(f"a {fitted.model.kind} model at {b} bits")
            yield fitted.described(b)


def _kinds_for(corpus: Corpus) -> tuple[str, ...]:
    return KINDS[:2] if corpus.follows_slides else KINDS


def _best(fitted: Fitted, bits: list[int]) -> Description:
    if not bits:
        raise InputError("give at least one number of bits")
    return min(map(fitted.described, bits), key=lambda description: float(description.total))


def _total(fitted: Fitted, bits: int) -> float:
    return float(fitted.described(bits).total)


def _changed(fitted: Fitted, change: Any) -> Fitted | None:
    transform, *arguments = change
    with suppress(InputError):  # such as discarding the symbol of an outlier
        return Fitted(fitted.corpus, transform(fitted.model, *arguments))
    return None


def _changes(fitted: Fitted) -> list[Any]:
    model, corpus = fitted.model, fitted.corpus
    changes: list[Any] = []
    if model.kind == "hub":
        pairs = zip(
            fitted.data._exact_items(), fitted.machine.probabilities(list(fitted.data)), strict=True
        )
        excess = {
            word: to_float(x) * float(Enclosure.of(x / y).log())
            for (word, x), y in pairs
            if x > y > 0
        }
        changes += [
            (Model.with_arc, word)
            for word in heapq.nlargest(_CANDIDATES, excess, key=excess.__getitem__)
        ]
    if not corpus.follows_slides:
        live = [a for a in corpus.alphabet if a not in fitted.into and a not in fitted.discarded]
        live.sort(key=corpus.symbol_masses.__getitem__)
        changes += [(Model.discarding, a) for a in live[:_CANDIDATES]]
        changes += [
            (Model.merging, a, b) for a in live[:_CANDIDATES] for b in live[-_CANDIDATES:] if a != b
        ]
    return changes
