"""Write the proof of a minimization. `exactwfa/verifier.py` states it and checks it."""

from typing import Literal, overload

from exactwfa.automata.wfa import WFA, checked, reductions
from exactwfa.errors import require_choice
from exactwfa.formats import coq
from exactwfa.formats.native import listed_matrix, to_document, version
from exactwfa.kernels.reduction.minimize import Reduction
from exactwfa.kernels.reduction.word_basis import steps_to_states
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.linalg.closure.subspace import ROOT, step_vectors
from exactwfa.linalg.solving.coordinates import coordinates


@overload
def certificate(f: WFA, format: Literal["json"] = "json") -> dict[str, object]: ...
@overload
def certificate(f: WFA, format: Literal["coq"]) -> str: ...
def certificate(f: WFA, format: Literal["json", "coq"] = "json") -> dict[str, object] | str:
    """A proof that `f.minimize()` computes the same function as f, and is minimal.

    Parameters
    ----------
    f : WFA
    format : "json" or "coq"

    Returns
    -------
    dict or str
        For "json", a dict that is ready for `json.dump`, and that the file verifier.py checks.
        For "coq", the text of a file such as proof.v, which `coqc` checks with MathComp alone.

    Raises
    ------
    InputError
        If a weight is symbolic or algebraic. Rational weights serve, and for "json" so do integers
        modulo a prime.
    LimitError
        If the proof is too large for Coq.

    Examples
    --------
    >>> from exactwfa.verifier import verify
    >>> verify(certificate(WFA.from_expression("a* + a*")))[1]
    'No automaton with fewer than 1 states computes it.'
    >>> certificate(WFA.from_expression("a* + a*"), format="coq").splitlines()[-1]
    'Print Assumptions minimization.'
    """
    require_choice(format, ("json", "coq"), "format of a certificate")
    if format == "json":
        return certificate_of(checked(f), None)
    coq.require_writable(checked(f).representation)
    return coq.write(certificate_of(f, None))


def certificate_of(f: WFA, output: WFA | None) -> dict[str, object]:
    """A proof that ends at this minimal automaton for f, which is `f.minimize()` by default."""
    if f.modulus is None:
        require_rational(f.representation, "a certificate")
    chain = list(reductions(f))
    minimal = f.minimize().representation
    if output is not None and output.representation != minimal:
        chain.append(_change_of_basis(minimal, output.representation))
        minimal = output.representation
    steps = [
        {
            "direction": "forward" if reduction.is_forward else "backward",
            "map": listed_matrix(reduction.basis),
            "result": to_document(reduction.result),
        }
        for reduction in chain
    ]
    return {
        "format": "exactwfa-certificate",
        "version": version(f.representation),
        "input": to_document(f.representation),
        "steps": steps,
        "prefixes": _independent_words(minimal),
        "suffixes": _independent_words(minimal.transposed()),
    }


def _change_of_basis(old: Representation, new: Representation) -> Reduction:
    """Between two minimal automata, the map takes the vector of each word to the other's."""
    words = steps_to_states(old, least=False)
    before, after = (step_vectors(f.initial, f.matrices, words) for f in (old, new))
    [transposed_map] = coordinates(after.T, [before.T])
    return Reduction(True, transposed_map.T, new)


def _independent_words(f: Representation) -> list[list[object]]:
    symbols = list(map(str, f.alphabet))
    steps = steps_to_states(f, least=False)
    return [[None, a] if parent == ROOT else [parent, symbols[a]] for parent, a in steps]
