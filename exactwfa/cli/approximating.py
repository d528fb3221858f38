"""Commands about the l2 distance: between two models, and to a model with fewer states."""

from fractions import Fraction
from pathlib import Path

import click

import exactwfa as ew
from exactwfa.cli.options import (
    count_option,
    json_option,
    output_option,
    plot_option,
    require_apart,
    tolerance_option,
)
from exactwfa.cli.output import model_file, require_output, show, write
from exactwfa.cli.reading import Reader, reading_options
from exactwfa.display import plots
from exactwfa.display.writers import aligned

_ROWS = 8  # each needs a proof of its own


@click.command()
@click.argument("model")
@count_option("--states", 0, help="Keep this many states.")
@tolerance_option("--max-error", "Keep as few states as this l2 error allows.")
@output_option("Write the smaller model.")
@plot_option
@reading_options
@json_option
def approximate(
    model: str,
    states: int | None,
    max_error: Fraction | None,
    output: Path | None,
    picture: Path | None,
    read: Reader,
    as_json: bool,
) -> None:
    """Approximate a model with fewer states, and prove the l2 error.

    Without --states or --max-error, print the error for several numbers of states.
    """
    require_apart("--states", "--max-error")
    is_chosen = states is not None or max_error is not None
    if output is not None and not is_chosen:
        raise ew.InputError("to write a model, give --states or --max-error")
    require_output(output)
    if picture is not None:
        plots.require_plotting(picture.suffix)
    f = read(model)
    chosen = ew.approximate(f, states, max_error=max_error) if is_chosen else None
    results = {} if chosen is None else {chosen.automaton.n_states: chosen}
    if chosen is None or picture is not None:
        results |= {k: ew.approximate(f, k) for k in _spread(f.rank()) if k not in results}
    results = dict(sorted(results.items()))
    files: list[tuple[Path, str | bytes]] = []
    if picture is not None:
        files.append((picture, _plot(results, picture.suffix)))
    if output is not None and chosen is not None:
        files.append(model_file(chosen.automaton, output))
    write(files)
    rows = [
        {"states": k, "error": f"{result.error:.6g}", "bound": f"{result.bound:.6g}"}
        for k, result in results.items()
    ]
    kept = None if chosen is None else chosen.automaton.n_states
    lines = aligned(
        [["states", "l2 error", "bound"], *([str(x) for x in row.values()] for row in rows)]
    )
    summary = f"{f.n_states} states, rank {f.rank()}" + (
        "" if kept is None else f" -> {kept} states"
    )
    show(as_json, {"rank": f.rank(), "states": kept, "rows": rows}, f"{summary}\n{lines}")


def _spread(rank: int) -> list[int]:
    """Numbers of states below the rank, closer together where they are small."""
    if rank <= _ROWS:
        return list(range(rank))
    return [i + round((rank - _ROWS) * (i / (_ROWS - 1)) ** 2) for i in range(_ROWS)]


def _plot(results: dict[int, ew.Approximation], suffix: str) -> bytes:
    curves = {
        "proven error": [float(result.error) for result in results.values()],
        "bound": [float(result.bound) for result in results.values()],
    }
    return plots.plot("states", list(results), [plots.Panel("l2 error", curves)], suffix)


@click.command()
@click.argument("left")
@click.argument("right")
@count_option("--max-length", 0, help="Sum only over the words up to this length.")
@reading_options
@json_option
def distance(left: str, right: str, max_length: int | None, read: Reader, as_json: bool) -> None:
    """Print the l2 distance between two models, over all words, to its proven digits."""
    found = ew.l2_distance(read(left), read.second(right), max_length=max_length)
    show(as_json, {"l2": str(found)}, str(found))
