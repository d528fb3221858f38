"""Commands that serve tests written in other languages."""

import sys
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.cli.arguments import (
    PATH,
    Reader,
    json_option,
    output_option,
    reading_options,
    seed_option,
)
from exactwfa.cli.output import note, show, write
from exactwfa.formats import json_text
from exactwfa.formats.files import holds_model, holds_own_format
from exactwfa.formats.predictions import load_predictions, load_values
from exactwfa.linalg.weights import parse_rational

_dtype_option = click.option("--dtype", help="float64 (the default), float32, float16 or bfloat16.")
_words_file_option = click.option(
    "--words", "words_file", type=PATH, help="A file of words to use."
)


@click.command()
@click.argument("model", required=False)
@output_option
@_words_file_option
@_dtype_option
@click.option("--cases", type=click.IntRange(1, 10000), default=24, help="How many random models.")
@click.option(
    "--max-length", type=click.IntRange(0), default=64, help="Of the words that are drawn."
)
@seed_option
@reading_options
@json_option
def vectors(
    model: str | None,
    output: Path | None,
    words_file: Path | None,
    dtype: str | None,
    cases: int,
    max_length: int,
    seed: int,
    read: Reader,
    as_json: bool,
) -> None:
    """Write golden cases as JSON: model, words, exact value, nearest double, allowed error.

    MODEL: a model; without one, random models are drawn.
    """
    from exactwfa.testing import probe_words
    from exactwfa.testing import vectors as golden

    if model is None:
        if words_file is not None:
            raise ew.InputError("--words needs a model")
        drawn = golden.random_cases(cases, seed, dtype or "float64", max_length)
    else:
        f = read(model)
        if words_file is None:
            drawn = [(f, [word for word in probe_words(f, seed) if len(word) <= max_length])]
        else:
            drawn = [(f, ew.load_words(words_file, alphabet=f.alphabet))]
    document = golden.to_document(drawn, dtype or "float64")
    kept = sum(len(case["words"]) for case in document["cases"])
    if lost := sum(len(words) for _, words in drawn) - kept:
        note(f"note: {lost} words are left out, since the dtype may overflow on them")
    if output is None:
        show(False, None, json_text.dumps(document).rstrip())
        return
    write([(output, json_text.dumps(document))])
    counts = {"cases": len(drawn), "words": kept}
    show(as_json, counts, "{cases} cases, {words} words".format(**counts))


@click.command()
@click.argument("model")
@click.argument("result")
@_words_file_option
@_dtype_option
@click.option("--rtol", help="A relative tolerance in place of the bound.")
@click.option("--atol", help="An absolute tolerance in place of the bound.")
@click.option("--log", is_flag=True, help="The predictions are natural logarithms.")
@click.option("--max-distance", help="Judge another model by its l2 distance on all words.")
@click.option("--max-length", type=click.IntRange(0), help="Take that distance up to this length.")
@seed_option
@reading_options
@json_option
def check(
    model: str,
    result: str,
    words_file: Path | None,
    dtype: str | None,
    rtol: str | None,
    atol: str | None,
    log: bool,
    max_distance: str | None,
    max_length: int | None,
    seed: int,
    read: Reader,
    as_json: bool,
) -> None:
    """Judge floating-point results against an exact model. Exit 1 if they fail.

    MODEL: the exact model, or a file of golden vectors. RESULT: a table of predictions, or
    another model.
    """
    from exactwfa.testing import compare
    from exactwfa.testing import vectors as golden

    if max_distance is not None and (words_file or dtype or rtol or atol or log):
        raise ew.InputError("--max-distance judges all words exactly, and takes no other tolerance")
    if max_distance is None and max_length is not None:
        raise ew.InputError("--max-length goes with --max-distance")
    options: dict[str, Any] = {"rtol": rtol, "atol": atol, "log": log, "seed": seed}
    if holds_own_format(model, golden.FORMAT):
        if words_file or max_distance:
            raise ew.InputError("golden vectors bring their own words, and are not a model")
        stored, stored_dtype = golden.load_vectors(model)
        rows = iter(load_values(result, [f.n_outputs for f, words in stored for _ in words]))
        options["dtype"] = dtype or stored_dtype
        outcomes = [
            compare([next(rows) for _ in words], f, words, **options) for f, words in stored
        ]
        _conclude(outcomes, as_json)
        return
    f = read(model)
    words = None if words_file is None else ew.load_words(words_file, alphabet=f.alphabet)
    actual: Any
    if max_distance is not None or holds_model(result):
        actual = read._replace(format=None)(result)
        if actual.alphabet == tuple(range(len(f.alphabet))) and not set(actual.alphabet) & set(
            f.alphabet
        ):
            actual = actual.rename(dict(enumerate(f.alphabet)))  # arrays come in alphabet order
        if actual.n_outputs != f.n_outputs:
            raise ew.InputError(
                f"{result} has {actual.n_outputs} outputs, and the model {f.n_outputs}"
            )
    elif words is None:
        words, actual = load_predictions(result, f.alphabet, f.n_outputs)
    else:
        actual = load_values(result, [f.n_outputs] * len(words))
    if max_distance is None:
        _conclude([compare(actual, f, words, dtype=dtype or "float64", **options)], as_json)
        return
    distance = ew.l2_distance(actual, f, max_length=max_length)
    passed = distance <= parse_rational(max_distance)
    verdict = (
        f"The l2 distance is {distance}: {'within' if passed else 'more than'} {max_distance}."
    )
    show(as_json, {"passed": passed, "distance": str(distance)}, verdict)
    sys.exit(int(not passed))


def _conclude(outcomes: list[Any], as_json: bool) -> None:
    counts = {
        name: sum(getattr(x, f"n_{name}") for x in outcomes)
        for name in ("words", "failed", "uninformative")
    }
    passed = not counts["failed"] and any(outcomes)
    if len(outcomes) == 1:
        report = str(outcomes[0])
    else:
        wrong = [f"Case {i}: {outcome}" for i, outcome in enumerate(outcomes) if outcome.n_failed]
        total = "{failed} of {words} words failed; {uninformative} were uninformative.".format(
            **counts
        )
        report = "\n".join([*wrong[:3], total])
    show(as_json, {"passed": passed, **counts, "report": report}, report)
    sys.exit(int(not passed))
