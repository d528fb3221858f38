"""Commands that serve tests written in other languages."""

import sys
import warnings
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

import exactwfa as ew
from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.arithmetic.weights import rounded_text
from exactwfa.automata.shapes import shaped
from exactwfa.cli.options import (
    choice_option,
    count_option,
    output_option,
    require_absent,
    require_apart,
    seed_option,
    tolerance_option,
    words_format_option,
    words_option,
)
from exactwfa.cli.output import emit, note, require_output, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.formats import json_text
from exactwfa.formats.files import holds_model, holds_own_format
from exactwfa.formats.predictions import load_predictions, load_values
from exactwfa.formats.tables import Layout

if TYPE_CHECKING:
    from exactwfa.testing import Comparison

_unchecked_option = click.option(
    "--allow-unchecked", is_flag=True, help="Go on although some values cannot be checked."
)
_method_option = click.option(
    "--method", help="How the code computes, such as steps or logsumexp. It sharpens the check."
)
_bound_option = choice_option(
    "--bound", ("typical", "proven"), "Allow the usual error, or the worst case", default="typical"
)


@click.command()
@click.argument("model", required=False)
@output_option()
@words_option
@words_format_option
@choice_option("--dtype", FLOAT_FORMATS, "Of the code to test", default="float64")
@_method_option
@_bound_option
@count_option("--cases", 1, 10000, default=24, help="How many random models.")
@count_option("--max-length", 0, help="Of the words; by default 64, or what MODEL needs.")
@_unchecked_option
@seed_option
@reading_options
def vectors(
    model: str | None,
    output: Path | None,
    words_file: Path | None,
    words_format: str | None,
    dtype: str,
    method: str | None,
    bound: str,
    cases: int,
    max_length: int | None,
    allow_unchecked: bool,
    seed: int,
    read: Reader,
) -> None:
    """Write golden cases for tests in other languages.

    They are JSON: model, words, exact value, nearest double, allowed error. Without a MODEL,
    random models are drawn.
    """
    from exactwfa.testing.suites import vectors as golden
    from exactwfa.testing.verdict.policy import Tolerance

    require_apart("model", "--cases")
    tolerance = Tolerance.of(dtype, method=method, bound=bound)
    require_output(output)
    if model is None and words_file is not None:
        raise ew.InputError("--words needs a model")
    if model is None:
        require_absent("--modulus", cause="random models")
        drawn = golden.random_cases(cases, seed, dtype, max_length)
    elif words_file is None:
        drawn = [golden.model_case(read(model), seed, tolerance, max_length)]
    else:
        f = read(model)
        drawn = [(f, read.words(words_file, words_format, f))]
    document = golden.to_document(drawn, tolerance)
    kept = sum(len(case["words"]) for case in document["cases"])
    lost = sum(len(words) for _, words in drawn) - kept
    if lost:
        if words_file is not None and not allow_unchecked:
            raise ew.InputError(
                f"the dtype cannot check {lost} of the words; --allow-unchecked leaves them out"
            )
        note(f"note: {lost} words are left out, since the dtype cannot check them")
    if output is None:
        emit(json_text.dumps(document).rstrip())
        return
    write([(output, json_text.dumps(document))])
    counts = {"cases": len(drawn), "words": kept}
    show(counts, "{cases} cases, {words} words".format(**counts))


