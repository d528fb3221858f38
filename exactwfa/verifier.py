"""Check an exactwfa minimization certificate. This file needs only the standard library:

    python verifier.py CERTIFICATE [--input MODEL.json] [--output MODEL.json]

It exits with 0 (proved), 1 (rejected), 2 (a file cannot be read) or 70 (the verifier crashed).

An automaton (I, {A_x}, F) computes f(x_1 ... x_k) = I A_x1 ... A_xk F. A certificate holds an
input automaton, a chain of steps that ends at the output, and two lists of words.

Same function. A forward step from (I, A, F) to (J, B, G) gives a matrix M with I = J M,
M A_x = B_x M and M F = G. Then I A_w F = J M A_w F = J B_w M F = J B_w G for each word w.
A backward step is a forward step between the transposed automata.

Minimal. If the output has r states, the words give r rows of the J B_u and r columns of the B_v G.
Both sets are independent, so their product, an r x r minor of the Hankel matrix, is nonsingular.
The Hankel matrix factors through the states of any automaton for f, which so has at least r.

Modulus. If the models have a modulus m, all of this is read modulo m. It need not be prime: every
pivot is inverted, so the minor stays nonsingular modulo each prime factor of m.
"""

import sys

CRASHED = 70  # Python's own status for a crash is 1, which here means "rejected"


def report_crash(kind: type[BaseException], error: BaseException, traceback: "Any") -> None:
    sys.__excepthook__(kind, error, traceback)
    sys.exit(CRASHED)


if __name__ == "__main__":  # before the other imports, since they can fail too
    sys.excepthook = report_crash
    if not sys.flags.safe_path:
        del sys.path[0]  # or a file beside this one, such as types.py, would replace Python's

import argparse
import json
import math
import random
import re
import signal
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

Matrix = dict[int, dict[int, Any]]  # row -> column -> entry; zeros and zero rows are left out
Residues = dict[int, int]  # a vector modulo p, without its zeros

NUMBER = re.compile(r"[+-]?(\d++/0*+\d++|(\d++\.?\d*+|\.\d++)([eE][+-]?\d{1,4})?)", re.ASCII)
MODEL_KEYS = {"initial", "transitions", "final", "states", "inputs", "outputs", "parameters"}
MODEL_KEYS |= {"format", "version", "modulus", "comment"}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError)


class Unreadable(Exception):
    """The file is not a certificate or a model at all."""


class Rejected(Exception):
    """The certificate does not prove its claim."""


class NotInvertible(ZeroDivisionError):
    """The modulus shares a factor with a denominator or a pivot."""


class Automaton(NamedTuple):
    states: int
    inputs: int
    outputs: int
    initial: Matrix
    transitions: dict[str, Matrix]
    final: Matrix
    modulus: int  # 0 for the rationals


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise Rejected(failure)


def verify(
    certificate: object, given_input: object = None, given_output: object = None
) -> list[str]:
    """Return the statements that are proved, or raise Rejected. The arguments are parsed JSON."""
    if not isinstance(certificate, dict) or certificate.get("format") != "exactwfa-certificate":
        raise Unreadable("this is not an exactwfa certificate")
    if type(certificate.get("version")) is not int or certificate["version"] not in (1, 2, 3):
        raise Unreadable("this verifier reads only certificates of version 1, 2 or 3, as a number")
    try:
        first = last = read_automaton(certificate["input"])
        require((certificate["version"] == 3) == bool(first.modulus), "the version does not fit")
        for step in certificate["steps"]:
            previous, last = last, read_automaton(step["result"])
            check_step(previous, last, step["direction"], step["map"])
        check_independent(last, certificate["prefixes"], "prefixes")
        check_independent(transposed(last), certificate["suffixes"], "suffixes")
        proved = [
            f"The input ({first.states} states) and the output ({last.states} states) "
            "compute the same function on every word.",
            f"No automaton with fewer than {last.states} states computes it.",
        ]
        if last.modulus:
            proved.append(f"All weights and values are integers modulo {Decimal(last.modulus)}.")
        for name, ours, given in ("input", first, given_input), ("output", last, given_output):
            if given is not None:
                theirs = read_given(given, name)
                differs = f"the {name} is not the given {name} file"
                remedy = "exactwfa verify and exactwfa convert reduce a file with --modulus"
                require(theirs.modulus == ours.modulus, f"{differs}: the moduli differ; {remedy}")
                require(theirs == ours, differs)
                proved.append(f"The {name} has exactly the matrices of the given {name} file.")
    except MALFORMED as error:
        raise Rejected(f"a part is missing or malformed ({error!r})") from None
    return proved


