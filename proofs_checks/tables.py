"""The slides' figures on the Hungarian counts."""

import csv
import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias, TypeVar

import numpy as np

import exactwfa as ew
from exactwfa.compression import Description, Model, describe, internal_noise, kl
from proofs_checks.ledger import (
    Parts,
    aside,
    claim,
    conditioned,
    corrected,
    data_file,
    ours,
    printed,
    variant,
)
from proofs_checks.methods import exactly, rarely, table
from proofs_checks.naive_reals import Real, Weights
from proofs_checks.tools import Tools, normalized

Row: TypeAlias = dict[str, str]
Key = TypeVar("Key")

HUB = Model("hub")
MODELS = {"list": Model("list"), "hub": HUB, "hogy": HUB.with_arc(["hogy"])}


def proquants() -> Weights:
    return ew.load_counts(data_file("lemma_count.tab"), separator="#")


def stems() -> Weights:
    """The letter E of the file is the slides' T."""
    return ew.load_counts(data_file("sze_toks.count"))


def published(name: str) -> list[Row]:
    return list(
        csv.DictReader(data_file(f"published_{name}.tsv").read_text().splitlines(), delimiter="\t")
    )


def hub_rows() -> dict[tuple[str, int], Row]:
    names = [name for name in MODELS for _ in range(3)]
    return {
        (name, int(row["b"])): row for name, row in zip(names, published("hub_models"), strict=True)
    }


def column(rows: Mapping[Key, Row], name: str) -> dict[Key, str]:
    return {key: row[name] for key, row in rows.items()}


def list_figures(tools: Tools, bits: int, rule: str = "kornai2013") -> tuple[Real, Real]:
    """The KL in nats and the model's entropy in bits."""
    p = normalized(proquants())
    q = normalized({word: tools.log_bin(x, bits, 20, rule) for word, x in p.items()})
    return tools.kl(p, q) * tools.ln(2), tools.entropy(q)


def described(name: str, bits: int) -> Description:
    return describe(proquants(), MODELS[name], bits, conventions="kornai2013")


@claim(
    "S10",
    "Slides, List Models with Character-Based String Encoding",
    "The table for storing Hungarian words as a list comes out under the authors' 2013 rounding rule. Its string cost is not checked",
)
def list_table(cases: int) -> Parts:
    """The 13 rows of the table of list models.

    The figures come out with the KL in nats and H_q in bits, under the rounding rule of the authors'
    2013 program. The prose of the slides describes midpoints, which give other figures. The string
    cost 4306 rests on a character entropy that is not printed, and is not checked.
    """
    rows = {int(row["b"]): row for row in published("list_models")}
    yield printed("the KL", table(column(rows, "KL"), lambda t, b: list_figures(t, b)[0]))
    yield printed("H_q", table(column(rows, "H_q"), lambda t, b: list_figures(t, b)[1]))
    yield printed(
        "c_a, rounded down",
        table(column(rows, "c_a"), lambda t, b: math.floor(float(described("list", b).arcs))),
    )
    yield printed(
        "M = c_s + c_a",
        table(column(rows, "M"), lambda t, b: int(rows[b]["c_s"]) + int(rows[b]["c_a"])),
    )
    yield aside(
        "the KL by the midpoint rule",
        table(column(rows, "KL"), lambda t, b: list_figures(t, b, "midpoint")[0], row="b ="),
    )
    yield variant(
        "the KL in bits", table(column(rows, "KL"), lambda t, b: list_figures(t, b)[0] / t.ln(2))
    )


