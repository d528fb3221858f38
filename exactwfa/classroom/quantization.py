"""The quantization of a distribution step by step, checked against the fast path."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_scalar
from exactwfa.classroom.phrases import Working, confirm
from exactwfa.display.blocks import Block, Formulas, Heading, Line, Prose, Table, prose
from exactwfa.display.mathematics import (
    Math,
    approximately,
    formula,
    joined,
    short_weight,
    symbol,
    word,
)
from exactwfa.limits import MAX_EXPLAINED_WORDS, require_at_most
from exactwfa.types import WeightLike, Word

if TYPE_CHECKING:  # it loads NumPy
    from exactwfa.compression.information.distribution import Distribution
    from exactwfa.compression.quantizers.quantizer import Quantizer

Counts = Mapping[str, WeightLike] | Mapping[Word, WeightLike]
_MOST_TERMS_SHOWN = 8


def quantization(
    counts: Counts, quantizer: Quantizer, *, with_error: bool
) -> Working[Distribution]:
    from exactwfa.compression.information.distribution import as_distribution

    p = as_distribution(counts)
    require_at_most(MAX_EXPLAINED_WORDS, len(p), "words to explain")
    sent = {w: quantizer.representative(x) for w, x in p.items()}
    q = quantizer(p)
    total = sum(sent.values(), Fraction())
    confirm(all(q.get(w, 0) == x / total for w, x in sent.items()))

    names = [_name(w) for w in p]
    results = [_number(q.get(w, Fraction())) for w in p]
    rows: list[list[Line]] = [["word", formula("p"), "replaced by", formula("q")]]
    for w, name, result in zip(p, names, results, strict=True):
        rows.append([name, _number(p[w]), _number(sent[w]), result])
    division = "These numbers add up to $@$, so divide each by that sum."
    if total == 1:
        division = "These numbers already add up to $@$, so dividing by their sum changes nothing."
    steps: list[Block] = [
        Heading("Replace and renormalize."),
        prose(
            "Let $p$ be the probability of a word, which is its count divided by the total. The "
            "quantizer cuts the range from 0 to 1 into bins, and replaces each $p$ by the one "
            f"number that represents its bin. {division} Let $q$ be the result.",
            _number(total),
        ),
        Table(rows),
    ]
    if with_error:
        rows[0].append(formula(r"p \log_2(p/q)"))
        for cells, (w, x) in zip(rows[1:], p.items(), strict=True):
            nats = Enclosure.of(x / q[w] if w in q else math.inf).log() * x
            cells.append(_bits(nats / Enclosure.of(2).log()))
        error = prose(
            r"The last column adds up to the Kullback-Leibler divergence $\mathrm{KL}(p, q)$, "
            "which measures the error. It is $@$ bits for one draw of a whole word. The proven "
            "bound for these bins is $@$ bits.",
            _bits(quantizer.error(p)),
            _bits(quantizer.guarantee(p)),
        )
        steps.append(error)
    check: list[Block] = [prose("The values of $q$ add up to 1.")]
    if len(p) <= _MOST_TERMS_SHOWN:
        check.append(Formulas([formula("@ = 1", joined(results, " + "))]))
    answer = [formula("q(@) = @", *pair) for pair in zip(names, results, strict=True)]
    opening = prose("Each word $w$ has a probability $p(w)$.")
    question: list[Block] = [
        Prose([*opening.pieces, f" Quantize this distribution with {quantizer}."]),
        Formulas([formula("p(@) = @", _name(w), _number(x)) for w, x in p.items()]),
    ]
    return Working(question, steps, ["The quantized distribution is:", Formulas(answer)], check, q)


def _name(w: object) -> Math:
    if isinstance(w, tuple) or (isinstance(w, str) and re.fullmatch("[a-z]*", w)):
        return word(tuple(w))
    return symbol(str(w))


def _number(x: Fraction) -> Math:
    return short_weight(to_scalar(x))


def _bits(x: Enclosure) -> Math:
    return formula(r"\infty") if x.is_infinite else approximately(f"{x:.6g}")
