"""Restate a certificate as one file for Coq. It opens with checker.v, which defines its terms."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from flint import fmpz, nmod_mat

from exactwfa import verifier
from exactwfa.errors import InputError
from exactwfa.formats.coq_cost import Step, common_denominator, require_checkable, require_small
from exactwfa.formats.native import to_document
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.verifier import Automaton, Matrix

_MODULE_FILE = re.compile(r"[A-Za-z_][A-Za-z0-9_']*\.v")
# Coq reads comments and strings inside a comment, so * and " must not stand for themselves.
_NOT_PLAIN = re.compile(r'[^ -~]|["*\\]')
_SMALL_PRIMES = (1009, 1013, 1019, 1021)  # Coq's arithmetic goes bit by bit
_RANDOM_PRIMES = 8  # for weights that all the small ones divide
_ITEMS_WIDTH = 80

_ENDING = """\
Lemma accepted : check {sizes} input steps prefixes suffixes = true.
Proof. vm_cast_no_check (erefl true). Qed. (* Qed runs the checker. *)
End Witness.

(** * Part 5. The theorem *)

(* The numbers are those of the letters, the inputs, the outputs and the states. *)
Theorem minimization :
  let A := automaton {sizes} input in
  let B : wfa {sizes} {states} := automaton {sizes} output in
  [/\\ well_formed {sizes} input, well_formed {sizes} output,
      forall w, value A w = value B w
    & forall n (C : wfa {sizes} n), (forall w, value C w = value A w) -> ({states} <= n)%N].
Proof. exact (Checker.check_sound Witness.accepted). Qed.

