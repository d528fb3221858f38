"""Commands that serve tests written in other languages."""

from pathlib import Path
from typing import Annotated, Any

import typer

import exactwfa as ew
from exactwfa.cli.arguments import (
    Acceptor,
    Format,
    Json,
    Output,
    Seed,
    Symbols,
    Weights,
    read_model,
)
from exactwfa.cli.output import note, show, write
from exactwfa.formats import json_text
from exactwfa.formats.files import holds_model, holds_own_format
from exactwfa.formats.predictions import load_predictions, load_values
from exactwfa.linalg.weights import parse_rational

commands = typer.Typer()

Dtype = Annotated[
    str | None, typer.Option(help="float64 (the default), float32, float16 or bfloat16.")
]
WordsFile = Annotated[Path | None, typer.Option("--words", help="A file of words to use.")]


@commands.command()
def vectors(
    model: Annotated[
        str | None, typer.Argument(help="A model; without one, random models are drawn.")
    ] = None,
    output: Output = None,
    words_file: WordsFile = None,
    dtype: Dtype = None,
    cases: Annotated[int, typer.Option(min=1, max=10_000, help="How many random models.")] = 24,
    max_length: Annotated[int, typer.Option(min=0, help="Of the words that are drawn.")] = 64,
    seed: Seed = 0,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Write golden cases as JSON: model, words, exact value, nearest double, allowed error."""
    from exactwfa.testing import probe_words
    from exactwfa.testing import vectors as golden

    if model is None:
        if words_file is not None:
            raise ew.InputError("--words needs a model")
        drawn = golden.random_cases(cases, seed, dtype or "float64", max_length)
    else:
        f = read_model(model, format, weights, acceptor, symbols)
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


@commands.command()
def check(
    model: Annotated[str, typer.Argument(help="The exact model, or a file of golden vectors.")],
    result: Annotated[str, typer.Argument(help="A table of predictions, or another model.")],
    words_file: WordsFile = None,
    dtype: Dtype = None,
    rtol: Annotated[
        str | None, typer.Option(help="A relative tolerance in place of the bound.")
    ] = None,
    atol: Annotated[
        str | None, typer.Option(help="An absolute tolerance in place of the bound.")
    ] = None,
    log: Annotated[
        bool, typer.Option("--log", help="The predictions are natural logarithms.")
    ] = False,
    max_distance: Annotated[
        str | None, typer.Option(help="Judge another model by its l2 distance on all words.")
    ] = None,
    max_length: Annotated[
        int | None, typer.Option(min=0, help="Take that distance up to this length.")
    ] = None,
    seed: Seed = 0,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Judge floating-point results against an exact model. Exit 1 if they fail."""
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
    f = read_model(model, format, weights, acceptor, symbols)
    words = None if words_file is None else ew.load_words(words_file, alphabet=f.alphabet)
    actual: Any
    if max_distance is not None or holds_model(result):
        actual = read_model(result, None, weights, acceptor, symbols)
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
    raise typer.Exit(int(not passed))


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
    raise typer.Exit(int(not passed))
