"""The command that quantizes an automaton."""

import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import click

import exactwfa as ew
from exactwfa.cli.options import (
    PATH,
    choice_option,
    count_option,
    cutoff_option,
    max_bits_option,
    output_option,
    plot_option,
    quantizer_of,
    quantizer_option,
    require_absent,
    require_apart,
    seed_option,
    tolerance_option,
    words_format_option,
)
from exactwfa.cli.output import model_file, note, require_output, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display.plots import Panel, plot
from exactwfa.display.writers import aligned
from exactwfa.formats.packed import require_coder
from exactwfa.kernels.analysis.probabilistic import never_stops
from exactwfa.types import Word

if TYPE_CHECKING:
    from exactwfa.compression.quantizing.bit_counts import Trial

_MEANINGS = {
    "sequence": "The KL is in bits for a whole sequence, not for each of its symbols.",
    "token": "The process never stops. The KL of its first n symbols is at most n times the bound.",
    None: "The l2 distance is over all words.",
}


@click.command()
@click.argument("model")
@quantizer_option("log")
@click.option("--normalize", is_flag=True, help="First make it a probabilistic automaton.")
@choice_option("--measure", ("kl", "l2"), "Insist on this error")
@choice_option("--per", ("sequence", "token"), "Insist on a KL for each")
@max_bits_option
@cutoff_option
@tolerance_option("--max-error", "Mark the fewest bits that meet this error.")
@count_option("--max-size", 1, help="For an ARPA model: the most bytes of its packed file.")
@click.option("--sample", type=PATH, help="Sequences whose internal noise is that error.")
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
    measure: str | None,
    per: str | None,
    max_bits: int,
    cutoff: str,
    max_error: Fraction | None,
    max_size: int | None,
    sample: Path | None,
    words_format: str | None,
    bits: int | None,
    output: Path | None,
    picture: Path | None,
    seed: int,
    read: Reader,
) -> None:
    """Find how many bits an automaton or an ARPA model needs.

    The error is a KL in bits per sequence for a probabilistic automaton, and per token for a
    process that never stops, such as an HMM. For any other automaton it is the l2 distance.
    The exit status is 1 if no number of bits meets the target. --sample gives a target per
    sequence, so it does not go with a process. --normalize takes any nonnegative automaton with a
    finite total.

    For an ARPA model, the table sets what KenLM's options cost beside our packed file, at the same
    costs unless you give --max-error or --max-size. The KL is for a whole sentence unless you give
    --per token.
    """
    require_apart("--max-error", "--max-size")
    if read.is_backoff(model):
        from exactwfa.cli import quantizing_ngrams

        idle = "--quantizer", "--normalize", "--measure", "--max-bits", "--cutoff", "--bits"
        require_absent(*idle, "--sample", cause="a back-off model")
        targets = quantizing_ngrams.Targets(max_error, max_size)
        quantizing_ngrams.quantize(model, targets, per or "sequence", output, picture)
        return
    require_absent("--max-size", cause="an automaton")

    from exactwfa.compression.quantizing import bit_counts
    from exactwfa.compression.quantizing.automata import label, quantizing, why_no_kl

    require_apart("--max-error", "--sample")
    require_apart("--bits", "--max-bits")
    if output and not bits and max_error is None and not sample:
        raise ew.InputError("to save an automaton, choose it with --bits, --max-error or --sample")
    require_output(output, weights=read.weights, is_quantized=True)
    require_coder(output)
    f = _normalized(read(model), per) if normalize else read(model)
    quantized = quantizing(f, measure, per)
    tried = [bits] if bits else range(1, max_bits + 1)
    quantizers = {b: quantizer_of(quantizer, b, cutoff) for b in tried}
    first = quantized(quantizers[tried[0]])
    target = None if max_error is None else ew.Enclosure.of(max_error)
    if sample:
        if first.per != "sequence":
            cause = "the noise of a sample is a KL per sequence"
            if first.per or measure:
                raise ew.InputError(f"{cause}, but the error is {label(first)}: give --max-error")
            raise ew.InputError(f"{cause}, and {why_no_kl(f)}")
        target = _noise(Counter(read.words(sample, words_format, f)), seed)
    if first.measure == "l2" and measure is None:
        note(f"note: the error is an l2 distance, since {why_no_kl(f)}")
    trials = bit_counts.trials(quantized, quantizers)
    chosen = bit_counts.first_within(trials, target) if target is not None else None
    chosen = trials[0] if bits and target is None else chosen

    files = [model_file(chosen.result, output, read.weights)] if output and chosen else []
    if picture:
        errors = {label(first): [float(_for_json(x.error)) for x in trials]}
        panels = [
            Panel("error", errors, {"target": float(target)} if target else {}),
            Panel("cost (bits)", {"cost": [x.cost for x in trials]}, is_logarithmic=False),
        ]
        files.append((picture, plot("bits", list(tried), panels, picture.suffix)))
    write(files)
    cells = [["bits", "cost", label(first), ""]]
    for x in trials:
        error = "undecided" if x.error is None else f"{x.error:.3e}"
        cells.append([str(x.bits), str(x.cost), error, "chosen" if x is chosen else ""])
    rows = [{"bits": x.bits, "cost": x.cost, "error": _for_json(x.error)} for x in trials]
    lines = [aligned(cells), _MEANINGS[first.per]]
    if target is not None:
        lines.append(f"Target: {target:.3e}" + (f" bits per {first.per}" if first.per else ""))
    data = {"measure": first.measure, "per": first.per, "rows": rows}
    show(data | {"chosen": chosen and chosen.bits}, "\n".join(lines))
    if target is not None and chosen is None:
        note(_why_none_is_enough(trials, target) + ("; nothing was saved" if output else ""))
        sys.exit(1)


def _normalized(f: ew.WFA, per: str | None) -> ew.WFA:
    g = f.trim().representation
    g.field.require_real("--normalize")
    if per != "sequence" and not g.is_symbolic and never_stops(g):
        raise ew.InputError(
            "--normalize would make this process stop: leave it out, or add --per sequence if the "
            "values are counts"
        )
    return f.normalize()


def _noise(counts: Counter[Word], seed: int) -> ew.Enclosure:
    from exactwfa.compression.information.noise import usable_noise

    try:
        return usable_noise(counts, seed).kl
    except ew.InputError as error:
        raise ew.InputError(f"{error}; give --max-error in place of --sample") from None


def _why_none_is_enough(trials: "list[Trial]", target: ew.Enclosure) -> str:
    cause = "no row is proved to meet the target"
    if target.upper == 0:
        return f"{cause} of 0, which allows no rounding at all: give a --max-error above 0"
    finite = {x.bits: x.error for x in trials if x.error is not None and not x.error.is_infinite}
    if not finite:
        return f"{cause}, since none has a finite error: try more bits or another --quantizer"
    best = min(finite, key=lambda bits: finite[bits].upper)
    least = f"the least error is {finite[best]:.3e}, at {best} bits"
    return f"{cause}: {least}. Try more bits, or a larger --cutoff if the error has stopped falling"


def _for_json(error: ew.Enclosure | None) -> float | str:
    """A number where a double can hold it, and otherwise text."""
    if error is None:
        return "nan"
    is_in_range = error.upper == 0 or sys.float_info.min < error.upper < sys.float_info.max
    return float(error) if is_in_range else f"{error:.14e}"
