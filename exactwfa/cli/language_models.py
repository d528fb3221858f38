"""What the commands do when their model is a back-off model. They import this module only then."""

from pathlib import Path

import exactwfa as ew
from exactwfa.arithmetic.weights import real_value, rounded_text
from exactwfa.cli.output import show, write
from exactwfa.formats import arpa
from exactwfa.formats.text_files import in_file, read_text
from exactwfa.ngrams import BackoffModel
from exactwfa.ngrams.scoring import score

UNITS = {"sequence": "bits per sentence", "token": "bits per token"}


def info(path: str) -> None:
    from exactwfa.compression import entropy
    from exactwfa.compression.backoff.summary import state_sums

    model = BackoffModel.load(path)
    sums = state_sums(model.tables)
    worst = " ".join(sums.worst_context) or "the empty context"
    facts: dict[str, object] = {
        "order": model.order,
        "words": len(model.vocabulary),
        "ngrams": model.counts,
        "least_sum": sums.least,
        "greatest_sum": sums.greatest,
        "worst_context": sums.worst_context,
    }
    lines = [
        f"order       {model.order}",
        f"words       {len(model.vocabulary):,}",
        f"n-grams     {' + '.join(f'{count:,}' for count in model.counts)}",
        f"state sums  from {sums.least:.8g} to {sums.greatest:.8g}, in floating point",
        f"worst       {sums.worst:.8g}, after: {worst}",
    ]
    try:
        bits = entropy(model, per="token")
    except ew.ExactWFAError as error:  # the facts above are what explains such a model
        facts["entropy"] = None
        lines.append(f"entropy     unknown: {error}")
    else:
        facts["entropy"] = f"{bits:.7g}"
        lines.append(f"entropy     {bits:.7g} bits per token, with each state divided by its sum")
    show(facts, "\n".join(lines))


def evaluate(path: str, given: tuple[str, ...], file: Path | None) -> None:
    """A line of the file is a sentence, also if it is empty, as for KenLM."""
    sentences = list(given)
    if file is not None:
        with in_file(file):
            sentences += read_text(file).removesuffix("\n").split("\n")
    scores = score(BackoffModel.load(path).tables, sentences)
    logs = [_decimal(x) for x in scores.log10_probabilities()]
    unknown = scores.unknown_counts
    rows = [{"log10": x, "unknown": count} for x, count in zip(logs, unknown, strict=True)]
    data = {
        "sentences": rows,
        "tokens": scores.n_tokens,
        "perplexity": scores.perplexity(),
        "perplexity_of_known": scores.perplexity(unknown=False),
    }
    summary = (
        f"These are logarithms to base 10. The perplexity of the {scores.n_tokens:,} tokens is "
        f"{data['perplexity']:.7g}, or {data['perplexity_of_known']:.7g} without the "
        f"{sum(unknown):,} unknown ones."
    )
    show(data, "\n".join([*logs, summary]))


def _decimal(log: object) -> str:
    """A sum of a file's decimals is a decimal itself."""
    return str(log) if isinstance(log, float) else rounded_text(real_value(log), 30)


def distance(left: str, right: str, measure: str, per: str) -> None:
    from exactwfa import compression

    if measure not in ("kl", "cross-entropy"):
        raise ew.InputError("between back-off models, the measure is kl or cross-entropy")
    function = compression.kl if measure == "kl" else compression.cross_entropy
    found = function(BackoffModel.load(left), BackoffModel.load(right), per=per)
    data: dict[str, object] = {measure: f"{found:.6g}", "per": per}
    text = f"{found:.6g} {UNITS[per]}"
    if not found.is_infinite:
        data |= {"lower": str(found.lower), "upper": str(found.upper)}
    if isinstance(found, compression.InfiniteDivergence) and isinstance(found.word, tuple):
        data["word"] = found.word
        text = (
            f"{found}: the second model gives 0 to the sentence: {' '.join(map(str, found.word))}"
        )
    show(data, text)


def write_arpa(model: BackoffModel, output: Path) -> None:
    write([(output, arpa.serialized(model.tables, output))])
    count = sum(model.counts)
    show({"ngrams": count, "output": str(output)}, f"{count:,} n-grams")
