"""The command that learns a model from words."""

import glob
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.cli.options import (
    PATH,
    choice_option,
    column_option,
    count_option,
    output_option,
    seed_option,
    table_options,
)
from exactwfa.cli.output import model_file, require_output, show, write
from exactwfa.cli.reading import word_options
from exactwfa.formats.tables import Layout
from exactwfa.formats.word_files import WORD_FORMATS


class _WithListOfRelated(click.Command):
    """Click's options take a fixed number of values, and `--related *.txt` gives any number."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            goes_on = spelled[-2:-1] == ["--related"] and not argument.startswith("-")
            spelled += ["--related", argument] if goes_on else [argument]
        return super().parse_args(ctx, spelled)


def _matching_files(context: object, option: object, patterns: list[Path]) -> tuple[Path, ...]:
    """The shells of Windows leave a pattern such as *.txt to the program."""
    files = []
    for name in map(str, patterns):
        files += [name] if os.path.exists(name) else sorted(glob.glob(name)) or [name]
    return tuple(map(Path, files))


@click.command(cls=_WithListOfRelated)
@click.argument("train", type=PATH)
@click.option(
    "--related",
    type=PATH,
    multiple=True,
    callback=_matching_files,
    help="Samples of related tasks: one or more files.",
)
@click.option("--test", type=PATH, help="Words to measure the model on.")
@output_option("Where to save the model; by default NAME.wfa.json here.")
@count_option("--rank", 1, help="By default, chosen on held-out words.")
@click.option("--statistic", default="substring", help="substring, prefix, suffix or string.")
@count_option("--basis-size", 1, default=300, help="Contexts on each side.")
@choice_option("--format", WORD_FORMATS, "Of the files")
@column_option
@table_options
@seed_option
def learn(
    train: Path,
    related: tuple[Path, ...],
    test: Path | None,
    output: Path | None,
    rank: int | None,
    statistic: str,
    basis_size: int,
    format: str | None,
    column: str,
    layout: Layout,
    seed: int,
) -> None:
    """Learn a model from words by the spectral method.

    It saves the model and prints its measures, in floating point. TRAIN is a word list, a PAutomaC
    sample or a CoNLL-U file.
    """
    from exactwfa.learning import MultitaskSpectralLearner

    if output is None:
        output = Path(f"{train.stem}.wfa.json")
        if output.exists():
            raise ew.InputError(f"{output} exists: name the file to write with -o")
    require_output(output)
    given: dict[str, Any] = {"format": format} | word_options(column, layout)
    files = {"train": train, "test": test}
    samples = {name: ew.load_words(path, **given) for name, path in files.items() if path}
    learner = MultitaskSpectralLearner(rank, statistic=statistic, basis_size=basis_size, seed=seed)
    learner.fit(samples["train"], related=[ew.load_words(path, **given) for path in related])
    write([model_file(learner.model_, output)])
    data: dict[str, Any] = {
        "output": str(output),
        "states": learner.task_rank_,
        "related_weight": learner.related_weight_,
    }
    lines = [f"{learner.task_rank_} states, saved to {output}"]
    if related:
        remark = "" if learner.related_weight_ else " (they did not help)"
        lines.append(f"related tasks: weight {learner.related_weight_}{remark}")
    for name, sample in samples.items():
        m = learner.measure(sample)
        data[name] = asdict(m)
        lines.append(
            f"{name}: perplexity {m.perplexity:.4f}, WER {m.wer:.2%}; "
            f"of {m.predictions:,} predictions, "
            f"{m.negative_predictions:,} negative and {m.unknown_symbols:,} on unknown symbols"
        )
    show(data, "\n".join(lines))
