"""What `quantize` does when its model is a back-off model."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import exactwfa as ew
from exactwfa import progress
from exactwfa.cli.language_models import UNITS
from exactwfa.cli.output import require_no_input, show, write
from exactwfa.compression import QuantizedBackoffModel, binned_like_kenlm, kl
from exactwfa.compression.quantizing.backoff import BackoffQuantizing
from exactwfa.display.plots import Panel, plot
from exactwfa.display.writers import aligned
from exactwfa.formats import arpa, packed
from exactwfa.formats.files import format_to_write
from exactwfa.ngrams import BackoffModel

_KENLM_BITS = 4, 8  # the usual choices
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
    of_kenlm = {f"KenLM -q {b} -b {b}": _cost_of_kenlm(model, b, per) for b in _KENLM_BITS}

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
        levels = {name: float(error) for name, error in of_kenlm.items()}
        panel = Panel(f"KL ({UNITS[per]})", {"packed": [float(x.error) for x in rows]}, levels)
        files.append((picture, plot("bytes", [x.size for x in rows], [panel], picture.suffix)))
    write(files)
    _show(rows, of_kenlm, per)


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


def _cost_of_kenlm(model: BackoffModel, bits: int, per: str) -> ew.Enclosure:
    progress.report(f"proving the KL of KenLM's {bits} bits")
    return kl(model, binned_like_kenlm(model, bits), per=per)


def _serialized(result: QuantizedBackoffModel, output: Path) -> bytes:
    if arpa.is_named_so(output):
        return arpa.serialized(result.model.tables, output)
    return packed.write(result)


def _show(rows: list[_Row], of_kenlm: dict[str, ew.Enclosure], per: str) -> None:
    cells = [["method", "bytes", f"KL per {per}", ""]]
    cells += [[name, "", f"{error:.3e}", ""] for name, error in of_kenlm.items()]
    for size, error, is_chosen in rows:
        cells.append(["packed", f"{size:,}", f"{error:.3e}", "chosen" if is_chosen else ""])
    data = {
        "measure": "KL",
        "per": per,
        "rows": [{"bytes": x.size, "error": float(x.error), "chosen": x.is_chosen} for x in rows],
        "kenlm": [
            {"bits": bits, "error": float(error)}
            for bits, error in zip(_KENLM_BITS, of_kenlm.values(), strict=True)
        ],
    }
    meaning = f"The KL is in {UNITS[per]}. Each state is divided by its sum."
    use = "A packed file is an archive: convert it to ARPA for a decoder."
    show(data, "\n".join([aligned(cells), meaning, use]))
