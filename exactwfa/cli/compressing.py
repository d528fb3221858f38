"""The command that finds the shortest description of a table of counts."""

import math
import textwrap
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.cli.options import (
    PATH,
    cutoff_option,
    json_option,
    max_bits_option,
    output_option,
    plot_option,
    seed_option,
    table_options,
    total_option,
)
from exactwfa.cli.output import model_file, require_output, show, write
from exactwfa.display.plots import Panel, plot, require_plotting
from exactwfa.display.writers import aligned
from exactwfa.formats.counts import load_counts, split_words
from exactwfa.formats.tables import Layout

_MOST_WORDS_TO_SEARCH = 500


@click.command()
@click.argument("counts", type=PATH)
@click.option("--separator", help="What splits a word into symbols; '' for characters.")
@max_bits_option
@cutoff_option
@click.option(
    "--conventions", default="bits", help="bits, or kornai2013 for the tables of the slides."
)
@click.option(
    "--search/--no-search",
    "searching",
    default=None,
    help="Search the transforms; by default up to 500 words.",
)
@output_option("Save the winning automaton.")
@plot_option
@seed_option
@table_options
@total_option
@json_option
def compress(
    counts: Path,
    separator: str | None,
    max_bits: int,
    cutoff: str,
    conventions: str,
    searching: bool | None,
    output: Path | None,
    picture: Path | None,
    seed: int,
    layout: Layout,
    total: bool | None,
    as_json: bool,
) -> None:
    """Find the shortest description of a table of counts.

    It tabulates description lengths over bits and models.
    """
    from exactwfa import compression
    from exactwfa.compression import transforms
    from exactwfa.compression.description import Corpus

    if picture:
        require_plotting(picture.suffix)
    require_output(output)
    table = load_counts(counts, total=total, **layout._asdict())
    if separator is None:
        separator = next((s for s in " #" if 2 * sum(s in word for word in table) > len(table)), "")
    table = split_words(table, separator) if separator else table
    corpus, bits = Corpus(table, conventions, cutoff), list(range(1, max_bits + 1))
    is_searched = len(table) <= _MOST_WORDS_TO_SEARCH if searching is None else searching
    rows, shortest = [], None
    for description in transforms.sweep(corpus, bits, is_searched=is_searched):
        rows.append(row := _row(description))
        if shortest is None or row["total"] < shortest[0]["total"]:
            shortest = row, description  # each holds a whole model, so the others are let go
    assert shortest is not None
    winner, best = shortest
    noise = None
    with suppress(ew.InputError):  # probabilities, or a tiny sample, have no internal noise
        noise = compression.internal_noise(table, seed=seed)
    floor = float(noise.kl) if noise else None

    files: list[tuple[Path, str | bytes]] = []
    if output:
        files.append(model_file(best.automaton, output))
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
