"""Commands about distances: between two models, and to a model with fewer states."""

import math
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from pathlib import Path

import click

import exactwfa as ew
from exactwfa.automata.approximation import NORM_NAMES, Norm
from exactwfa.cli.options import (
    choice_option,
    count_option,
    output_option,
    plot_option,
    require_absent,
    require_apart,
    tolerance_option,
)
from exactwfa.cli.output import model_file, note, require_output, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display import plots
from exactwfa.display.writers import aligned
from exactwfa.kernels.words import word_text

_MEASURES = ("l2", "kl", "cross-entropy", "total-variation")
_ROWS = 8  # each needs a proof of its own


@click.command()
@click.argument("model")
@count_option("--states", 0, help="Keep this many states.")
@tolerance_option("--max-error", "Keep as few states as this error allows.")
@choice_option("--norm", NORM_NAMES, "The norm of the error; hankel needs one letter", default="l2")
@click.option("--balanced", is_flag=True, help="Keep all states, in the singular value automaton.")
@output_option("Write the smaller model.")
@plot_option
@reading_options
def approximate(
    model: str,
    states: int | None,
    max_error: Fraction | None,
    norm: Norm,
    balanced: bool,
    output: Path | None,
    picture: Path | None,
    read: Reader,
) -> None:
    """Approximate a model with fewer states, and prove the error.

    Without --states or --max-error, print the error for several numbers of states.
    """
    require_apart("--states", "--max-error", "--balanced")
    require_apart("--norm", "--balanced")
    has_size = states is not None or max_error is not None
    if output is not None and not (has_size or balanced):
        raise ew.InputError("to write a model, give --states, --max-error or --balanced")
    require_output(output)
    f = read(model)
    chosen = f.balanced() if balanced else None
    if has_size:
        chosen = ew.approximate(f, states, max_error=max_error, norm=norm)
    results = {} if chosen is None else {chosen.automaton.n_states: chosen}
    if chosen is None or picture is not None:
        sizes = [k for k in _spread(f.rank()) if k not in results]
        results |= {k: ew.approximate(f, k, norm=norm) for k in sizes}
    label = f"{NORM_NAMES[norm]} error"
    results = dict(sorted(results.items()))
    files: list[tuple[Path, str | bytes]] = []
    if picture is not None:
        files.append((picture, _plot(results, label, picture.suffix)))
    if output is not None and chosen is not None:
        files.append(model_file(chosen.automaton, output))
    write(files)
    rows = [
        {"states": k, "error": f"{result.error:.6g}", "bound": _rounded_up(result.bound)}
        for k, result in results.items()
    ]
    kept = None if chosen is None else chosen.automaton.n_states
    table = aligned([["states", label, "bound"], *([*map(str, x.values())] for x in rows)])
    arrow = "" if kept is None else f" -> {kept} states"
    data = {"rank": f.rank(), "states": kept, "norm": norm, "rows": rows}
    show(data, f"{f.n_states} states, rank {f.rank()}{arrow}\n{table}")


def _rounded_up(bound: ew.Enclosure) -> str:
    """To six digits, so that the printed number is a bound too."""
    digits = Context(prec=6, rounding=ROUND_CEILING).divide(*bound.upper.as_integer_ratio())
    return f"{ew.Enclosure.of(Fraction(digits)):.6g}"


def _spread(rank: int) -> list[int]:
    """Numbers of states below the rank, closer together where they are small."""
    if rank <= _ROWS:
        return list(range(rank))
    return [i + round((rank - _ROWS) * (i / (_ROWS - 1)) ** 2) for i in range(_ROWS)]


def _plot(results: dict[int, ew.Approximation], label: str, suffix: str) -> bytes:
    curves = {
        "proven error": [float(result.error) for result in results.values()],
        "bound": [float(result.bound) for result in results.values()],
    }
    return plots.plot("states", list(results), [plots.Panel(label, curves)], suffix)


@click.command()
@click.argument("left")
@click.argument("right")
@choice_option("--measure", _MEASURES, "What to compute; by default l2, or kl for ARPA models")
@choice_option(
    "--per", ("sequence", "token"), "The unit of a KL or a cross-entropy", default="sequence"
)
@count_option("--max-length", 0, help="For l2: sum only over the words up to this length.")
@count_option("--work", 1, help="For the others: examine so many prefixes, to narrow an interval.")
@reading_options
def distance(
    left: str,
    right: str,
    measure: str | None,
    per: str,
    max_length: int | None,
    work: int | None,
    read: Reader,
) -> None:
    """Print a distance between two models over all words, to its proven digits.

    The KL and the cross-entropy are in bits. By default they are means over the whole words of
    LEFT, and not over their symbols. For models that are not deterministic, they and the total
    variation are proven intervals.
    """
    if read.is_backoff(left) or read.is_backoff(right):
        from exactwfa.cli import language_models

        if not read.is_backoff(left) or not read.is_backoff(right):
            raise ew.InputError("a back-off model can be compared only with another such file")
        require_absent("--max-length", "--work", cause="a back-off model")
        return language_models.distance(left, right, measure or "kl", per)
    measure = measure or "l2"
    if measure in ("l2", "total-variation"):
        require_absent("--per", cause=f"the measure {measure}")
    if (work if measure == "l2" else max_length) is not None:
        idle = "--work" if measure == "l2" else "--max-length"
        raise ew.InputError(f"{idle} does not go with --measure {measure}")
    f, g = read(left), read.second(right)
    if measure == "l2":
        found = ew.l2_distance(f, g, max_length=max_length)
        return show({"l2": str(found)}, str(found))
    from exactwfa import compression

    unit = {} if measure == "total-variation" else {"per": per}
    found = getattr(compression, measure.replace("-", "_"))(f, g, work=work, **unit)
    text = str(found)
    data: dict[str, object] = {measure: text}
    data |= unit
    if unit and per == "sequence":
        note("note: in bits per sequence, which is a whole word and not each symbol")
    if isinstance(found, compression.Interval):
        data["lower"], data["upper"] = map(_end, (found.lower, found.upper))
        note("note: more --work narrows this interval")
    if isinstance(found, compression.InfiniteDivergence) and isinstance(found.word, tuple):
        data["word"] = found.word
        text += f": the second model gives 0 to {word_text(found.word, f.alphabet)}"
    return show(data, text)


def _end(x: Fraction) -> str:
    """Exact, since a rounded end would prove nothing."""
    return "inf" if x == math.inf else str(x)
