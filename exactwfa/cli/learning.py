"""The command that learns a model from words."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import exactwfa as ew
from exactwfa.cli.arguments import Json, Seed
from exactwfa.cli.output import show, write
from exactwfa.formats.files import WORD_FORMATS, format_of_name, serialized

commands = typer.Typer()


@commands.command()
def learn(
    train: Annotated[
        Path, typer.Argument(help="A word list, a PAutomaC sample or a CoNLL-U file.")
    ],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    related: Annotated[
        list[Path] | None, typer.Option(help="Samples of related tasks: one or more files.")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="Words to measure the model on.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", help="Where to save the model; by default NAME.wfa.json here."
        ),
    ] = None,
    rank: Annotated[
        int | None, typer.Option(min=1, help="By default, chosen on held-out words.")
    ] = None,
    statistic: Annotated[
        str, typer.Option(help="substring, prefix, suffix or string.")
    ] = "substring",
    basis_size: Annotated[int, typer.Option(min=1, help="Contexts on each side.")] = 300,
    format: Annotated[
        str | None, typer.Option(help=f"Of the files: {', '.join(WORD_FORMATS)}.")
    ] = None,
    column: Annotated[str, typer.Option(help="Of a CoNLL-U file.")] = "upos",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Learn a model by the spectral method, save it, and print its measures (floating point)."""
    from exactwfa.learning import MultitaskSpectralLearner

    if more and not related:
        raise ew.InputError("give one training file; others go after --related")
    if output is None:
        output = Path(f"{train.stem}.wfa.json")
        if output.exists():
            raise ew.InputError(f"{output} exists: name the file to write with -o")
    paths = [train, *(related or []), *(more or [])]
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
