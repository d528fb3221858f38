"""The command that finds the shortest description of a table of counts."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

import exactwfa as ew
from exactwfa.cli.options import (
    PATH,
    cutoff_option,
    max_bits_option,
    output_option,
    plot_option,
    seed_option,
    table_options,
    total_option,
)
from exactwfa.cli.output import model_file, require_output, show, write
from exactwfa.display.plots import Panel, plot
from exactwfa.display.writers import aligned
from exactwfa.formats.counts import load_counts, split_words, usual_separator
from exactwfa.formats.packed import require_coder
from exactwfa.formats.tables import Layout

if TYPE_CHECKING:
    from exactwfa.compression import Noise
    from exactwfa.compression.mdl.sweep import Row

_WEIGHTINGS = {
    "tokens": "the number of tokens",
    "words": "the number of distinct words",
    "given": "the given number",
}
_COSTS = ("strings", "arcs", "residual", "total")


@click.command()
@click.argument("counts", type=PATH)
@click.option("--separator", help="What splits a word into symbols; '' for characters.")
@max_bits_option
@cutoff_option
@click.option("--conventions", default="bits", help="bits, or kornai2013 for the slides' tables.")
@click.option(
    "--residual-weight",
    metavar="W",
    help="The residual is the KL per sequence times W: tokens (the sum of the counts, and the "
    "default for them), words or a number.",
)
@click.option("--search/--no-search", default=None, help="For transforms; by default to 500 words.")
@output_option("Save the winning model; NAME.ewz packs it.")
@plot_option
@seed_option
@table_options
@total_option
def compress(
    counts: Path,
    separator: str | None,
    max_bits: int,
    cutoff: str,
    conventions: str,
    residual_weight: str | None,
    search: bool | None,
    output: Path | None,
    picture: Path | None,
    seed: int,
    layout: Layout,
    total: bool | None,
) -> None:
    """Find the shortest description of a table of counts.

    It tabulates description lengths over bits and models, and marks the shortest and the rows under
    the noise of the sample. Without --separator, words are split at spaces or # if most have them,
    and else into characters. The search gives up on a family of models once five more rounds like
    its last would not make it the shortest.
    """
    from exactwfa.compression.information.noise import usable_noise
    from exactwfa.compression.mdl.description import Corpus
    from exactwfa.compression.mdl.sweep import list_kl_bounds, sweep

    require_output(output, is_quantized=True)
    require_coder(output)
    table = load_counts(counts, total=total, **layout._asdict())
    separator = usual_separator(table) if separator is None else separator
    table = split_words(table, separator) if separator else table
    corpus = Corpus(table, conventions, cutoff, residual_weight)
    bits = list(range(1, max_bits + 1))
    rows, best = sweep(corpus, bits, search)
    winner = min(rows, key=lambda row: row.total)
    noise = None
    with suppress(ew.InputError):  # probabilities, or a tiny sample, have no internal noise
        noise = usable_noise(table, seed)

    files = [model_file(best, output)] if output else []
    if picture:
        errors = _curves(rows, "kl") | list_kl_bounds(corpus, bits)
        panels = [
            Panel(
                "KL (bits per sequence)",
                errors,
                {"internal noise": float(noise.kl)} if noise else {},
            ),
            Panel("M + E (bits)", _curves(rows, "total")),
        ]
        files.append((picture, plot("bits", bits, panels, picture.suffix)))
    write(files)
    data = {
        "words": len(table),
        "separator": separator,
        "residual_weight": float(corpus.weight),
        "weighting": corpus.weighting,
        "per": "sequence",
        "rows": [row._asdict() for row in rows],
        "winner": winner._asdict(),
        "noise": noise and {k: x if type(x) is int else float(x) for k, x in vars(noise).items()},
    }
    split = f"at {separator!r}" if separator else "into characters"
    top = f"{len(table)} words, split {split}. Costs are in bits, rounded from proven enclosures."
    top += f"\nThe residual is weighted by {_WEIGHTINGS[corpus.weighting]}: {corpus.weight}."
    top += "\nEach KL is in bits per sequence: for a whole word, not for each of its symbols."
    show(data, lambda: "\n\n".join([top, *_paragraphs(rows, winner, noise)]))


def _paragraphs(rows: "list[Row]", winner: "Row", noise: "Noise | None") -> Iterator[str]:
    for model, group in groupby(rows, key=lambda row: row.model):
        cells = [["bits", *_COSTS, "KL", ""]]
        for row in group:
            is_quiet = noise and row.kl <= float(noise.kl)
            marks = {"shortest": row is winner, "under the noise": is_quiet}
            costs = [f"{getattr(row, name):.1f}" for name in _COSTS]
            remark = ", ".join(mark for mark, applies in marks.items() if applies)
            cells.append([str(row.bits), *costs, f"{row.kl:.3e}", remark])
        yield f"{model}\n{aligned(cells)}"
    last = "No internal noise: that needs whole counts, mostly of words that repeat."
    if noise:
        last = (
            f"Internal noise: {float(noise.kl):.2e} bits per sequence on the common words of "
            f"the median split, which leaves out a mass of {float(noise.singular_mass):.1e}; "
            f"{noise.singular_splits} of {noise.splits} splits are singular."
        )
    shortest = f"{winner.model}, with {winner.bits} bits a weight: {winner.total:.1f} bits"
    yield f"Shortest: {shortest}.\n{last}"


def _curves(rows: "list[Row]", name: str) -> dict[str, list[float]]:
    groups = groupby(rows, key=lambda row: textwrap.shorten(row.model, 44))
    return {model: [getattr(row, name) for row in group] for model, group in groups}