Print Assumptions minimization.
"""


class Basis(NamedTuple):
    words: list[Any]
    modulus: int
    inverse: Matrix


def is_named_so(path: Path) -> bool:
    return path.name.lower().endswith(".v")


def require_module_name(path: Path) -> None:
    if not _MODULE_FILE.fullmatch(path.name):
        raise InputError(
            f"{path.name!r} does not suit coqc, which names a module after the file: use ASCII "
            "letters, digits and _, with a letter first and .v at the end, as in my_proof.v"
        )


def checker_source() -> str:
    return files(__package__).joinpath("checker.v").read_text(encoding="utf-8")


def require_writable(f: Representation) -> None:
    """What can be refused before f is minimized."""
    require_rational(f, "a certificate for Coq")
    require_small(f)
    require_checkable(verifier.read_automaton(to_document(f)), [], [])


def write(certificate: dict[str, Any]) -> str:
    """The certificate is parsed JSON with rational weights. Whether it holds is left to Coq."""
    first, steps, prefixes, suffixes = read_proof(certificate)
    require_checkable(first, steps, [prefixes.inverse, suffixes.inverse])
    letters = {symbol: a for a, symbol in enumerate(first.transitions)}
    states = steps[-1].result.states if steps else first.states
    output = _listing(steps[-1].result, letters) if steps else "input"
    parts = [
        checker_source(),
        "(** * Part 3. The two automata *)\n",
        f"Definition input : listing := {_listing(first, letters)}.\n",
        f"Definition output : listing := {output}.\n",
        "(** * Part 4. The witnesses *)\n\nModule Witness.\nImport Checker.\n",
        f"Definition steps : seq step := {_steps(steps, letters)}.\n",
        f"Definition prefixes := {_basis(prefixes, letters)}.\n",
        f"Definition suffixes := {_basis(suffixes, letters)}.\n",
        _ENDING.format(sizes=f"{len(letters)} {first.inputs} {first.outputs}", states=states),
    ]
    return "\n".join(parts)


def read_proof(certificate: dict[str, Any]) -> tuple[Automaton, list[Step], Basis, Basis]:
    """The input, the steps, the prefixes and the suffixes."""
    first = verifier.read_automaton(certificate["input"])
    steps = list(_read_steps(first, certificate["steps"]))
    last = steps[-1].result if steps else first
    prefixes = _with_inverse(last, certificate["prefixes"])
    suffixes = _with_inverse(verifier.transposed(last), certificate["suffixes"])
    return first, steps, prefixes, suffixes


def _read_steps(previous: Automaton, listed_steps: list[dict[str, Any]]) -> Iterator[Step]:
    for listed in listed_steps:
        result = verifier.read_automaton(listed["result"])
        matrix = verifier.read_matrix(listed["map"], result.states, previous.states)
        yield Step(listed["direction"] == "forward", matrix, result)
        previous = result


def _steps(steps: list[Step], letters: dict[str, int]) -> str:
    texts = []
    for step in steps:
        result = "output" if step is steps[-1] else _listing(step.result, letters)
        texts.append(f"Step {str(step.is_forward).lower()} {_rows(step.map, 4)} {result}")
    return _list(texts, 2)


def _listing(f: Automaton, letters: dict[str, int]) -> str:
    matrices = (
        f'(* letter {a} is "{_escaped(symbol)}" *) {_rows(f.transitions[symbol], 6)}'
        for symbol, a in letters.items()
    )
    return (
        f"{{|\n  states := {f.states};\n  initial_rows := {_rows(f.initial, 4)};\n"
        f"  arc_rows := {_list(matrices, 4)};\n  final_rows := {_rows(f.final, 4)} |}}"
    )


def _escaped(symbol: str) -> str:
    return _NOT_PLAIN.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", symbol)


def _rows(matrix: Matrix, indent: int) -> str:
    return _list((_row(i, row, indent) for i, row in sorted(matrix.items())), indent)


def _row(i: int, row: dict[int, Fraction], indent: int) -> str:
    cells = (f"{j} ~> {_weight(x)}" for j, x in sorted(row.items()))
    return f"Row {i} [:: {_wrapped(cells, indent + 2)}]"


def _weight(x: Fraction) -> str:
    above, below = fmpz(x.numerator), fmpz(x.denominator)  # str(int) has a limit on digits
    return f"{above}" if below == 1 else f"{above}/{below}"


def _wrapped(items: Iterable[str], indent: int) -> str:
    """Lines break only between items."""
    text = "; ".join(item.replace(" ", "\N{NO-BREAK SPACE}") for item in items)
    lines = textwrap.wrap(text, _ITEMS_WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"\n{' ' * indent}".join(lines).replace("\N{NO-BREAK SPACE}", " ")


def _list(items: Iterable[str], indent: int) -> str:
    return "[::" + ";".join(f"\n{' ' * indent}{item}" for item in items) + "]"


def _basis(basis: Basis, letters: dict[str, int]) -> str:
    texts = (f"Start {x}" if j is None else f"Next {j} {letters[x]}" for j, x in basis.words)
    words = _wrapped(texts, 4)
    return f"Basis\n  [:: {words}]\n  {basis.modulus} {_rows(basis.inverse, 4)}"


def _with_inverse(f: Automaton, words: list[Any]) -> Basis:
    """Finds the row operations that reduce the vectors of the words, modulo a prime.

    These are the inverse if the vectors are independent.
    """
    transitions = {symbol: _cleared(matrix) for symbol, matrix in f.transitions.items()}
    whole = f._replace(initial=_cleared(f.initial), transitions=transitions)
    n, count = f.states, len(words)
    for p in _primes():
        beside_identity = nmod_mat(count, n + count, p)
        for i, vector in enumerate(verifier.vectors_of(whole, words, p)):
            for j, x in [*vector.items(), (n + i, 1)]:
                beside_identity[i, j] = x
        rows = [list(map(int, row)) for row in beside_identity.rref()[0].tolist()]
        if all(any(row[:n]) for row in rows):
            break
    inverse = {i: {j: x for j, x in enumerate(row[n:]) if x} for i, row in enumerate(rows)}
    return Basis(words, p, inverse)


def _primes() -> Iterator[int]:
    yield from _SMALL_PRIMES
    drawn = (verifier.random_modulus() for _ in range(_RANDOM_PRIMES))
    yield from (p for p in drawn if fmpz(p).is_prime())


def _cleared(matrix: Matrix) -> Matrix:
    """Times its least common denominator, as `clear` in checker.v."""
    scale = common_denominator(matrix)
    return {i: {j: x * scale for j, x in row.items()} for i, row in matrix.items()}
