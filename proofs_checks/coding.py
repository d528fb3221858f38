"""The slides on coding words that the model lacks."""

from fractions import Fraction

from exactwfa.compression import escape_cost
from proofs_checks import steps
from proofs_checks.ledger import Parts, aside, claim, corrected, printed, variant
from proofs_checks.methods import exactly, for_all, for_each, on_paper
from proofs_checks.naive_reals import Real, Weights
from proofs_checks.tools import Tools, normalized

SHARES = sorted(
    {Fraction(a, b) for b in range(2, 40) for a in range(1, b)}, key=lambda x: (x.denominator, x)
)
SMALL_SHARE = Fraction(1, 100)  # well within the slide's P < 0.05


def flag(tools: Tools, share: Fraction) -> Real:
    return tools.entropy({"escape": share, "plain": 1 - share})


@claim(
    "S8",
    "Slides, The Unseen Data",
    "Flagging the unseen words, of total probability P, costs at most P bits",
)
def cost_of_the_flag(cases: int) -> Parts:
    """Saying which of two codebooks is used costs H(P, 1 − P) ≤ P bits.

    H − P is concave and 0 at P = 0, so it changes sign once: the claim is false for every P above 0 and up to
    0.772. The slide needs it for small P, where H / P grows without bound, so no other unit would help. It is no slip of the
    transcription either, since the formula of S9 charges the same P for the flag. The slide's conclusion, that
    the cost vanishes with P, stands.

    Proof of the correction: ln z ≤ z − 1 at z = 1 / (1 − P) gives −(1 − P) ln(1 − P) ≤ P.
    """
    yield printed(
        "H(P, 1 − P) ≤ P",
        exactly(
            lambda t: {"P": SMALL_SHARE, "H in bits": flag(t, SMALL_SHARE)},
            lambda x: x["H in bits"] <= float(x["P"]),
        ),
    )
    ends = Fraction(772, 1000), Fraction(773, 1000)
    yield aside(
        "it starts to hold between 0.772 and 0.773",
        exactly(
            lambda t: [flag(t, x) - t.real(x) for x in ends], lambda gaps: gaps[0] > 0 > gaps[1]
        ),
    )

    def holds(tools: Tools, share: Fraction, constant: Fraction | int = 1) -> object:
        return flag(tools, share) * tools.ln(2) <= tools.real(share) * (
            tools.real(constant) - tools.ln(share)
        )

    yield corrected("H(P, 1 − P) ≤ P log₂(e / P)", on_paper(steps.flag(), for_each(SHARES, holds)))
    yield variant(
        "so it is with e^0.9 in place of e",
        for_each(SHARES, lambda t, share: holds(t, share, Fraction(9, 10))),
    )


@claim(
    "S9",
    "Slides, The Unseen Data",
    "A formula built on that bounds the cost of coding seen and unseen words",
)
def escape_code(cases: int) -> Parts:
    """If q gives 0 to n words of mass P, an item of p costs at most
    (1 − P)(KL(p, q) + H_q) + P (1 + log₂ n) bits.

    This is the error of S8, carried into the formula. In the counterexample the formula is below the entropy of p, which no code beats.
    The KL can be read in three ways: on the words of q as the slides define it (negative here), after renormalizing p (zero),
    or from q to p. We take the last, which is the largest. The correction also has the entropy of the data in place of H_q.

    Let p′ be p on the other words, renormalized. Send the flag, at H(P, 1 − P). Then a word of q costs
    −log₂ q, which averages H(p′) + KL(p′, q), and any other word costs log₂ n.
    """

    def costs(tools: Tools) -> dict[str, Real]:
        rest = 1 - SMALL_SHARE
        q = dict.fromkeys("ab", Fraction(1, 2))
        p = dict.fromkeys("ab", rest / 2) | dict.fromkeys("cd", SMALL_SHARE / 2)
        escapes = tools.real(SMALL_SHARE * 2)  # 1 + log₂ n is 2 for two unseen words
        return {
            "p": list(p.values()),
            "q": [q.get(word, 0) for word in p],
            "formula": tools.real(rest) * (tools.kl(q, p) + tools.entropy(q)) + escapes,
            "entropy of p": tools.entropy(p),
        }

    yield printed(
        "some code costs no more than the formula",
        exactly(costs, lambda x: x["formula"] >= x["entropy of p"]),
    )

    def holds(
        tools: Tools,
        seen: Weights,
        unseen: Weights,
        share: Fraction,
        q: Weights,
        *,
        of_model: bool = False,
    ) -> object:
        q = normalized({word: q.get(word, 0) + Fraction(1, 9) for word in seen})
        p = {word: (1 - share) * x for word, x in seen.items()} | {
            i: share * x for i, x in enumerate(unseen.values())
        }
        words = tools.entropy(q if of_model else seen) + tools.kl(seen, q)
        cost = (
            flag(tools, share)
            + tools.real(1 - share) * words
            + tools.real(share) * tools.ln(len(unseen)) / tools.ln(2)
        )
        return (
            cost + tools.real(Fraction(1, 10**30)) >= tools.entropy(p)
            and abs(float(cost) - float(escape_cost(p, q))) < 1e-12
        )

    inputs = ["distributions", "distributions", SHARES, "distributions"]
    yield corrected(
        "the cost is H(P, 1 − P) + (1 − P)(H(p′) + KL(p′, q)) + P log₂ n",
        on_paper(steps.escape_code(), for_all(inputs, holds, cases)),
    )
    yield variant(
        "so it is with H_q for H(p′)",
        for_all(inputs, lambda t, *case: holds(t, *case, of_model=True), cases),
    )
