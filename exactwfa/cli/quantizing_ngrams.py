"""What `quantize` does when its model is a back-off model."""

import math
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import exactwfa as ew
from exactwfa.cli.language_models import UNITS
from exactwfa.cli.output import require_no_input, show, write
from exactwfa.compression import QuantizedBackoffModel
from exactwfa.compression.quantizers.kenlm import KENLM_BITS
from exactwfa.compression.quantizing.backoff import BackoffQuantizing
from exactwfa.compression.quantizing.bit_counts import cost_of_kenlm, first_enough
from exactwfa.display.plots import Panel, plot
from exactwfa.display.writers import aligned
from exactwfa.formats import arpa, packed
from exactwfa.formats.files import format_to_write
from exactwfa.ngrams import BackoffModel

_USUAL_BITS = 4, 8  # of KenLM
_USUAL_ERROR = Fraction(1, 1000)  # for a model so small that KenLM rounds nothing
_PLOTTED = -100, -50, 50, 100  # from the fineness of a result; 100 more divide the KL by about 10


class Targets(NamedTuple):
    max_error: Fraction | None
    max_size: int | None


def quantize(
    path: str, targets: Targets, per: str, output: Path | None, picture: Path | None
) -> None:
    has_target = targets != (None, None)
    if output is not None:
        _require_output(output, has_target)
    model = BackoffModel.load(path)
    quantizing = BackoffQuantizing(model, per)
    cost = cache(partial(cost_of_kenlm, model, per=per))
    enough = None
    if targets.max_error is not None and output is None:  # a question, and not a file to write
        enough = first_enough(ew.Enclosure.of(targets.max_error), KENLM_BITS, cost)
    around_enough = [bits for bits in KENLM_BITS if enough in (bits, bits + 1)]
    shown_bits = sorted({*_USUAL_BITS, *around_enough})
    of_kenlm = {bits: cost(bits) for bits in shown_bits}

    if targets.max_size is not None:
        results = [quantizing.within_size(targets.max_size)]
    elif targets.max_error is not None:
        results = [quantizing.within_error(targets.max_error)]
    else:
        errors = [error.lower for error in of_kenlm.values() if error.lower > 0]
        results = list(map(quantizing.within_error, errors or [_USUAL_ERROR]))
    last = results[-1]
    rows = [_Row(x.size, x.error, is_chosen=has_target) for x in results]
    files = [(output, _serialized(last, output))] if output else []
    if picture:
        for offset in _PLOTTED:
            result = quantizing.at(last.binned.fineness + offset)
            rows.append(_Row(result.size, result.error, is_chosen=False))
        rows.sort(key=lambda row: row.size)
        levels = {_kenlm_name(bits): float(error) for bits, error in of_kenlm.items()}
        panel = Panel(f"KL ({UNITS[per]})", {"packed": [float(x.error) for x in rows]}, levels)
        files.append((picture, plot("bytes", [x.size for x in rows], [panel], picture.suffix)))
    write(files)
    _show(rows, of_kenlm, enough, per, sum(model.counts))


class _Row(NamedTuple):
    size: int
    error: ew.Enclosure
    is_chosen: bool


def _require_output(output: Path, has_target: bool) -> None:
    if not has_target:
        raise ew.InputError("to save a back-off model, choose it with --max-error or --max-size")
    if format_to_write(output) not in ("ewz", "arpa"):
        raise ew.InputError(f"{output}: a back-off model is saved as .ewz or .arpa")
    require_no_input(output)


def _serialized(result: QuantizedBackoffModel, output: Path) -> bytes:
    if arpa.is_named_so(output):
        return arpa.serialized(result.model.tables, output)
    return packed.write(result)


def _kenlm_name(bits: int) -> str:
    return f"KenLM -q {bits} -b {bits}"


def _show(
    rows: list[_Row], of_kenlm: dict[int, ew.Enclosure], enough: int | None, per: str, ngrams: int
) -> None:
    def costs(error: ew.Enclosure) -> list[str]:
        if per != "token":
            return [f"{error:.3e}"]
        return [f"{error:.3e}", f"+{math.expm1(float(error) * math.log(2)):.3%}"]

    perplexity = ["perplexity"] if per == "token" else []
    cells = [["method", "bytes", "bits per n-gram", f"KL per {per}", *perplexity, ""]]
    for bits, error in of_kenlm.items():
        cells.append([_kenlm_name(bits), "", "", *costs(error), "fewest" if bits == enough else ""])
    for size, error, is_chosen in rows:
        sizes = f"{size:,}", f"{8 * size / ngrams:.1f}"
        cells.append(["packed", *sizes, *costs(error), "chosen" if is_chosen else ""])
    data = {
        "measure": "KL",
        "per": per,
        "rows": [{"bytes": x.size, "error": float(x.error), "chosen": x.is_chosen} for x in rows],
        "kenlm": [
            {"bits": bits, "error": float(error), "fewest": bits == enough}
            for bits, error in of_kenlm.items()
        ],
    }
    meaning = f"The KL is in {UNITS[per]}. Each state is divided by its sum."
    use = "A packed file is an archive: convert it to ARPA for a decoder."
    show(data, "\n".join([aligned(cells), meaning, use]))