def check_step(old: Automaton, new: Automaton, direction: str, listed_map: Any) -> None:
    require(direction in ("forward", "backward"), "a step has an unknown direction")
    require(old.inputs == new.inputs, "a step changes the number of inputs")
    require(old.outputs == new.outputs, "a step changes the number of outputs")
    require(old.transitions.keys() == new.transitions.keys(), "a step changes the alphabet")
    require(old.modulus == new.modulus, "a step changes the modulus")
    if direction == "backward":
        old, new = transposed(old), transposed(new)
    p = old.modulus
    m = modulo(read_matrix(listed_map, new.states, old.states), p)
    fails = f"a {direction} map fails"
    require(product(new.initial, m, p) == old.initial, f"{fails} at the start")
    require(product(m, old.final, p) == new.final, f"{fails} at the end")
    columns = transpose(m)
    for x, a in old.transitions.items():
        m_times_a = transpose(product(transpose(a), columns, p))  # which costs only what a meets
        require(m_times_a == product(new.transitions[x], m, p), f"{fails} on {x!r}")


def check_independent(f: Automaton, words: Any, name: str) -> None:
    """[null, i] is row i of `initial`, and [j, x] is the vector number j times A_x.

    A determinant that is invertible modulo any number is not zero. So the random choice of
    a modulus can never make a false claim pass.
    """
    require(len(words) == f.states, f"there are not {f.states} {name}")
    for _ in range(8):
        p = f.modulus or random_modulus()
        with suppress(NotInvertible):
            if are_independent(vectors_of(f, words, p), p):
                return
    raise Rejected(f"the {name} do not give a nonsingular Hankel minor")


def vectors_of(f: Automaton, words: Any, p: int) -> list[Residues]:
    initial = modulo(f.initial, p)
    transitions = {x: modulo(a, p) for x, a in f.transitions.items()}
    vectors: list[Residues] = []
    for parent, x in words:
        if parent is None:
            vectors.append(initial.get(index(x, f.inputs), {}))
        else:
            vector, a = vectors[index(parent, len(vectors))], transitions[x]
            vectors.append(reduced(combination((y, a.get(i, {})) for i, y in vector.items()), p))
    return vectors


def are_independent(vectors: list[Residues], p: int) -> bool:
    """Gaussian elimination. Short vectors and rare columns go first, to keep it sparse."""
    uses = Counter(j for vector in vectors for j in vector)
    order = {j: place for place, j in enumerate(sorted(uses, key=uses.__getitem__))}
    basis: dict[int, Residues] = {}  # for each pivot, a vector whose first entry is a 1 there
    for vector in sorted(vectors, key=len):
        while vector and (pivot := min(vector, key=order.__getitem__)) in basis:
            vector = reduced(combination([(1, vector), (-vector[pivot], basis[pivot])]), p)
        if not vector:
            return False
        basis[pivot] = reduced(combination([(inverse(vector[pivot], p), vector)]), p)
    return True


def random_modulus() -> int:
    """A number that is probably prime. If it is not, the check is only less likely to pass."""
    while True:
        p = random.SystemRandom().randrange(2**29 + 1, 2**30, 2)
        if pow(3, p - 1, p) == 1:
            return p


def reduced(vector: dict[int, int], p: int) -> Residues:
    return {j: residue for j, x in vector.items() if (residue := x % p)}


def inverse(x: int, p: int) -> int:
    if math.gcd(x, p) != 1:
        raise NotInvertible
    return pow(x, -1, p)


def modulo(a: Matrix, p: int) -> Matrix:
    """With p = 0, nothing is reduced."""

    def residues(row: dict[int, Fraction]) -> Residues:
        return reduced({j: x.numerator * inverse(x.denominator, p) for j, x in row.items()}, p)

    return {i: kept for i, row in a.items() if (kept := residues(row))} if p else a


def combination(terms: Iterable[tuple[int, dict[int, int]]]) -> dict[int, int]:
    """The sum of factor * vector."""
    total: dict[int, int] = {}
    for factor, vector in terms:
        for j, y in vector.items():
            total[j] = total.get(j, 0) + factor * y
    return total


def product(a: Matrix, b: Matrix, p: int) -> Matrix:
    """The denominators of each row of a and each column of b are taken out, for speed."""
    b = {k: b[k] for row in a.values() for k in row if k in b}  # the other rows meet nothing
    (rows, row_scale), (columns, column_scale) = cleared(a), cleared(transpose(b))
    right, result = transpose(columns), {}
    for i, row in rows.items():
        sums = combination((x, right.get(k, {})) for k, x in row.items()).items()
        if entries := {j: Fraction(x, row_scale[i] * column_scale[j]) for j, x in sums if x}:
            result[i] = entries
    return modulo(result, p)