@click.command()
@click.argument("model")
@click.argument("result")
@words_option
@words_format_option
@choice_option("--dtype", FLOAT_FORMATS, "By default float64, or that of the golden vectors")
@choice_option(
    "--accumulate", FLOAT_FORMATS, "Of sums, if --dtype is only that of operands and results"
)
@_method_option
@_bound_option
@tolerance_option("--rtol", "A relative tolerance in place of the bound.")
@tolerance_option("--atol", "An absolute tolerance in place of the bound.")
@click.option("--log", is_flag=True, help="The predictions are natural logarithms.")
@_unchecked_option
@tolerance_option("--max-distance", "Judge another model by its l2 distance on all words.")
@count_option("--max-length", 0, help="Compare two models only up to this length.")
@seed_option
@reading_options
def check(
    model: str,
    result: str,
    words_file: Path | None,
    words_format: str | None,
    dtype: str | None,
    accumulate: str | None,
    method: str | None,
    bound: str,
    rtol: Fraction | None,
    atol: Fraction | None,
    log: bool,
    allow_unchecked: bool,
    max_distance: Fraction | None,
    max_length: int | None,
    seed: int,
    read: Reader,
) -> None:
    """Judge floating-point results against an exact model. Exit 1 if they fail.

    MODEL: the exact model, or a file of golden vectors. RESULT: a table of predictions, or
    another model.
    """
    from exactwfa.testing import Precision, UncheckedWarning, compare
    from exactwfa.testing.suites import vectors as golden
    from exactwfa.testing.verdict.policy import Tolerance

    require_apart("--max-distance", "--words", "--dtype", "--accumulate", "--method", "--bound")
    require_apart("--max-distance", "--rtol", "--atol", "--log")

    def precision(by_default: str) -> Precision:
        name = dtype or by_default
        return Precision(name, accumulate or name, name)

    layout, read = read.layout, read._replace(layout=Layout())  # which is that of RESULT
    warnings.simplefilter("ignore", UncheckedWarning)  # the report says the same
    options: dict[str, Any] = {"rtol": rtol, "atol": atol, "log": log, "seed": seed}
    options |= {"max_length": max_length, "allow_unchecked": allow_unchecked}
    options |= {"method": method, "bound": bound}
    if holds_own_format(model, golden.FORMAT):
        if words_file or max_distance is not None or max_length is not None:
            raise ew.InputError("golden vectors bring their own words, and are not a model")
        require_absent("--modulus", cause="golden vectors")
        stored, stored_dtype = golden.load_vectors(model)
        rows = load_values(
            result, [f.representation.value_size for f, words in stored for _ in words], layout
        )
        tolerance = Tolerance.of(precision(stored_dtype), rtol, atol, method, bound)
        found = golden.judge_cases(
            stored, chain(*rows), tolerance, stored_dtype, log=log, allow_unchecked=allow_unchecked
        )
        _conclude(*found)
    f, read_result = read(model), read._replace(format=None)
    if max_distance is not None:
        distance = ew.l2_distance(_other_model(read_result, result, f), f, max_length=max_length)
        _conclude_by_distance(distance, max_distance)
    words = None if words_file is None else read.words(words_file, words_format, f)
    actual: Any
    if read_result.is_expression(result) or holds_model(result):
        actual = _other_model(read_result, result, f)
    elif words is None:
        words, actual = load_predictions(result, f.alphabet, f.representation.value_size, layout)
    else:
        actual = load_values(result, [f.representation.value_size] * len(words), layout)
    if isinstance(actual, list):  # a row of the file holds a matrix row after row
        actual = [shaped(row, f.representation.value_shape) for row in actual]
    outcome = compare(actual, f, words, dtype=precision("float64"), **options)
    _conclude(outcome.passed, [outcome])


def _other_model(read: Reader, argument: str, f: ew.WFA) -> ew.WFA:
    g = read(argument)
    if (g.n_inputs, g.n_outputs) != (f.n_inputs, f.n_outputs):
        found, wanted = (f"{h.n_inputs} input(s) and {h.n_outputs} output(s)" for h in (g, f))
        raise ew.InputError(f"{argument} has {found}, and the model {wanted}")
    is_numbered = g.alphabet == tuple(range(len(f.alphabet)))  # arrays come in alphabet order
    if is_numbered and set(g.alphabet).isdisjoint(f.alphabet):
        return g.rename(dict(enumerate(f.alphabet)))
    return g


def _conclude_by_distance(distance: ew.Enclosure, most: Fraction) -> NoReturn:
    passed = distance <= most
    verdict = f"{'within' if passed else 'more than'} {rounded_text(most)}"
    data = {"passed": passed, "distance": str(distance)}
    show(data, f"The l2 distance is {distance}: {verdict}.")
    sys.exit(int(not passed))


def _conclude(passed: bool, outcomes: "list[Comparison]") -> NoReturn:
    words, failed = sum(x.n_words for x in outcomes), sum(x.n_failed for x in outcomes)
    unchecked = sum(x.n_uninformative for x in outcomes)
    if len(outcomes) == 1:
        report = str(outcomes[0])
    else:
        shown = sorted(enumerate(outcomes), key=lambda pair: not pair[1].n_failed)
        wrong = [f"Case {i}: {outcome}" for i, outcome in shown if not (passed or outcome.passed)]
        total = f"{failed} of {words} words failed; {unchecked} could not be checked."
        report = "\n".join([*wrong[:3], total])
    counts = {"words": words, "failed": failed, "uninformative": unchecked}
    show({"passed": passed, **counts, "report": report}, report)
    sys.exit(int(not passed))
