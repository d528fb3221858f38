"""The value on a long word in ball arithmetic, which does not need its many exact digits."""

from __future__ import annotations

from functools import cache, partial

from flint import arb, arb_mat

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, require_known
from exactwfa.linalg import thresholds

_SHARP_BITS = 64


def ball_values(f: Representation, word: Word) -> arb_mat:
    """One row for each input and one column for each output, at the working precision."""
    matrices = {a: arb_mat(f.transitions[a].dense) for a in set(word)}
    vectors = arb_mat(f.initial.dense)
    for a in word:
        vectors *= matrices[a]
    return vectors * arb_mat(f.final.dense)


def enclosed_logs(f: Representation, word: Word) -> list[Enclosure] | None:
    """The logarithms of the value's entries, row after row.

    It gives None where the exact value is quick to find, or is needed to tell it from 0 or 1.
    """
    is_long = len(word) * f.n_states > thresholds.EXACT_LOGARITHM
    if not is_long or f.is_symbolic or f.is_sparse:
        return None
    require_known([word], f.transitions)

    @cache
    def values(bits: int) -> list[arb]:
        with working_precision(bits):
            return list(ball_values(f, word).entries())

    def log(entry: int, extra: int) -> arb:
        with working_precision(working_bits() + extra):
            return values(working_bits())[entry].log()

    # With signed weights, balls widen by a few bits for each letter.
    for extra in (32, 32 + len(word) * f.n_states.bit_length()):
        found = values(FIRST_BITS + extra)
        if all(x.rel_accuracy_bits() >= _SHARP_BITS for x in found):
            if not all(x > 0 and x != 1 for x in found):
                break
            return [Enclosure(partial(log, entry, extra)) for entry in range(len(found))]
    return None
