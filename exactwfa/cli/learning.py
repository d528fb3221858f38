"""The command that learns a model from words."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import exactwfa as ew
from exactwfa.cli.arguments import (
    PATH,
    json_option,
    seed_option,
)
from exactwfa.cli.output import show, write
from exactwfa.formats.files import format_of_name, serialized
from exactwfa.formats.word_files import WORD_FORMATS


@click.command()
@click.argument("train", type=PATH)
@click.argument("more", metavar="", type=PATH, nargs=-1)
@click.option(
    "--related", type=PATH, multiple=True, help="Samples of related tasks: one or more files."
)
@click.option("--test", type=PATH, help="Words to measure the model on.")
@click.option(
    "-o", "--output", type=PATH, help="Where to save the model; by default NAME.wfa.json here."
)
@click.option("--rank", type=click.IntRange(1), help="By default, chosen on held-out words.")
@click.option("--statistic", default="substring", help="substring, prefix, suffix or string.")
@click.option("--basis-size", type=click.IntRange(1), default=300, help="Contexts on each side.")
@click.option("--format", help=f"Of the files: {', '.join(WORD_FORMATS)}.")
@click.option("--column", default="upos", help="Of a CoNLL-U file.")
@seed_option
@json_option
def learn(
    train: Path,
    more: tuple[Path, ...],
    related: tuple[Path, ...],
    test: Path | None,
    output: Path | None,
    rank: int | None,
    statistic: str,
    basis_size: int,
    format: str | None,
    column: str,
    seed: int,
    as_json: bool,
) -> None:
    """Learn a model by the spectral method, save it, and print its measures (floating point).

    TRAIN: a word list, a PAutomaC sample or a CoNLL-U file.
    """
    from exactwfa.learning import MultitaskSpectralLearner

    if more and not related:
        raise ew.InputError("give one training file; others go after --related")
    if output is None:
        output = Path(f"{train.stem}.wfa.json")
        if output.exists():
            raise ew.InputError(f"{output} exists: name the file to write with -o")
    paths = [train, *related, *more]
    if output.resolve() in [path.resolve() for path in (*paths, test or train)]:
        raise ew.InputError(f"{output}: the model would replace a sample")
    words, *others = (_sample(path, format, column) for path in paths)
    samples = {"train": words} | ({"test": _sample(test, format, column)} if test else {})
    learner = MultitaskSpectralLearner(rank, statistic=statistic, basis_size=basis_size, seed=seed)
    learner.fit(words, related=others)
    write([(output, serialized(learner.model_, format_of_name(output)))])
    data: dict[str, Any] = {
        "output": str(output),
        "states": learner.task_rank_,
        "related_weight": learner.related_weight_,
    }
    lines = [f"{learner.task_rank_} states, saved to {output}"]
    if others:
        lines.append(
            f"related tasks: weight {learner.related_weight_}"
            + " (they did not help)" * (not learner.related_weight_)
        )
    for name, sample in samples.items():
        data[name] = asdict(m := learner.measure(sample))
        lines.append(
            f"{name}: perplexity {m.perplexity:.4f}, WER {m.wer:.2%}; "
            f"of {m.predictions:,} predictions, "
            f"{m.negative_predictions:,} negative and {m.unknown_symbols:,} on unknown symbols"
        )
    show(as_json, data, "\n".join(lines))


def _sample(path: Path, format: str | None, column: str) -> list[Any]:
    if not (words := ew.load_words(path, format, column=column)):
        raise ew.FormatError("there are no words", None, str(path))
    return words
