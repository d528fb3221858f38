"""Golden vectors: models, words and expected values as JSON, for tests in other languages.

Drawn words that cannot be checked in the dtype are left out, and a model is refused if its
remaining words do not reach every state. The user's own words are left out only with
`--allow-unchecked`. "Other languages" in docs/oracle.md describes the file.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from exactwfa.arithmetic.float_formats import float_format
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import to_float
from exactwfa.automata.shapes import shaped
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, inside
from exactwfa.formats import json_text, native
from exactwfa.formats.doubles import ARRAYS
from exactwfa.formats.text_files import in_file, read_text
from exactwfa.kernels.representation import require_rational
from exactwfa.kernels.words import Word, require_known, to_words
from exactwfa.linalg.matrix import positions
from exactwfa.testing.bounds.scaled import Flags, Scaled, quietly
from exactwfa.testing.paths.model import AutomatonModel
from exactwfa.testing.paths.values import word_values
from exactwfa.testing.suites.evaluator_cases import evaluator_cases
from exactwfa.testing.typical.precision import to_precision
from exactwfa.testing.verdict import policy
from exactwfa.testing.verdict.actual import ActualNumbers, Number
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.report import HOW_TO_ACCEPT, rounded_up
from exactwfa.testing.verdict.verdicts import Verdicts
from exactwfa.testing.words.coverage import JudgedWords
from exactwfa.testing.words.probes import core_words, probes
from exactwfa.testing.words.walks import Walks
from exactwfa.types import FilePath

FORMAT, VERSIONS = "exactwfa-vectors", (1, 2)  # version 2 is for models with several inputs
USUAL_MAX_LENGTH = 64
_WIDEST_IF_TINY = 1 / 4  # of a subnormal value: with a wider limit, it is hardly a test

Case = tuple[WFA, Sequence[Word]]


def random_cases(count: int, seed: int, dtype: str, max_length: int | None) -> list[Case]:
    max_length = USUAL_MAX_LENGTH if max_length is None else max_length
    cases = evaluator_cases(float_format(dtype), count, seed, range(max_length + 1))
    return [(case.automaton(), case.words) for case in cases]


def model_case(f: WFA, seed: int, tolerance: Tolerance, max_length: int | None) -> Case:
    """The default words of f. It is an error if those that can be checked are too few.

    With no `max_length`, the words are short but for those needed to reach every state.
    """
    words, core = probes(f, seed)
    needed = {u + a + v for u, a, v in core} if max_length is None else set()
    longest = USUAL_MAX_LENGTH if max_length is None else max_length
    case = f, [word for word in words if len(word) <= longest or word in needed]
    doubt = _judged(case, None, tolerance, False).doubt_on_chosen(core, False)
    if doubt:
        cause = doubt.removesuffix(HOW_TO_ACCEPT)
        raise InputError(f"no test in {tolerance.precision} could pass: {cause}")
    return case


def _judged(
    case: Case, values: Sequence[Number] | None, tolerance: Tolerance, log: bool
) -> JudgedWords:
    """With no values, the true ones are judged, to see what could be checked."""
    f, words = case
    model = AutomatonModel(f.representation)
    if values is None:
        true = word_values(model, words, log=log).precise(False)
        values = [-math.inf if x is None else x for x in true]
    return JudgedWords(model, words, ActualNumbers(values), tolerance, log)


def _outcome(case: Case, judged: JudgedWords, allow_unchecked: bool) -> Comparison:
    """We chose the words, so those that cannot be checked are dropped, as default words are."""
    f, words = case
    core = []
    if not judged.verdicts.is_right.all():
        stored, wanted = set(words), core_words(f, Walks(f.representation), random.Random(0))
        core = [(u, a, v) for u, a, v in wanted if u + a + v in stored]
    return judged.outcome(judged.doubt_on_chosen(core, allow_unchecked))


def judge_cases(
    cases: Sequence[Case],
    values: Iterable[Number],
    tolerance: Tolerance,
    dtype: str,
    *,
    log: bool,
    allow_unchecked: bool,
) -> tuple[bool, list[Comparison]]:
    """Whether the values pass, and the outcome of each case of a file written for `dtype`.

    Every case must pass, except those that even the true values would not pass in that dtype.
    """
    values, outcomes = iter(values), []
    for f, words in cases:
        given = list(islice(values, len(words) * f.representation.value_size))
        judged = _judged((f, words), given, tolerance, log)
        outcomes.append(_outcome((f, words), judged, allow_unchecked))
    as_written = tolerance._replace(precision=to_precision(dtype))
    for case, outcome in zip(cases, outcomes, strict=True):
        is_doubtful = not (outcome.passed or allow_unchecked)
        if outcome.n_failed:
            return False, outcomes
        if is_doubtful and _outcome(case, _judged(case, None, as_written, log), False).passed:
            return False, outcomes
    return any(outcomes), outcomes


def to_document(cases: Sequence[Case], tolerance: Tolerance) -> dict[str, Any]:
    listed = []
    for f, words in cases:
        require_rational(f.representation, "a rounding bound")
        arrays = {name: x.tolist() for name, x in zip(ARRAYS, f.to_numpy(), strict=True)}
        model = native.to_document(f.representation)
        entries = _entries(f, words, tolerance)
        listed.append({"model": model, "arrays": arrays, "words": entries})
    version = max(native.version(f.representation) for f, _ in cases)
    return {
        "format": FORMAT,
        "version": version,
        "dtype": tolerance.dtype.name,
        "cases": listed,
    }


def _entries(f: WFA, words: Sequence[Word], tolerance: Tolerance) -> list[dict[str, Any]]:
    """Words that cannot be checked in the format are left out: a wrong result could pass there."""
    model = AutomatonModel(f.representation)
    verdicts = _judged((f, words), None, tolerance, False).verdicts
    with quietly():
        limits, is_lost = _limits_for_any_result(verdicts)
        bounds = rounded_up(limits).reshape(len(words), model.width)
        typical = verdicts.typical.doubles().reshape(bounds.shape)
    entries = []
    index = positions(f.alphabet)
    kept = (~model.any_output(is_lost)).nonzero()[0].tolist()
    exact = iter(model.exact(model.places(words[i] for i in kept)))
    for i in kept:
        row = list(islice(exact, model.width))
        doubles = list(map(to_float, row))
        # The distance is taken to the double, which is itself half a spacing off at most.
        allowed = np.nextafter(bounds[i] + np.spacing(np.abs(doubles)), np.inf).tolist()
        values: dict[str, Any] = {"exact": list(map(str, row)), "double": doubles}
        values["allowed_error"] = allowed
        if not tolerance.is_proven:
            values["typical_error"] = typical[i].tolist()
        shown = {key: shaped(x, f.representation.value_shape) for key, x in values.items()}
        entries.append({"word": [index[symbol] for symbol in words[i]], **shown})
    return entries


def _limits_for_any_result(verdicts: Verdicts) -> tuple[Scaled, Flags]:
    """The limits, and where they check nothing.

    The judge looks at underflow and overflow only when a result fails. A file must do so at once.
    """
    form = verdicts.tolerance.dtype
    underflow = verdicts.reference.underflow(form).rearranged(np.ravel)
    limits = verdicts.limit if verdicts.tolerance.is_proven else verdicts.limit + underflow
    is_mild = (underflow <= verdicts.limit) | policy.is_checkable(limits, verdicts.magnitude)
    may_overflow = verdicts.reference.may_overflow(form).ravel()
    is_fading = verdicts.is_out_of_range & ~(limits <= verdicts.magnitude * _WIDEST_IF_TINY)
    return limits, ~verdicts.is_right | ~is_mild | may_overflow | is_fading


def load_vectors(path: FilePath) -> tuple[list[Case], str]:
    """The cases of a stored file, and its dtype."""
    with in_file(path):
        text = read_text(path)
        document = json_text.parse(text)
        with json_text.locating(text):
            header = document if type(document) is dict else {}
            if header.get("format") != FORMAT or header.get("version") not in VERSIONS:
                raise InputError(f"this release reads versions 1 and 2 of {FORMAT}")
            cases = []
            for i, case in enumerate(items(header.get("cases"))):
                with inside("cases", i):
                    cases.append(_case(case, text))
            return cases, float_format(header.get("dtype")).name


def _case(case: Any, text: str) -> Case:
    if type(case) is not dict or any(type(entry) is not dict for entry in items(case.get("words"))):
        raise InputError("a case is an object with a model and a list of words")
    with inside("model"):
        f = WFA.from_representation(native.from_document(case.get("model"), text))
    indices = to_words([entry.get("word") for entry in case["words"]])
    require_known(indices, range(len(f.alphabet)))
    return f, [tuple(f.alphabet[int(a)] for a in word) for word in indices]
