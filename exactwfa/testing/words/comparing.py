"""Judging code, a table or a model on words that are given or chosen."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from exactwfa.automata.arrays import as_automaton
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, require_known, to_words
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.paths.model import AutomatonModel, Model
from exactwfa.testing.paths.values import word_values
from exactwfa.testing.verdict.actual import Actual, ActualModel, ActualNumbers
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.words.coverage import JudgedWords, UncheckedWarning
from exactwfa.testing.words.probes import probes
from exactwfa.testing.words.results import called, is_model, read_values, to_model

ANY_LENGTH = range(sys.maxsize)
_CALLS_TO_THE_USER = 4  # between a warning and the line that called `assert_close`


class WordOptions(NamedTuple):
    words: Any
    log: bool
    seed: int
    lengths: range
    batched: bool


def length_range(least: int, most: int | None) -> range:
    least = to_count(least, "min_length")
    return range(least, sys.maxsize if most is None else to_count(most, "max_length", least) + 1)


def compare_words(
    actual: Any, reference: Any, options: WordOptions, tolerance: Tolerance, allow_unchecked: bool
) -> Comparison:
    __tracebackhide__ = True
    f, other, given = as_automaton(reference), None, options.words
    if is_model(actual):
        if options.log:
            raise InputError("log=True is for values; the weights of a model are plain")
        other = to_model(actual, f)
        if other is not None and other.alphabet != f.alphabet:
            f = WFA.from_representation(with_symbols(f.representation, other.alphabet))
    elif given is None and isinstance(actual, Mapping):
        given = list(actual)
    elif given is None and not callable(actual):
        raise InputError("a list of values needs its words: pass words=...")
    model = AutomatonModel(f.representation)

    def judged(spelled: list[Any], words: list[Word]) -> JudgedWords:
        __tracebackhide__ = True
        if is_model(actual):
            results = _results_of_model(other, words, model.width)
        else:
            values = called(actual, spelled, options.batched) if callable(actual) else actual
            results = ActualNumbers(read_values(values, model.f, words))
        return JudgedWords(model, words, results, tolerance, options.log)

    if given is not None:
        if options.lengths != ANY_LENGTH:
            raise InputError(
                "min_length and max_length are for the default words, not for given ones"
            )
        given = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else given
        listed = to_words(given)
        require_known(listed, f.alphabet)
        found = judged(given, listed)
        return found.outcome(found.doubt_on_given(allow_unchecked))

    longest = options.lengths[-1] if options.lengths.stop < sys.maxsize else 0
    chosen = probes(f, options.seed, other, longest)
    usable = _usable(chosen.words, model, options)
    found = judged(usable, usable)
    result = found.outcome(found.doubt_on_chosen(chosen.core, allow_unchecked))
    note = found.dropped_note() if result.passed and not allow_unchecked else None
    if note:
        warnings.warn(note, UncheckedWarning, stacklevel=_CALLS_TO_THE_USER)
    return result


@quietly()
def _results_of_model(g: Representation | None, words: list[Word], width: int) -> Actual:
    """None stands for a model whose weights are not all finite."""
    if g is None:
        return ActualNumbers([math.nan] * (len(words) * width))
    return ActualModel(word_values(AutomatonModel(g), words))


def _usable(words: Sequence[Word], model: Model, options: WordOptions) -> list[Word]:
    """Those of an allowed length and, for logarithms, with no negative value."""
    kept = [word for word in words if len(word) in options.lengths]
    if not options.log or model.f.is_nonnegative:
        return kept
    with quietly():
        places = model.places(kept)
        values, _ = model.sharp(places, model.balls(places))
    is_negative = model.any_output(values.mantissa < 0)
    return [word for word, negative in zip(kept, is_negative, strict=True) if not negative]
