"""The conformance suite for code that evaluates an automaton on a word."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from exactwfa.automata.wfa import WFA
from exactwfa.errors import to_count
from exactwfa.linalg.float_formats import FloatFormat, float_format
from exactwfa.testing.assertions import compare
from exactwfa.testing.rounding import Array
from exactwfa.testing.suite import Fault, call, run_suite

_KINDS = ("integers", "signed", "stochastic", "sparse", "tiny", "large", "wide", "subnormal")


class EvaluatorCase(NamedTuple):
    initial: Array
    transitions: Array
    final: Array
    words: list[tuple[int, ...]]

    def automaton(self) -> WFA:
        return WFA.from_floats(*self[:3])


def check_evaluator(
    function: Callable[..., Any],
    *,
    vector_valued: bool = False,
    dtype: Any = "float64",
    log: bool = False,
    max_length: int = 500,
    cases: int = 640,
    seed: int = 0,
) -> None:
    """Test `function(initial, transitions, final, word)` against the proven rounding bound.

    It gets arrays of shapes (n,), (k, n, n) and (n,), or (n, d) if `vector_valued`, and a tuple of
    ints. With `log`, the weights are nonnegative and it returns the natural logarithm of the value.
    A case is one automaton and about twenty words. On failure, AssertionError shows a small case.
    """
    __tracebackhide__ = True
    form = float_format(dtype)

    def fault_in(case: EvaluatorCase) -> Fault | None:
        arrays = dict(zip(case._fields[:3], case[:3], strict=True))
        values = []
        for word in case.words:
            values.append(value := call(function, arrays | {"word": word}))
            if isinstance(value, Fault):
                return value
        try:
            result = compare(values, case.automaton(), case.words, dtype=form.name, log=log)
        except AssertionError as error:  # not a number, or the wrong shape
            return Fault(str(error), arrays | {"word": case.words[0]})
        return (
            Fault(str(result), arrays | {"word": result.shortest_failing_word})
            if result.n_failed
            else None
        )

    generated = evaluator_cases(
        form, cases, seed, vector_valued=vector_valued, log=log, max_length=max_length
    )
    run_suite(function, generated, fault_in, _smaller)


def evaluator_cases(
    form: FloatFormat,
    count: int,
    seed: int,
    *,
    vector_valued: bool = False,
    log: bool = False,
    max_length: int = 500,
) -> Iterator[EvaluatorCase]:
    """Each kind of weights in turn, from small automata to larger ones."""
    rng = np.random.default_rng(to_count(seed, "a seed"))
    max_length = to_count(max_length, "max_length")
    for number in range(to_count(count, "the number of cases", 1)):
        kind = _KINDS[number % len(_KINDS)]
        n = int(rng.integers(1, 3 + min(number // 8, 6)))
        k = int(rng.integers(1, 5))
        if number % 29 == 25:
            n = int(rng.choice([17, 33, 70]))
        elif number % 29 == 26:
            n, k = min(n, 3), int(rng.choice([12, 30, 300]))
        shapes = [(n,), (k, n, n), (n, int(rng.integers(1, 5))) if vector_valued else (n,)]
        weights = _weights(
            rng, "stochastic" if log and kind in ("wide", "subnormal") else kind, shapes, form
        )
        initial, transitions, final = (_rounded(abs(x) if log else x, form) for x in weights)
        lengths = [0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 9, 13, 20]
        lengths += [45, 130, 500] if kind == "stochastic" and n < 10 else [33] * (n < 10)
        words = [tuple(rng.integers(0, k, min(size, max_length)).tolist()) for size in lengths]
        words += [(k - 1,) * min(size, max_length) for size in (1, 8)]
        yield EvaluatorCase(initial, transitions, final, list(dict.fromkeys(words)))


def _weights(rng: Any, kind: str, shapes: list[Any], form: FloatFormat) -> list[Array]:
    if kind == "integers":
        return [rng.integers(-2, 4, shape).astype(float) for shape in shapes]
    initial, transitions, final = (rng.random(shape) for shape in shapes)
    transitions /= transitions.sum(axis=2, keepdims=True)
    if kind == "stochastic":  # scaled so that plain values stay in range on the longest words
        return [
            initial / initial.sum(),
            transitions * rng.uniform(0.5, 1, (*shapes[1][:2], 1)),
            final,
        ]
    parts = [x * rng.choice([-1, 1], x.shape) for x in (initial, 2 * transitions, final)]
    reach = form.max_exponent
    if kind == "sparse":
        return [x * (rng.random(x.shape) < 0.5) for x in parts]
    if kind == "wide":
        return [np.ldexp(x, rng.integers(-reach // 16, reach // 64 + 1, x.shape)) for x in parts]
    exponents = {
        "signed": (0, 0, 0),
        "tiny": (-reach // 4, -reach // 16, -reach // 8),
        "large": (reach // 4, reach // 80, reach // 8),
        "subnormal": (-reach // 2, -1, -reach // 2),
    }
    return [np.ldexp(x, exponent) for x, exponent in zip(parts, exponents[kind], strict=True)]


def _rounded(array: Array, form: FloatFormat) -> Array:
    """NumPy has no bfloat16, so its numbers come in float32 arrays."""
    return _shortened(array, form.digits).astype(
        "float32" if form.name == "bfloat16" else form.name
    )


def _shortened(array: Array, digits: int) -> Array:
    mantissas, exponents = np.frexp(array)
    return np.ldexp(np.rint(np.ldexp(mantissas, digits)), exponents - digits) + 0.0


def _smaller(case: EvaluatorCase) -> Iterator[EvaluatorCase]:
    initial, transitions, final, words = case
    if len(words) > 1:  # a fault that needs earlier calls keeps them all
        yield from (case._replace(words=[word]) for word in sorted(words, key=len))
        return
    [word], n = words, len(initial)
    for size in dict.fromkeys([len(word) // 2, len(word) // 8, 1] if word else []):
        for start in range(0, len(word), size)[:8] if size else ():
            yield case._replace(words=[word[:start] + word[start + size :]])
    if len(used := sorted(set(word)) or [0]) < len(transitions):
        yield case._replace(transitions=transitions[used], words=[tuple(map(used.index, word))])
    for kept in (
        ([*range(n // 2)], *([j for j in range(n) if j != i] for i in range(n))) if n > 1 else ()
    ):
        yield EvaluatorCase(initial[kept], transitions[:, kept][:, :, kept], final[kept], words)
    for name in case._fields[:3]:
        for simpler in _simpler(getattr(case, name)):
            yield case._replace(**{name: simpler})


def _simpler(array: Array) -> Iterator[Array]:
    """Each candidate is strictly nearer to an array of zeros and ones."""
    for candidate in (
        np.sign(array),
        abs(array),
        *(_shortened(array, digits) for digits in (2, 8)),
    ):
        if not np.array_equal(candidate, array):
            yield candidate.astype(array.dtype)
    for place in zip(*array.nonzero(), strict=True) if array.size <= 50 else ():
        for value in (0, 1) if array[place] != 1 else (0,):
            candidate = array.copy()
            candidate[place] = value
            yield candidate
