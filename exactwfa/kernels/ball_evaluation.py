"""The value on a long word in ball arithmetic, which does not need its many exact digits."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

from flint import arb, arb_mat

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, require_known
from exactwfa.linalg import thresholds

_SHARP_BITS = 64
_GUARD_BITS = 32

Method: TypeAlias = Callable[[Representation, Word], arb_mat]


def ball_values(f: Representation, word: Word) -> arb_mat:
    """One row for each input and one column for each output, at the working precision."""
    matrices = {a: arb_mat(f.transitions[a].dense) for a in set(word)}
    vectors = arb_mat(f.initial.dense)
    for a in word:
        vectors *= matrices[a]
    return vectors * arb_mat(f.final.dense)


def _narrow_values(f: Representation, word: Word) -> arb_mat:
    from exactwfa.linalg.products.ball_products import narrow_product  # which imports NumPy

    matrices = {a: arb_mat(f.transitions[a].dense) for a in set(word)}
    return narrow_product(arb_mat(f.initial.dense), matrices, word, arb_mat(f.final.dense))


def enclosed_logs(f: Representation, word: Word) -> list[Enclosure] | None:
    """The logarithms of the value's entries, row after row.

    It gives None where the exact value is quick to find, or is needed to tell it from 0 or 1.
    It raises InputError if an entry is proven to be negative.
    """
    is_long = len(word) * f.n_states > thresholds.EXACT_LOGARITHM
    if not is_long or not f.field.is_rational or f.is_sparse:
        return None
    require_known([word], f.transitions)

    @cache
    def values(method: Method, bits: int) -> list[arb]:
        with working_precision(bits):
            return list(method(f, word).entries())

    def value(method: Method, extra: int, entry: int) -> arb:
        return values(method, working_bits() + extra)[entry]

    def accuracy(method: Method, extra: int) -> int:
        return int(min(x.rel_accuracy_bits() for x in values(method, FIRST_BITS + extra)))

    # With signed weights, balls widen by a few bits for each letter.
    lost = FIRST_BITS + _GUARD_BITS - accuracy(ball_values, _GUARD_BITS)
    attempts: list[tuple[Method, int]] = [(ball_values, _GUARD_BITS)]
    if lost <= max(thresholds.FEW_LOST_BITS, thresholds.LOST_BITS_PER_STATE * f.n_states):
        attempts.append((ball_values, _GUARD_BITS + max(lost, 0)))
    else:
        attempts.append((_narrow_values, _GUARD_BITS))
    attempts.append((ball_values, _GUARD_BITS + len(word) * f.n_states.bit_length()))
    for method, extra in attempts:
        if accuracy(method, extra) >= _SHARP_BITS:
            found = values(method, FIRST_BITS + extra)
            if not all(x < 0 or (x > 0 and x != 1) for x in found):
                break
            return [Enclosure(partial(value, method, extra, k)).log() for k in range(len(found))]
    return None