@claim(
    "S11",
    "Ours, about the slides Summary So Far, List Models, and Hub/Hogy Models",
    "Our own statement: the slides' cost formulas give the three list rows of the hub table. Condition: E also counts the entropy, and an arc from the start names one state",
)
def cost_formulas(cases: int) -> Parts:
    """The three list rows of the table of hub models follow from two formulas of the slides: the residual is E = k · KL for k values,
    and an arc costs 2 log₂ s + b bits with s states.

    The formulas are definitions, and so neither true nor false. The slides do not say that the table uses them unchanged.
    That is our statement, so its failure refutes nothing in the slides.

    Condition: two conventions that the slides do not print. The table's E is the whole cost of the data, k (KL + H_q), where the text
    speaks of the extra cost alone; the KL is in nats and H_q in bits. And an arc from the start state does not name its source, so
    it costs log₂ s + b. Every charged arc of a list is of that kind.
    """
    rows = {b: row for (name, b), row in hub_rows().items() if name == "list"}
    residuals = {
        b: str(int(row["M_plus_E"]) - int(row["c_s"]) - int(row["c_a"])) for b, row in rows.items()
    }

    def arcs(ends: int) -> Callable[[Tools, int], Real]:
        return lambda tools, b: 121 * (ends * tools.ln(122) / tools.ln(2) + b)

    yield ours(
        "the table has E = k · KL",
        table(residuals, lambda t, b: 121 * list_figures(t, b)[0], within=1, row="E at b ="),
    )
    yield ours(
        "it charges 2 log₂ s + b for every arc",
        table(column(rows, "c_a"), arcs(2), within=1, row="c_a at b ="),
    )
    yield conditioned(
        "it has E = k (KL + H_q), to one bit",
        table(residuals, lambda t, b: 121 * sum(list_figures(t, b)), within=1),
    )
    yield conditioned(
        "it charges log₂ s + b for a list arc, to one bit in all",
        table(column(rows, "c_a"), arcs(1), within=1),
    )


@claim(
    "S12",
    "Slides, Hub/Hogy Models",
    "In the table for automata that join prefixes to suffixes, the string and arc costs come out. Its KL and totals are not reproduced",
)
def hub_table(cases: int) -> Parts:
    """The costs c_s and c_a in the table of hub models, under the conventions of the authors' 2013 program, and that the extra arc for hogy pays for itself.

    The printed KL values of the hubs came from simulated annealing, and cannot be rerun. Maximum
    likelihood, with weights of 30 bits, does better than each of them. So we check the saving on our own fit, and not on the printed totals.
    The list at b = 12 has M = 2999 for 705 + 2290, which may be a misprint or a slip of the transcription.
    """
    rows = hub_rows()
    fits = {key: described(*key) for key in rows}
    yield printed("c_s", table(column(rows, "c_s"), lambda t, key: fits[key].strings))
    yield printed(
        "c_a, to one bit",
        table(column(rows, "c_a"), lambda t, key: fits[key].arcs, within=1),
    )
    savings = [fits["hub", b].total - fits["hogy", b].total for b in (3, 10, 12)]
    yield printed(
        "in our fit, the arc saves bits at b = 3, 10 and 12",
        exactly(lambda t: savings, lambda found: all(x > 0 for x in found)),
    )
    yield aside(
        "M = c_s + c_a in every row",
        table(
            column(rows, "M"),
            lambda t, key: int(rows[key]["c_s"]) + int(rows[key]["c_a"]),
            within=1,
        ),
    )
    gaps = [
        Fraction(row["KLe5"]) / 10**5 - described(name, 30).kl * ew.Enclosure.of(2).log()
        for (name, _), row in rows.items()
        if name != "list"
    ]
    yield aside(
        "each printed KL of a hub is above the optimum",
        exactly(lambda t: gaps, lambda found: all(x > 0 for x in found)),
    )


def mass_with(letters: str) -> Real:
    return sum(x for word, x in normalized(stems()).items() if set(word) & set(letters))


def letter_share(letter: str) -> Fraction:
    counts = stems()
    return Fraction(
        sum(word.count(letter) * x for word, x in counts.items()),
        sum(len(word) * x for word, x in counts.items()),
    )


@claim(
    "S13",
    "Slides, The Unigram Data, and Discarding Data",
    "The token-weighted half of the table of letter frequencies, and the costs of dropping letters, come out. The other half is not checked",
)
def unigram_table(cases: int) -> Parts:
    """The 18 token-weighted figures of the unigram table, and the costs of discarding letters.

    Discarding words of mass P costs −log₂(1 − P), the KL from what remains to the whole. The
    type-weighted counts are not public, so the other 18 figures cannot be checked.
    """

    def cost(tools: Tools, letters: str) -> Real:
        return -tools.ln(1 - mass_with(letters)) / tools.ln(2)

    rows = dict(zip("SUMEPI", published("unigram"), strict=True))
    yield printed("f_O", table(column(rows, "f_O"), lambda t, letter: letter_share(letter)))
    yield printed("P_O", table(column(rows, "P_O"), lambda t, letter: mass_with(letter)))
    yield printed("KL_O", table(column(rows, "KL_O"), cost))
    yield printed(
        "discarding several letters",
        table({"ME": ".036", "MI": ".015", "EI": ".021", "PI": ".036", "MEI": ".036"}, cost),
    )
    yield aside(
        "I is 0.06% of the tokens, as the text says",
        table({"I": "0.06"}, lambda t, letter: 100 * letter_share(letter), row="the letter"),
    )
    yield corrected(
        "it is 0.013%, rounded down: the text seems to swap the two shares",
        table({"I": "0.013"}, lambda t, letter: 100 * letter_share(letter), within=1),
    )
    yield variant(
        "KL_O is in nats", table(column(rows, "KL_O"), lambda t, letter: cost(t, letter) * t.ln(2))
    )


