"""The tables of `exactwfa compress`: the costs of each family at each precision."""

from __future__ import annotations

from typing import NamedTuple

from exactwfa import progress
from exactwfa.compression.mdl.description import Corpus, Description, Fitted
from exactwfa.compression.mdl.families import Model
from exactwfa.compression.mdl.search import improvements, total_length

_MOST_WORDS_TO_SEARCH = 500  # unless a search is asked for
_ROUNDS_TO_CATCH_UP = 5  # a family goes on while so many rounds like its last would make it win


class Row(NamedTuple):
    """The costs of a description, without the model that it holds."""

    model: str
    bits: int
    strings: float
    arcs: float
    residual: float
    total: float
    kl: float


def sweep(
    corpus: Corpus, bits: list[int], is_searched: bool | None
) -> tuple[list[Row], Description]:
    """Each family, and the best that a search makes of it, at each precision.

    The shortest of them is returned too. By default only a small corpus is searched.
    """
    models = [Model(kind) for kind in corpus.conventions.kinds]
    if is_searched or (is_searched is None and len(corpus.p.words) <= _MOST_WORDS_TO_SEARCH):
        models += _searched(corpus, bits)
    rows: list[Row] = []
    bests: list[Description] = []
    for model in dict.fromkeys(models):
        fitted = Fitted(corpus, model)
        for x in map(fitted.described, bits):
            progress.report(f"a {fitted.model.kind} model at {x.bits} bits")
            costs = map(float, (x.strings, x.arcs, x.residual, x.total, x.kl))
            rows.append(Row(str(x.model), x.bits, *costs))
            bests = [min([*bests, x], key=total_length)]  # descriptions are large, so one is kept
    return rows, bests[0]


def _searched(corpus: Corpus, bits: list[int]) -> list[Model]:
    """The best of each family. A family is given up once it is too far behind to win."""
    searches = [improvements(corpus, kind, bits) for kind in corpus.conventions.kinds]
    bests = [next(rounds) for rounds in searches]
    for i, rounds in enumerate(searches):
        for better in rounds:
            gain = total_length(bests[i]) - total_length(better)
            bests[i] = better
            if total_length(better) - _ROUNDS_TO_CATCH_UP * gain > min(map(total_length, bests)):
                break
    return [best.model for best in bests]


def list_kl_bounds(corpus: Corpus, bits: list[int]) -> dict[str, list[float]]:
    """Each bound on the KL of the list at each precision; NaN where its condition fails."""
    curves: dict[str, list[float]] = {}
    p = dict(corpus.p.items())
    for precision in bits:
        for bound in corpus.quantizer(precision).bounds(p):
            value = float(bound.value if bound.condition_holds else "nan")
            curves.setdefault(f"bound for the list: {bound.name}", []).append(value)
    return curves
