"""Our own claims, on what a certificate of minimization shows."""

import exactwfa as ew
from exactwfa import verifier
from proofs_checks import coq
from proofs_checks.ledger import Parts, aside, claim, ours, variant
from proofs_checks.methods import by_coq, for_all
from proofs_checks.tools import Tools


def _is_accepted(f: ew.WFA, g: ew.WFA) -> bool:
    """Whether the certificate of f + f passes with g + g as its input."""
    forged = ew.certificate(f + f) | {"input": ew.certificate(g + g)["input"]}
    try:
        return bool(verifier.verify(forged))
    except verifier.Rejected:
        return False


@claim(
    "V1",
    "Ours, about exactwfa/verifier.py",
    "The conditions on a JSON certificate imply the same function, and minimality. That our Python checks them is only tested",
)
def conditions(cases: int) -> Parts:
    """Let a chain of forward and backward steps lead from an automaton A to an automaton B with r states.
    Let r prefixes give independent vectors in B, and r suffixes too. Then B computes the same function
    as A, and no automaton with fewer than r states does.

    This is one theorem in Coq. Its weights lie in any commutative ring with decidable units, so it covers the rationals and the
    integers modulo any number, prime or not. The vectors count as independent if their matrix is invertible. Over a field, it is
    enough that their determinant is not zero after a ring map to a quotient. That is how the verifier tests rational vectors:
    modulo a random number, which may differ between the prefixes and the suffixes.

    Coq proves nothing about the Python code. It is only tested that verifier.py reads a file rightly and applies these
    conditions. The test here gives the certificate of one automaton another automaton as its input.
    """

    def is_right(tools: Tools, f: ew.WFA, g: ew.WFA) -> bool:
        if not _is_accepted(f, g):
            return True
        return tools.same(f, g) and tools.rank(g) == f.minimize().n_states

    test = for_all(["automata", "automata"], is_right, cases)
    yield ours("the conditions imply both statements", by_coq("verifier_sound", test))
    yield aside("verifier.py accepts no certificate with a wrong input", test)
    yield variant(
        "the input is minimal too",
        for_all(
            ["automata"],
            lambda t, f: not _is_accepted(f, f) or t.rank(f + f) == 2 * f.n_states,
            cases,
        ),
    )


@claim(
    "V2",
    "Ours, about exactwfa/formats/checker.v",
    "If the checker in a Coq certificate accepts it, the two rational automata written there compute the same function, and the second is minimal",
)
def checker(cases: int) -> Parts:
    """If the checker accepts a listing of an automaton with a chain of steps and two lists of words, then the first and the
    last automaton are well formed and have the same value on every word. No rational automaton with fewer states
    than the last has those values. This holds for any numbers of letters, inputs and outputs.

    The checker is a program in Coq, and opens each [certificate for Coq](certificates.md#a-certificate-for-coq). So unlike V1, this
    claim needs no trust in our Python. A reader trusts Coq with its virtual machine, and the definitions in Part 1
    of [`checker.v`](../exactwfa/formats/checker.v). The ledger compiles one real certificate, restates the theorem
    in full, and asks Coq for its assumptions.

    Two things are only tested: that the automata in the file are those of the user's models, which a reader can
    compare by eye, and that the checker accepts what we write.
    """

    def is_minimized(tools: Tools, f: ew.WFA) -> bool:
        minimal = f.minimize()
        return tools.same(f, minimal) and minimal.n_states == tools.rank(f)

    test = for_all(["automata"], is_minimized, cases)
    yield ours("the checker is sound", by_coq("check_sound", test, coq.proved_in_checker))
