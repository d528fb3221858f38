"""Commands that quantize a table of counts or an automaton."""

import math
import textwrap
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

import exactwfa as ew
from exactwfa import progress
from exactwfa.automata.wfa import record
from exactwfa.cli.arguments import (
    Acceptor,
    Format,
    Json,
    Model,
    Output,
    Seed,
    Symbols,
    Weights,
    read_model,
)
from exactwfa.cli.output import show, write
from exactwfa.display.document import aligned
from exactwfa.display.plots import Panel, plot, require_plotting
from exactwfa.errors import require_choice
from exactwfa.formats.counts import load_counts, split_words
from exactwfa.formats.files import format_of_name, serialized

commands = typer.Typer()

MaxBits = Annotated[int, typer.Option(min=1, max=256, help="Try 1 up to so many bits.")]
Cutoff = Annotated[str, typer.Option(help="Of the logarithmic quantizer, in nats.")]
Plot = Annotated[Path | None, typer.Option("--plot", help="Draw to a .png, .svg or .pdf file.")]
_MOST_WORDS_TO_SEARCH = 500


@commands.command()
def compress(
    counts: Annotated[Path, typer.Argument(help="A table of words and their counts.")],
    separator: Annotated[
        str | None, typer.Option(help="What splits a word into symbols; '' for characters.")
    ] = None,
    max_bits: MaxBits = 16,
    cutoff: Cutoff = "20",
    conventions: Annotated[
        str, typer.Option(help="bits, or kornai2013 for the tables of the slides.")
    ] = "bits",
    searching: Annotated[
        bool | None,
        typer.Option(
            "--search/--no-search", help="Search the transforms; by default up to 500 words."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Save the winning automaton.")
    ] = None,
    picture: Plot = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Tabulate description lengths over bits and models, and mark the shortest."""
    from exactwfa import compression
    from exactwfa.compression import transforms
    from exactwfa.compression.description import Corpus, Fitted

    if picture:
        require_plotting(picture.suffix)
    if output and output.resolve() == counts.resolve():
        raise ew.InputError(f"{output}: the model would replace the counts")
    table = load_counts(counts)
    if separator is None:
        separator = next((s for s in " #" if 2 * sum(s in word for word in table) > len(table)), "")
    table = split_words(table, separator) if separator else table
    corpus, bits = Corpus(table, conventions, cutoff), list(range(1, max_bits + 1))
    models: list[Any] = list(transforms.kinds_for(corpus))
    if len(table) <= _MOST_WORDS_TO_SEARCH if searching is None else searching:
        found = transforms.search_corpus(corpus, None, bits)
        bests = [next(x.model for x in found if x.model.kind == kind) for kind in models]
        models += [model for model in bests if str(model) not in models]
    rows = []
    for fitted in (Fitted(corpus, model) for model in models):
        for b in bits:
            progress.report(f"a {fitted.model.kind} model at {b} bits")
            rows.append(_row(fitted.described(b)))
    winner = min(rows, key=lambda row: row["total"])
    noise = None
    with suppress(ew.InputError):  # probabilities, or a tiny sample, have no internal noise
        noise = compression.internal_noise(table, seed=seed)
    floor = float(noise.kl) if noise else None

    files: list[tuple[Path, str | bytes]] = []
    if output:
        model = next(model for model in models if str(model) == winner["model"])
        files.append(
            (
                output,
                serialized(
                    Fitted(corpus, model).described(winner["bits"]).automaton,
                    format_of_name(output),
                ),
            )
        )
    if picture:
        files.append(
            (picture, plot("bits", bits, _panels(corpus, rows, bits, floor), picture.suffix))
        )
    write(files)
    measured = noise and {
        "kl": floor,
        "singular_mass": float(noise.singular_mass),
        "singular_splits": noise.singular_splits,
        "splits": noise.splits,
    }
    data = {
        "words": len(table),
        "separator": separator,
        "rows": rows,
        "winner": winner,
        "noise": measured,
    }
    show(as_json, data, lambda: _compress_text(data))


def _row(description: Any) -> dict[str, Any]:
    names = ("strings", "arcs", "residual", "total", "kl")
    costs = {name: float(getattr(description, name)) for name in names}
    return {"model": str(description.model), "bits": description.bits, **costs}


def _compress_text(data: dict[str, Any]) -> str:
    noise, winner = data["noise"], data["winner"]
    split = f"at {data['separator']!r}" if data["separator"] else "into characters"
    lines = [
        f"{data['words']} words, split {split}. Costs are in bits, rounded from proven enclosures."
    ]
    for model, group in groupby(data["rows"], key=lambda row: row["model"]):
        cells = [["bits", "strings", "arcs", "residual", "total", "KL", ""]]
        for row in group:
            marks = ["shortest"] * (row is winner) + ["under the noise"] * bool(
                noise and row["kl"] <= noise["kl"]
            )
            costs = [f"{row[name]:.1f}" for name in ("strings", "arcs", "residual", "total")]
            cells.append([str(row["bits"]), *costs, f"{row['kl']:.3e}", ", ".join(marks)])
        lines += ["", model, aligned(cells)]
    lines += [
        "",
        "Shortest: {model}, with {bits} bits a weight: {total:.1f} bits.".format(**winner),
    ]
    if noise:
        lines.append(
            "Internal noise: {kl:.2e} bits on the common words of the median split, "
            "which leaves out a mass of {singular_mass:.1e}; "
            "{singular_splits} of {splits} splits are singular.".format(**noise)
        )
    else:
        lines.append("No internal noise: that needs whole counts, and words that repeat.")
    return "\n".join(lines)


def _panels(
    corpus: Any, rows: list[dict[str, Any]], bits: list[int], floor: float | None
) -> list[Panel]:
    def curves(key: str) -> dict[str, list[float]]:
        groups = groupby(rows, key=lambda row: row["model"])
        return {textwrap.shorten(model, 44): [row[key] for row in group] for model, group in groups}

    errors, bounds = curves("kl"), [corpus.quantizer(b).bounds(corpus.p) for b in bits]
    for i, first in enumerate(bounds[0]):
        errors[f"bound for the list: {first.name}"] = [
            float(x[i].value) if x[i].condition_holds else math.nan for x in bounds
        ]
    return [
        Panel("KL (bits)", errors, {"internal noise": floor} if floor else {}),
        Panel("M + E (bits)", curves("total")),
    ]


@commands.command()
def quantize(
    model: Model,
    quantizer: Annotated[str, typer.Option(help="log, uniform or fixed.")] = "log",
    max_bits: MaxBits = 16,
    cutoff: Cutoff = "20",
    max_error: Annotated[
        str | None, typer.Option(help="Mark the fewest bits that meet this error.")
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(help="A file of words whose internal noise is that error.")
    ] = None,
    bits: Annotated[int | None, typer.Option(min=1, help="Quantize to just so many bits.")] = None,
    output: Output = None,
    picture: Plot = None,
    seed: Seed = 0,
    format: Format = None,
    weights: Weights = None,
    acceptor: Acceptor = False,
    symbols: Symbols = None,
    as_json: Json = False,
) -> None:
    """Tabulate the error of a quantized automaton on all words. Exit 1 if no row is enough."""
    from exactwfa import compression
    from exactwfa.compression.automata import quantizing

    families: dict[str, Any] = {
        "log": partial(compression.LogQuantizer, cutoff=cutoff),
        "uniform": compression.UniformQuantizer,
        "fixed": compression.FixedPointQuantizer,
    }
    require_choice(quantizer, families, "quantizer")
    if output and not (bits or max_error or sample):
        raise ew.InputError("to save an automaton, choose it with --bits, --max-error or --sample")
    if picture:
        require_plotting(picture.suffix)
    f = read_model(model, format, weights, acceptor, symbols)
    target = None if max_error is None else ew.Enclosure.of(max_error)
    if sample and target is None:
        target = compression.internal_noise(
            Counter(ew.load_words(sample, alphabet=f.alphabet)), seed=seed
        ).kl
    quantized, results = quantizing(f), {}
    for b in [bits] if bits else range(1, max_bits + 1):
        progress.report(f"quantizing to {b} bits")
        results[b] = quantized(families[quantizer](b))
    errors = {b: _error_or_none(result) for b, result in results.items()}
    chosen = (
        bits
        if target is None
        else next((b for b, x in errors.items() if x is not None and x.upper <= target.lower), None)
    )
    measure, n_weights = (
        next(iter(results.values())).measure,
        sum(part.count() for part in record(f).parts),
    )
    rounded = {b: math.nan if x is None else float(x) for b, x in errors.items()}

    files: list[tuple[Path, str | bytes]] = []
    if output and chosen:
        files.append(
            (output, serialized(results[chosen].automaton, format_of_name(output), weights))
        )
    if picture:
        levels = {"target": float(target)} if target else {}
        costs = Panel(
            "weights (bits)", {"cost": [b * n_weights for b in rounded]}, is_logarithmic=False
        )
        files.append(
            (
                picture,
                plot(
                    "bits",
                    list(rounded),
                    [Panel("error", {measure: list(rounded.values())}, levels), costs],
                    picture.suffix,
                ),
            )
        )
    write(files)
    cells = [
        [
            str(b),
            str(b * n_weights),
            f"{x:.3e}".replace("nan", "undecided"),
            "chosen" * (b == chosen),
        ]
        for b, x in rounded.items()
    ]
    text = aligned([["bits", "weights", measure, ""], *cells]) + (
        f"\nTarget: {target:.3e}" if target is not None else ""
    )
    listed = [
        {"bits": b, "cost": b * n_weights, "error": x if math.isfinite(x) else str(x)}
        for b, x in rounded.items()
    ]
    show(as_json, {"measure": measure, "rows": listed, "chosen": chosen}, text)
    raise typer.Exit(int(target is not None and chosen is None))


def _error_or_none(result: Any) -> ew.Enclosure | None:
    with suppress(ew.UndecidedError):
        float(result.error)
        return result.error  # type: ignore[no-any-return]
    return None
