"""The command that quantizes an automaton."""

import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import click

import exactwfa as ew
from exactwfa.cli.options import (
    PATH,
    count_option,
    cutoff_option,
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
from exactwfa.display.plots import Panel, plot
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
@output_option("Save the chosen automaton; NAME.ewz packs it.")
@plot_option
@seed_option
@reading_options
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
) -> None:
    """Tabulate the error of a quantized automaton on all words. Exit 1 if no row is enough."""
    from exactwfa.compression import internal_noise, precision

    require_apart("--max-error", "--sample")
    require_apart("--bits", "--max-bits")
    if output and not bits and max_error is None and not sample:
        raise ew.InputError("to save an automaton, choose it with --bits, --max-error or --sample")
    require_output(output, weights=read.weights, is_quantized=True)
    f = read(model).normalize() if normalize else read(model)
    tried = [bits] if bits else range(1, max_bits + 1)
    trials = precision.trials(f, {b: quantizer_of(quantizer, b, cutoff) for b in tried})
    if (measure := trials[0].result.measure) == "l2":
        if sample:
            raise ew.InputError(f"the noise of a sample is a KL, and {precision.why_no_kl(f)}")
        note(f"note: the error is an l2 distance, since {precision.why_no_kl(f)}")
    target = None if max_error is None else ew.Enclosure.of(max_error)
    if sample:
        target = internal_noise(Counter(read.words(sample, words_format, f)), seed=seed).kl
    chosen = precision.first_within(trials, target) if target is not None else None
    chosen = trials[0] if bits and target is None else chosen

    files = [model_file(chosen.result, output, read.weights)] if output and chosen else []
    if picture:
        errors = {measure: [float(_for_json(x.error)) for x in trials]}
        panels = [
            Panel("error", errors, {"target": float(target)} if target else {}),
            Panel("cost (bits)", {"cost": [x.cost for x in trials]}, is_logarithmic=False),
        ]
        files.append((picture, plot("bits", list(tried), panels, picture.suffix)))
    write(files)
    cells = [["bits", "cost", measure, ""]]
    for x in trials:
        error = "undecided" if x.error is None else f"{x.error:.3e}"
        cells.append([str(x.bits), str(x.cost), error, "chosen" if x is chosen else ""])
    rows = [{"bits": x.bits, "cost": x.cost, "error": _for_json(x.error)} for x in trials]
    text = aligned(cells) + ("" if target is None else f"\nTarget: {target:.3e}")
    show({"measure": measure, "rows": rows, "chosen": chosen and chosen.bits}, text)
    sys.exit(int(target is not None and chosen is None))


def _for_json(error: ew.Enclosure | None) -> float | str:
    """A number where a double can hold it, and otherwise text."""
    if error is None:
        return "nan"
    is_in_range = error.upper == 0 or sys.float_info.min < error.upper < sys.float_info.max
    return float(error) if is_in_range else f"{error:.14e}"