def _noise_misses(counts: Weights, figure: float, cases: int) -> Iterator[bool]:
    """For each seeded split, whether its KL without the singular terms is off by more than a factor of 2."""
    whole, rng = np.array(list(counts.values())), np.random.default_rng(0)
    for _ in range(3 * cases):
        first = rng.binomial(whole, 0.5)
        p, q = (dict(enumerate(half.tolist())) for half in (first, whole - first))
        bits = float(kl(p, normalized(q), singular="ignore"))
        yield not any(figure / 2 <= x <= 2 * figure for x in (bits, bits * math.log(2)))


@claim(
    "S14",
    "Slides, Internal Noise",
    "Two random halves of the Hungarian word counts differ by a KL of about 7e-5",
)
def noise_of_proquants(cases: int) -> Parts:
    """The KL between two random halves of the proquants is about 7e-5.

    The slides' figure comes from one random split, so no exact counterexample can exist. We toss each token into
    a half, and accept anything within a factor of 2, in bits or in nats, without the singular terms.
    For k words and N tokens, the chi-square law predicts 2 (k − 1) / N nats, or 1.7e-5 bits.
    """
    counts = proquants()
    yield printed(
        "at least one split in twenty gives about 7e-5",
        rarely(_noise_misses(counts, 7e-5, cases), 0.95),
    )
    finite = math.prod(1 - Fraction(1, 2**count) for count in counts.values() if count < 200)
    yield aside(
        "the full KL is finite in less than 8% of the splits",
        exactly(lambda t: t.real(finite), lambda x: x < 0.08),
    )
    yield corrected(
        "the median on the common words is 1.6e-5 bits, to one unit of the last digit",
        table({"median": "1.6e-5"}, lambda t, _: internal_noise(counts, splits=2001).kl, within=1),
    )


@claim(
    "S15", "Slides, Singularities", "For the counts of Hungarian stems, that figure is 0.0474 bits"
)
def noise_of_stems(cases: int) -> Parts:
    """The inherent noise of the token-weighted stem language is 0.0474 bits.

    Splitting its 798 million tokens gives far less. The authors may have split the stems instead,
    but the public file has only the totals of their patterns.
    """
    yield printed(
        "at least one split of the tokens in twenty gives about that",
        rarely(_noise_misses(stems(), 0.0474, cases), 0.95),
    )
    yield aside(
        "the median on the common words is 1e-6 bits, to one digit",
        table({"median": "1e-6"}, lambda t, _: internal_noise(stems(), splits=201).kl),
    )


@claim(
    "S16",
    "Slides, Uniform Quantization, and Hogy",
    "24% of the slides' 160 prefix and suffix pairs never occur, and one word is 37.7% of the data, which the slides give as 40%",
)
def shares(cases: int) -> Parts:
    """Zeros are 24% of the table of 160 proquants, and hogy provides 40% of the data.

    The public counts have 10 prefixes and 17 suffixes. They fill 160 cells if kor and mikor, which never
    share a prefix, are taken as one. In these counts hogy has 37.7% of the tokens. That agrees with the slide only if
    40% is rounded to the nearest ten, which is our reading.
    """
    p = normalized(proquants())
    yield printed(
        "the zeros", table({"percent": "24"}, lambda t, _: 100 - Fraction(100 * len(p), 160))
    )
    yield printed(
        "hogy, to the nearest ten percent", table({"percent": "4e1"}, lambda t, _: 100 * p["hogy",])
    )
    yield corrected(
        "hogy provides 37.7%", table({"percent": "37.7"}, lambda t, _: 100 * p["hogy",])
    )
    cells = len({word[:-1] for word in p}) * len({word[-1] for word in p})
    yield aside(
        "the counts fill a table of 160 cells",
        exactly(lambda t: {"cells": cells}, lambda x: x["cells"] == 160),
    )
