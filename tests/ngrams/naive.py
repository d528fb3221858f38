"""Back-off models as dictionaries from an n-gram to its two logarithms, which are strings."""

import random
from fractions import Fraction

TINY = """\\data\\
ngram 1=4
ngram 2=3

\\1-grams:
-99\t<s>\t-0.5
-0.7\t</s>
-0.4\ta\t-0.25
-0.6\tb

\\2-grams:
-0.1\t<s> a
-0.2\ta b
-0.3\tb </s>

\\end\\
"""


def random_model(seed):
    """Of order 1 to 5, with prefixes and suffixes missing, and perhaps a word for the unknown."""
    draw = random.Random(seed)
    order = 1 + seed % 5
    words = ["<s>", "</s>", "a", "é\xa0b", "\\1-grams:", *[[], ["<unk>"], ["<UNK>"]][seed % 3]]
    ngrams = [(word,) for word in words]
    for length in range(2, order + 1):
        ngrams += [tuple(draw.choices(words, k=length)) for _ in range(25)]
    draw.shuffle(ngrams)
    model = {}
    for ngram in ngrams:
        has_backoff = len(ngram) < order and draw.random() < 0.7
        backoff = f"{draw.uniform(-2, 0):.4f}" if has_backoff else ""
        model[ngram] = (f"{draw.uniform(-12, 0):.{draw.randrange(12)}f}", backoff)
    return model


def random_sentences(model, extra=()):
    words = sorted({ngram[0] for ngram in model} - {"<s>", "</s>"}) + list(extra)
    draw = random.Random(0)
    listed = [list(ngram) for ngram in model if set(ngram) <= set(words)]
    return listed + [draw.choices(words, k=draw.randrange(8)) for _ in range(40)]


def as_arpa(model):
    orders = range(1, max(map(len, model)) + 1)
    lines = ["\\data\\", *(f"ngram {n}={sum(len(x) == n for x in model)}" for n in orders)]
    for order in orders:
        lines.append(f"\\{order}-grams:")
        for ngram, (log, backoff) in model.items():
            if len(ngram) == order:
                lines.append(f"{log}\t{' '.join(ngram)}\t{backoff}")
    return "\n".join([*lines, "\\end\\"])


def token_scores(model, sentence):
    """The logarithm of each token, and whether it is unknown."""
    unknown = "<UNK>" if ("<UNK>",) in model else "<unk>"
    model = {(unknown,): ("-100", "")} | model

    def log(ngram):
        if ngram in model:
            return Fraction(model[ngram][0])
        return Fraction(model.get(ngram[:-1], ("", ""))[1] or 0) + log(ngram[1:])

    words = ("<s>", *(word if (word,) in model else unknown for word in sentence), "</s>")
    return [(log(words[: i + 1]), words[i] == unknown) for i in range(1, len(words))]


def log10_probability(model, sentence):
    return sum(log for log, _ in token_scores(model, sentence))
