"""The command that quantizes an automaton."""

import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import click

import exactwfa as ew
from exactwfa import progress
from exactwfa.automata.wfa import record
from exactwfa.cli.options import (
    PATH,
    count_option,
    cutoff_option,
    json_option,
    max_bits_option,
    output_option,
    plot_option,
    quantizer_of,
    quantizer_option,
    require_apart,
    seed_option,
    tolerance_option,
    words_format_option,
)
from exactwfa.cli.output import model_file, note, require_output, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display.plots import Panel, plot, require_plotting
from exactwfa.display.writers import aligned


@click.command()
@click.argument("model")
@quantizer_option("log")
@click.option("--normalize", is_flag=True, help="First make it a probabilistic automaton.")
@max_bits_option
@cutoff_option
@tolerance_option("--max-error", "Mark the fewest bits that meet this error.")
@click.option("--sample", type=PATH, help="A file of words whose internal noise is that error.")
@words_format_option
@count_option("--bits", 1, help="Quantize to just so many bits.")
@output_option("Save the chosen automaton.")
@plot_option
@seed_option
@reading_options
@json_option
def quantize(
    model: str,
    quantizer: str,
    normalize: bool,
    max_bits: int,
    cutoff: str,
    max_error: Fraction | None,
    sample: Path | None,
    words_format: str | None,
    bits: int | None,
    output: Path | None,
    picture: Path | None,
    seed: int,
    read: Reader,
    as_json: bool,
) -> None:
    """Tabulate the error of a quantized automaton on all words. Exit 1 if no row is enough."""
    from exactwfa import compression
    from exactwfa.compression.automata import quantizing

    require_apart("--max-error", "--sample")
    require_apart("--bits", "--max-bits")
    if output and not bits and max_error is None and not sample:
        raise ew.InputError("to save an automaton, choose it with --bits, --max-error or --sample")
    require_output(output, weights=read.weights)
    if picture:
        require_plotting(picture.suffix)
    f = read(model).normalize() if normalize else read(model)
    quantized, results = quantizing(f), {}
    for b in [bits] if bits else range(1, max_bits + 1):
        progress.report(f"quantizing to {b} bits")
        results[b] = quantized(quantizer_of(quantizer, b, cutoff))
    measure = next(iter(results.values())).measure
    target = None if max_error is None else ew.Enclosure.of(max_error)
    if sample:
        if measure == "l2":
            raise ew.InputError(f"the noise of a sample is a KL, and {_why_no_kl(f)}")
        words = read.words(sample, words_format, f)
        target = compression.internal_noise(Counter(words), seed=seed).kl
    elif measure == "l2":
        note(f"note: the error is an l2 distance, since {_why_no_kl(f)}")
    errors = {b: _error_or_none(result) for b, result in results.items()}
    chosen = (
        bits
        if target is None
        else next((b for b, x in errors.items() if x is not None and x.upper <= target.lower), None)
    )
    table = _Table(measure, sum(part.size for part in record(f).parts), errors, chosen, target)

    files: list[tuple[Path, str | bytes]] = []
    if output and chosen:
        files.append(model_file(results[chosen].automaton, output, read.weights))
    if picture:
        files.append((picture, plot("bits", list(errors), table.panels(), picture.suffix)))
    write(files)
    show(as_json, table.data(), table.text)
    sys.exit(int(target is not None and chosen is None))


class _Table(NamedTuple):
    measure: str
    n_weights: int
    errors: dict[int, ew.Enclosure | None]  # by bits; None where undecided
    chosen: int | None
    target: ew.Enclosure | None

    def text(self) -> str:
        cells = [["bits", "cost", self.measure, ""]]
        for b, x in self.errors.items():
            error = "undecided" if x is None else f"{x:.3e}"
            cells.append([str(b), str(b * self.n_weights), error, "chosen" * (b == self.chosen)])
        return aligned(cells) + ("" if self.target is None else f"\nTarget: {self.target:.3e}")

    def data(self) -> dict[str, Any]:
        rows = [
            {"bits": b, "cost": b * self.n_weights, "error": _for_json(x)}
            for b, x in self.errors.items()
        ]
        return {"measure": self.measure, "rows": rows, "chosen": self.chosen}

    def panels(self) -> list[Panel]:
        levels = {"target": float(self.target)} if self.target else {}
        costs = {"cost": [b * self.n_weights for b in self.errors]}
        return [
            Panel(
                "error", {self.measure: [float(_for_json(x)) for x in self.errors.values()]}, levels
            ),
            Panel("cost (bits)", costs, is_logarithmic=False),
        ]


def _why_no_kl(f: ew.WFA) -> str:
    cause = "these weights are not a probabilistic automaton"
    try:
        f.normalize()
    except ew.InputError as error:
        return f"{cause}, and cannot be made one: {error}"
    return f"{cause}; --normalize makes them one"


def _for_json(error: ew.Enclosure | None) -> float | str:
    """A number where a double can hold it, and otherwise text."""
    if error is None:
        return "nan"
    is_in_range = error.upper == 0 or sys.float_info.min < error.upper < sys.float_info.max
    return float(error) if is_in_range else f"{error:.14e}"


def _error_or_none(result: Any) -> ew.Enclosure | None:
    with suppress(ew.UndecidedError):
        error: ew.Enclosure = result.error
        return error.refined(56)
    return None
