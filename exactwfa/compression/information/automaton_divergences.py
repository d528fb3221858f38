"""Entropy and divergences of automata, in bits per sequence.

In deterministic automata, a word has one path in the product of p and q, so the logarithm of its
value is a sum over the arcs of that path. Its mean is the sum over all arcs of the expected number
of uses times the logarithm of the weight. `Paths` finds the expected uses from two linear systems.
These are solved exactly if the solution is short, and are otherwise enclosed. `quantize` finds its
error in the same way.

In other automata, the likeliest prefixes are split by their next symbol. That leaves some whole
words, which count exactly, and some classes of words that share a prefix. The rest is bounded as
follows.

- Merging words into classes never raises the KL or the total variation. That gives their lower
  bounds.
- The entropy is at least that of the classes, plus the entropy of each later symbol given the
  current state.
- A word weighs at least as much as any one of its paths. That bounds the entropy from above. If q
  has every arc of p, it bounds the cross-entropy too, and the KL between the paths bounds the KL
  between the words.
- For any other q, follow the set of states that q can be in, and the least weight in that set. This
  is a deterministic automaton that has the same words as q and never exceeds it (`products.py`). It
  bounds the cross-entropy from above, or yields a shortest word that q lacks. If there are too many
  such sets for the work allowed, the upper end of the interval is infinite.
- The total variation is at most what the whole words leave possible. Where a bound on the KL is at
  hand, Pinsker's inequality may give less.

Memory grows in proportion to the work, and work that would pass the limit is refused as soon as the
first prefixes show it. The interval is wide where the mass is spread over very many words: for
PAutomaC 3, the entropy is found to lie between 12.2 and 14.0 bits per sequence.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import cast

from flint import arb

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure, ball_of
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import ONE, to_fraction
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information.paths import Paths, has_every_arc
from exactwfa.compression.information.prefixes import Share, partition, spelled, usual_work
from exactwfa.compression.information.products import Product, product
from exactwfa.compression.information.results import InfiniteDivergence, Interval
from exactwfa.compression.information.units import log2
from exactwfa.errors import LimitError
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_PRODUCT_ARCS
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.matrix import Matrix
from exactwfa.types import Word

_ARCS_PER_PREFIX = 100  # of a product with sets of states, for each prefix of the work allowed
_COPIES_OF_P = 4  # a product may have the arcs of p so many times, however little work is allowed


def entropy(p: Paths, work: int | None) -> Enclosure:
    if p.f.is_deterministic:
        return p.entropy
    with working_precision(FIRST_BITS):
        bounds = _Bounds(p, p, work)
        return _interval(bounds.least_entropy(), bounds.most_cost(p.f) + bounds.log_total)


def divergence(
    p: Paths, q: Paths, divisor: Enclosure, work: int | None, *, is_kl: bool
) -> Enclosure:
    """The KL or the cross-entropy of p, which is normalized, against q over its divisor."""
    is_normalized = divisor is q.total or q.total.lower == q.total.upper == 1
    if is_kl and is_normalized and _are_equal(p, q):
        return Enclosure.of(0)
    minorant = q.f  # an automaton on the paths of p, which gives no word more than q does
    if not has_every_arc(q.f, p.f):
        pair = _product(p, q, work)
        if isinstance(pair, InfiniteDivergence):
            return pair
        if pair is None:
            return _without_upper_bound(p, q, divisor, work, is_kl)
        p = Paths(pair.p)
        minorant = pair.at_most_q
    # The minorant is then q itself, and the mean over paths is the mean over words.
    if q.f.is_deterministic and (p.f.is_deterministic or not is_kl):
        return p.cost(minorant) + log2(divisor) - (p.entropy if is_kl else 0)
    with working_precision(FIRST_BITS):
        bounds = _Bounds(p, q, work)
        shift = ball_of(log2(divisor))
        most = bounds.most_cost(minorant) + shift
        least_kl = bounds.least_kl() + shift
        least_entropy = ball_of(p.entropy) if p.f.is_deterministic else bounds.least_entropy()
        if not is_kl:
            return _interval(least_kl + least_entropy, most)
        most_entropy = bounds.most_cost(p.f) + bounds.log_total
        if q.f.is_deterministic:  # then `most` is the cross-entropy itself
            least_kl = least_kl.max(most - most_entropy)
        # On shared paths, the KL of the paths bounds that of the words.
        return _interval(least_kl, most - (most_entropy if minorant is q.f else least_entropy))


def total_variation(p: Paths, q: Paths, work: int | None) -> Enclosure:
    if _are_equal(p, q):
        return Enclosure.of(0)
    with working_precision(FIRST_BITS):
        p_total, q_total = ball_of(p.total), ball_of(q.total)
        work = usual_work(p, q) if work is None else work
        classes = partition(p, q, work, lambda x, y: (x / p_total).min(y / q_total)).classes
        # The distance is 1 minus the sum of min(p, q). A prefix has at most that of its masses.
        common = [((x.mass / p_total).min(y.mass / q_total), x.vector) for _, x, y in classes]
        least = 1 - ball_sum(mass for mass, _ in common)
        most = 1 - ball_sum(mass for mass, vector in common if vector is None)
        for kl in (_quick_bound_on_kl(p, q), _quick_bound_on_kl(q, p)):
            if not kl.is_infinite:  # Pinsker's inequality
                most = most.min((ball_of(kl).abs_upper() * arb.const_log2() / 2).sqrt())
        return _interval(least, most)


def _quick_bound_on_kl(p: Paths, q: Paths) -> Enclosure:
    """The KL of the paths, where they are shared or unique. Otherwise infinity."""
    minorant = q.f
    if not has_every_arc(q.f, p.f):
        is_quick = p.f.is_deterministic and q.f.is_deterministic
        pair = product(p.f, q.f, MAX_PRODUCT_ARCS) if is_quick else None
        if not isinstance(pair, Product):
            return Enclosure.of(math.inf)
        p = Paths(pair.p)
        minorant = pair.at_most_q
    return p.cost(minorant) + log2(q.total) - p.entropy


def _are_equal(p: Paths, q: Paths) -> bool:
    """After normalizing, as far as that is cheap to decide."""
    f, g = WFA.from_representation(p.f), WFA.from_representation(q.f)
    if p.total.lower == p.total.upper and q.total.lower == q.total.upper > 0:
        return f * q.total.lower == g * p.total.lower
    return p.total.lower <= q.total.upper and q.total.lower <= p.total.upper and f == g


def _product(p: Paths, q: Paths, work: int | None) -> Product | InfiniteDivergence | None:
    if not q.f.is_deterministic:
        allowed = _ARCS_PER_PREFIX * (usual_work(p, q) if work is None else work)
        return product(
            p.f, q.f, min(MAX_PRODUCT_ARCS, _COPIES_OF_P * p.f.n_arcs + q.f.n_arcs + allowed)
        )
    pair = product(p.f, q.f, MAX_PRODUCT_ARCS)
    if pair is None:
        raise LimitError(f"the product of the two automata has over {MAX_PRODUCT_ARCS:,} arcs")
    return pair


def _without_upper_bound(
    p: Paths, q: Paths, divisor: Enclosure, work: int | None, is_kl: bool
) -> Enclosure:
    """It is not known whether q has every word of p, unless the likeliest prefixes deny it."""
    with working_precision(FIRST_BITS):
        bounds = _Bounds(p, q, work)
        for prefix, x, y in bounds.classes:
            if y.mass.is_zero():
                return InfiniteDivergence(spelled(prefix) + _ending(p.f, x))
        least = bounds.least_kl() + ball_of(log2(divisor))
        return _interval(least if is_kl else least + bounds.least_entropy(), None)


def _ending(f: Representation, share: Share) -> Word:
    """A shortest way to end a word from this class."""
    if share.vector is None:
        return ()
    start = Matrix.from_vectors([dict.fromkeys(share.vector, ONE)], f.n_states)
    # The zero automaton lacks every word, so the product reports a shortest one.
    found = product(f._replace(initial=start), WFA.zero().representation, f.n_arcs)
    assert isinstance(found, InfiniteDivergence)
    return cast(Word, found.word)


class _Bounds:
    """Means over p, in bits, from one partition of the words. Use it at a working precision."""

    def __init__(self, p: Paths, q: Paths, work: int | None) -> None:
        found = partition(p, q, usual_work(p, q) if work is None else work, lambda x, _: x)
        self.classes = [(word, x, y) for word, x, y in found.classes if not x.mass.is_zero()]
        self._p = p
        self._q = q
        self._total = ball_of(p.total)
        # The weight with which paths reach each state after they have left the split prefixes.
        self._later = [x - y for x, y in zip(p.forward.balls(), found.visited, strict=True)]
        self.log_total = self._total.log() / arb.const_log2()

    def _in_bits(self, weighted_nats: Iterable[arb]) -> arb:
        return ball_sum(weighted_nats) / self._total / arb.const_log2()

    def least_kl(self) -> arb:
        """Merging words into classes never raises a KL. Here q is not yet divided."""
        terms = (x.mass * (x.mass / y.mass).log() for _, x, y in self.classes)
        return self._in_bits(terms) - self.log_total

    def least_entropy(self) -> arb:
        """That of the classes, and then that of each later symbol if the state were known."""
        f = self._p.f
        backward = self._p.backward.balls()
        terms = [-x.mass * x.mass.log() for _, x, _ in self.classes]
        for part, after in [(f.final, [arb(1)]), *((matrix, backward) for matrix in f.matrices)]:
            for i, row in part.rows.items():
                mass = ball_sum(x * after[j] for j, x in row.items())
                terms.append(self._later[i] * mass * (backward[i] / mass).log())
        return self._in_bits(terms) + self.log_total

    def most_cost(self, minorant: Representation) -> arb:
        """The mean of -log2 q, or of -log2 p if the minorant is p, where only one path is followed
        after each prefix."""
        backward = self._p.backward.balls()
        terms = []
        for _, x, y in self.classes:
            own = x if minorant is self._p.f else y
            if x.vector is None or own.vector is None:
                terms.append(-x.mass * own.mass.log())
            elif minorant is self._p.f or minorant is self._q.f:
                terms += [-w * backward[i] * own.vector[i].log() for i, w in x.vector.items()]
            else:
                terms.append(-x.mass * reduce(arb.min, own.vector.values()).log())
        return self._in_bits(terms) + self._p.weighted_cost(minorant, self._later, 0) / self._total


def _interval(least: arb, most: arb | None) -> Enclosure:
    """None of our measures is negative."""
    lower = Fraction(0)
    if least.is_finite():
        lower = max(lower, to_fraction(dyadic(least.lower())))
    if most is None or not most.is_finite():
        return Interval(lower, cast(Fraction, math.inf))
    upper = to_fraction(dyadic(most.upper()))
    return Enclosure.of(lower) if lower == upper else Interval(lower, upper)
