"""Golden vectors: models, words and expected values as JSON, for tests in other languages."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exactwfa.automata.construct import items
from exactwfa.automata.representation import require_rational
from exactwfa.automata.wfa import WFA, record, wrap
from exactwfa.automata.words import Word, require_known, to_words
from exactwfa.errors import InputError, inside
from exactwfa.formats import json_text, native
from exactwfa.formats.text_files import in_file, read_text
from exactwfa.linalg.float_formats import float_format
from exactwfa.linalg.weights import to_float
from exactwfa.testing.evaluators import evaluator_cases
from exactwfa.testing.rounding import Evaluation

FORMAT, VERSION = "exactwfa-vectors", 1

Case = tuple[WFA, Sequence[Word]]


def random_cases(count: int, seed: int, dtype: str, max_length: int) -> list[Case]:
    cases = evaluator_cases(float_format(dtype), count, seed, max_length=max_length)
    return [(case.automaton(), case.words) for case in cases]


def to_document(cases: Sequence[Case], dtype: str) -> dict[str, Any]:
    for f, _ in cases:
        require_rational(record(f), "a rounding bound")
    listed = [
        {
            "model": native.to_document(record(f)),
            "arrays": dict(
                zip(
                    ("initial", "transitions", "final"),
                    (x.tolist() for x in f.to_numpy()),
                    strict=True,
                )
            ),
            "words": _entries(f, words, dtype),
        }
        for f, words in cases
    ]
    return {
        "format": FORMAT,
        "version": VERSION,
        "dtype": float_format(dtype).name,
        "cases": listed,
    }


def _entries(f: WFA, words: Sequence[Word], dtype: str) -> list[dict[str, Any]]:
    """Words on which the format could overflow are left out: any result is right there."""
    index = {symbol: a for a, symbol in enumerate(f.alphabet)}
    with np.errstate(all="ignore"):
        evaluation, form = Evaluation(record(f), words), float_format(dtype)
        bounds = evaluation.allowed_doubles(form).tolist()
        overflows = evaluation.may_overflow(form)[:, 0]
    entries = []
    for word, row, allowed, may_overflow in zip(
        words, f._rows(words), bounds, overflows, strict=True
    ):
        if may_overflow or not all(map(math.isfinite, allowed)):
            continue
        doubles = list(map(to_float, row))
        # The distance is taken to the double, which is itself half a spacing off at most.
        allowed = [
            math.nextafter(x + math.ulp(y), math.inf) for x, y in zip(allowed, doubles, strict=True)
        ]
        values: dict[str, Any] = {
            "exact": list(map(str, row)),
            "double": doubles,
            "allowed_error": allowed,
        }
        shown = values if f.is_vector_valued else {key: x[0] for key, x in values.items()}
        entries.append({"word": [index[symbol] for symbol in word], **shown})
    return entries


def load_vectors(path: Any) -> tuple[list[Case], str]:
    """The cases of a stored file, and its dtype."""
    with in_file(path):
        text = read_text(path)
        document = json_text.parse(text)
        with json_text.locating(text):
            if type(document) is not dict or [document.get("format"), document.get("version")] != [
                FORMAT,
                VERSION,
            ]:
                raise InputError(f"this release reads version {VERSION} of {FORMAT}")
            cases = []
            for i, case in enumerate(items(document.get("cases"))):
                with inside("cases", i):
                    cases.append(_case(case, text))
            return cases, float_format(document.get("dtype")).name


def _case(case: Any, text: str) -> Case:
    if type(case) is not dict or any(type(entry) is not dict for entry in items(case.get("words"))):
        raise InputError("a case is an object with a model and a list of words")
    with inside("model"):
        f = wrap(native.from_document(case.get("model"), text))
    indices = to_words([entry.get("word") for entry in case["words"]])
    require_known(indices, range(len(f.alphabet)))
    return f, [tuple(f.alphabet[int(a)] for a in word) for word in indices]