def cleared(a: Matrix) -> tuple[Matrix, dict[int, int]]:
    """Each row times its common denominator, and those denominators."""
    scale = {i: math.lcm(*(x.denominator for x in row.values())) for i, row in a.items()}
    rows = {i: {j: x.numerator * scale[i] // x.denominator for j, x in a[i].items()} for i in a}
    return rows, scale


def transpose(a: Matrix) -> Matrix:
    columns: Matrix = {}
    for i, row in a.items():
        for j, x in row.items():
            columns.setdefault(j, {})[i] = x
    return columns


def transposed(f: Automaton) -> Automaton:
    transitions = {x: transpose(a) for x, a in f.transitions.items()}
    initial, final = transpose(f.final), transpose(f.initial)
    return Automaton(f.states, f.outputs, f.inputs, initial, transitions, final, f.modulus)


def read_given(model: Any, name: str) -> Automaton:
    try:
        return read_automaton(model)
    except (Rejected, *MALFORMED) as error:
        raise Unreadable(
            f"the {name} is not a model as `exactwfa convert` writes it ({error!r})"
        ) from None


def read_automaton(model: Any) -> Automaton:
    is_ours = model.keys() <= MODEL_KEYS and model.get("format", "exactwfa") == "exactwfa"
    require(is_ours, "a model has keys of another format")
    p = read_modulus(model["modulus"]) if "modulus" in model else 0
    versions = (3,) if p else (1, 2)
    require(model.get("version", versions[0]) in versions, "a model's version does not fit it")
    require(not model.get("parameters"), "a model has symbolic weights")
    start, end = model["initial"], model["final"]
    if "inputs" in model or has_rows(start):
        require(model.get("version") != 1, "a model with several inputs is of version 1")
        m = index(model["inputs"] if "inputs" in model else len(start), sys.maxsize)
        n = index(model["states"] if "states" in model else len(start[0]), sys.maxsize)
        initial = read_matrix(start, m, n)
    else:
        m, n = 1, index(model["states"] if "states" in model else len(start), sys.maxsize)
        initial = read_vector(start, n)
    if "outputs" in model or has_rows(end):
        d = index(model["outputs"] if "outputs" in model else len(end[0]), sys.maxsize)
        final = read_matrix(end, n, d)
    else:
        d, final = 1, transpose(read_vector(end, n))
    transitions = {x: modulo(read_matrix(a, n, n), p) for x, a in model["transitions"].items()}
    return Automaton(n, m, d, modulo(initial, p), transitions, modulo(final, p), p)


def read_modulus(x: Any) -> int:
    m = read_number(x)
    require(m.denominator == 1 and m > 1, "a modulus is not a whole number above 1")
    return m.numerator


def has_rows(listed: Any) -> bool:
    return type(listed) is list and len(listed) > 0 and type(listed[0]) is list


def read_vector(listed: Any, n: int) -> Matrix:
    if isinstance(listed, dict):
        return read_matrix({"sparse": [[0, j, x] for j, x in listed["sparse"]]}, 1, n)
    return read_matrix([listed], 1, n)


def read_matrix(listed: Any, height: int, width: int) -> Matrix:
    if isinstance(listed, dict):
        entries = listed["sparse"]
    else:
        is_grid = type(listed) is list and all(type(r) is list and len(r) == width for r in listed)
        require(is_grid and len(listed) == height, f"a matrix is not {height} x {width}")
        entries = [(i, j, x) for i, row in enumerate(listed) for j, x in enumerate(row)]
    require(len({(i, j) for i, j, _ in entries}) == len(entries), "a matrix repeats an entry")
    matrix: Matrix = {}
    for i, j, x in entries:
        i, j = index(i, height), index(j, width)
        if value := read_number(x):
            matrix.setdefault(i, {})[j] = value
    return matrix


def read_number(x: Any) -> Fraction:
    if type(x) is int:
        return Fraction(x)
    require(type(x) is str and bool(NUMBER.fullmatch(x)), "a weight is not a rational number")
    above, _, below = x.partition("/")  # Decimal is exact here, and has no limit on digits
    return Fraction(int(Decimal(above)), int(Decimal(below))) if below else Fraction(Decimal(x))


def index(i: Any, size: int) -> int:
    require(type(i) is int and 0 <= i < size, "an index or a size is out of range")
    return int(i)


def read_json(path: Any) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("an object repeats a key")
        return dict(pairs)

    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        if (document := json.loads(text, parse_float=str, object_pairs_hook=unique)) is None:
            raise ValueError("the file holds nothing")
    except (OSError, ValueError, RecursionError) as error:
        raise Unreadable(f"{path}: {error}") from None
    return document


def main() -> int:
    parser = argparse.ArgumentParser(description="Check an exactwfa minimization certificate.")
    parser.add_argument("certificate")
    parser.add_argument("--input", help="the model that was minimized, in exactwfa's JSON")
    parser.add_argument("--output", help="the minimal model, in exactwfa's JSON")
    arguments = parser.parse_args()
    try:
        paths = arguments.certificate, arguments.input, arguments.output
        proved = verify(*(None if path is None else read_json(path) for path in paths))
    except (Unreadable, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    except Rejected as error:
        print(f"Rejected: {error}.")
        return 1
    print("Proved:", *proved, sep="\n  ")
    return 0


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # a closed pipe is no crash
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main())
