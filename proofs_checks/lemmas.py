"""Plausible lemmas, false and true. `python -m proofs_checks.lemmas` scores the searches on them.

Automata are assumed to be nonzero, since the zero function refutes too much.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

import exactwfa as ew
from exactwfa.compression import entropy, kl
from exactwfa.testing import Findings, refute, strategies

Distribution = Mapping[tuple[str | int, ...], Fraction]
rank = ew.WFA.rank


class Lemma(NamedTuple):
    statement: str
    claim: Callable[..., object]
    domain: Literal["automata", "distributions"] = "automata"


def distance(p: Distribution, q: Distribution) -> Fraction:
    """The total variation distance: half the l1 distance, or that from the midpoint."""
    return sum((abs(x - q.get(w, Fraction(0))) for w, x in mixture(p, q).items()), Fraction(0))


def mixture(p: Distribution, q: Distribution) -> Distribution:
    return {w: Fraction(p.get(w, 0) + q.get(w, 0), 2) for w in {**p, **q}}


def agree(f: ew.WFA, g: ew.WFA, length: int) -> bool:
    """Whether they agree on the words up to this length."""
    difference = ew.counterexample(f, g)
    return difference is None or len(difference.word) > length


SLACK = Fraction(1, 10**30)  # enclosures cannot show that two sides are equal

FALSE = [
    Lemma("rank fg ≥ max(rank f, rank g)", lambda f, g: rank(f.concat(g)) >= max(rank(f), rank(g))),
    Lemma("rank fg ≥ min(rank f, rank g)", lambda f, g: rank(f.concat(g)) >= min(rank(f), rank(g))),
    Lemma("rank fg = rank gf", lambda f, g: rank(f.concat(g)) == rank(g.concat(f))),
    Lemma("rank(f ⧢ g) ≥ rank f + rank g − 1", lambda f, g: rank(f.shuffle(g)) >= rank(f) + rank(g) - 1),
    Lemma("rank(f ⧢ g) = rank f · rank g", lambda f, g: rank(f.shuffle(g)) == rank(f) * rank(g)),
    Lemma("rank(f + g) ≥ min(rank f, rank g) unless f + g = 0", lambda f, g: not 0 < rank(f + g) < min(rank(f), rank(g))),
    Lemma("rank(f + g) = rank(f − g) unless one is 0", lambda f, g: rank(f + g) == rank(f - g) or f in (g, -g)),
    Lemma("rank [f, g] = max(rank(f + g), rank(f − g))", lambda f, g: ew.joint_rank([f, g]) == max(rank(f + g), rank(f - g))),
    Lemma("f ⊙ g is not zero", lambda f, g: rank(f.hadamard(g)) > 0),
    Lemma("rank(f ⊙ f) ≥ rank f", lambda f: rank(f.hadamard(f)) >= rank(f)),
    Lemma("f ⊙ f = g ⊙ g implies f = ±g", lambda f, g: f.hadamard(f) != g.hadamard(g) or f in (g, -g)),
    Lemma("rank f* ≥ rank f", lambda f: rank(f.star()) >= rank(f)),
    Lemma("rank [f, g] = rank [reversed f, reversed g]", lambda f, g: ew.joint_rank([f, g]) == ew.joint_rank([f.reverse(), g.reverse()])),
    Lemma("f = g if they agree up to the length max(rank f, rank g)", lambda f, g: f == g or not agree(f, g, max(rank(f), rank(g)))),
    Lemma("a left quotient by a letter lowers the rank by at most 1", lambda f: rank(f.left_quotient(f.alphabet[:1])) >= rank(f) - 1),
    Lemma("rank [f, g] = rank f implies rank g = rank f", lambda f, g: ew.joint_rank([f, g]) != rank(f) or rank(g) == rank(f)),
    Lemma("KL is symmetric where it is finite", lambda p, q: p.keys() != q.keys() or kl(p, q) <= kl(q, p) + SLACK, "distributions"),
    Lemma("KL obeys the triangle inequality", lambda p, q, r: kl(p, q).is_infinite or kl(p, q) <= kl(p, r) + kl(r, q) + SLACK, "distributions"),
    Lemma("a mixture has at least the larger entropy", lambda p, q: entropy(mixture(p, q)) + SLACK >= entropy(p), "distributions"),
]  # fmt: skip

TRUE = [
    Lemma("rank(f + g) ≤ rank f + rank g", lambda f, g: rank(f + g) <= rank(f) + rank(g)),
    Lemma("rank(f + g) ≥ rank f − rank g", lambda f, g: rank(f + g) >= rank(f) - rank(g)),
    Lemma("0 < rank fg ≤ rank f + rank g", lambda f, g: 0 < rank(f.concat(g)) <= rank(f) + rank(g)),
    Lemma("rank(f ⊙ g) ≤ rank f · rank g", lambda f, g: rank(f.hadamard(g)) <= rank(f) * rank(g)),
    Lemma("0 < rank(f ⧢ g) ≤ rank f · rank g", lambda f, g: 0 < rank(f.shuffle(g)) <= rank(f) * rank(g)),
    Lemma("rank f* ≤ rank f + 1", lambda f: rank(f.star()) <= rank(f) + 1),
    Lemma("reversal keeps the rank", lambda f: rank(f.reverse()) == rank(f)),
    Lemma("rank(f + g) ≤ rank [f, g]", lambda f, g: rank(f + g) <= ew.joint_rank([f, g])),
    Lemma("f = g if they agree below the length rank f + rank g", lambda f, g: f == g or not agree(f, g, rank(f) + rank(g) - 1)),
    Lemma("the shuffle distributes over sums", lambda f, g, h: f.shuffle(g + h) == f.shuffle(g) + f.shuffle(h)),
    Lemma("Pinsker's inequality", lambda p, q: kl(p, q, unit="nats") + SLACK >= 2 * distance(p, q) ** 2, "distributions"),
    Lemma("entropy is concave", lambda p, q: 2 * entropy(mixture(p, q)) + SLACK >= entropy(p) + entropy(q), "distributions"),
]  # fmt: skip


def are_nonzero(*arguments: object) -> bool:
    return all(x.rank() for x in arguments if isinstance(x, ew.WFA))


def by_refute(lemma: Lemma, small_cases: int = 10_000, random_cases: int = 1_000) -> Findings:
    return refute(
        lemma.claim,
        lemma.domain,
        assuming=are_nonzero,
        small_cases=small_cases,
        random_cases=random_cases,
    )


def by_strategy(lemma: Lemma, seed: int = 0, cases: int = 5000) -> Findings:
    """With the default strategy alone, as in a user's own Hypothesis test."""
    strategy = strategies.automata() if lemma.domain == "automata" else strategies.distributions()
    return refute(lemma.claim, strategy, assuming=are_nonzero, random_cases=cases, seed=seed)


if __name__ == "__main__":
    print("| Lemma | It is | `refute` | The strategies alone |\n|---|---|---|---|")
    for truth, lemmas in (("false", FALSE), ("true", TRUE)):
        for lemma in lemmas:
            searches = by_refute(lemma), by_strategy(lemma)
            found = ("stands" if x.counterexample is None else "refuted" for x in searches)
            print(f"| {' | '.join([lemma.statement, truth, *found])} |", flush=True)
