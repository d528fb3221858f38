"""Check an exactwfa minimization certificate. This file needs only the standard library:

    python verifier.py CERTIFICATE [--input MODEL.json] [--output MODEL.json]

An automaton (I, {A_x}, F) computes f(x_1 ... x_k) = I A_x1 ... A_xk F. A certificate holds an
input automaton, a chain of steps that ends at the output, and two lists of words.

Same function. A forward step from (I, A, F) to (J, B, G) gives a matrix M with I = J M,
M A_x = B_x M and M F = G. Then I A_w F = J M A_w F = J B_w M F = J B_w G for each word w.
A backward step is a forward step between the transposed automata.

Minimal. If the output has r states, the words give r rows J B_u and r columns of the B_v G.
Both sets are independent, so their product, an r x r minor of the Hankel matrix, is nonsingular.
The Hankel matrix factors through the states of any automaton for f, which so has at least r.
"""

import argparse
import heapq
import json
import math
import random
import re
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

Matrix = dict[int, dict[int, Any]]  # row -> column -> entry; zeros and zero rows are left out

NUMBER = re.compile(r"[+-]?(\d++/0*+\d++|(\d++\.?\d*+|\.\d++)([eE][+-]?\d{1,4})?)", re.ASCII)
MODEL_KEYS = {"initial", "transitions", "final", "states", "outputs", "parameters"}
MODEL_KEYS |= {"format", "version", "comment"}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


class Unreadable(Exception):
    """The file is not a certificate or a model at all."""


class Rejected(Exception):
    """The certificate does not prove its claim."""


class NotInvertible(Exception):
    """The modulus was unlucky."""


class Automaton(NamedTuple):
    states: int
    outputs: int
    initial: Matrix
    transitions: dict[str, Matrix]
    final: Matrix


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise Rejected(failure)


def verify(certificate: Any, given_input: Any = None, given_output: Any = None) -> list[str]:
    """Return the statements that are proved, or raise Rejected. The arguments are parsed JSON."""
    if not isinstance(certificate, dict) or certificate.get("format") != "exactwfa-certificate":
        raise Unreadable("this is not an exactwfa certificate")
    if type(certificate.get("version")) is not int or certificate["version"] != 1:
        raise Unreadable("this verifier reads only certificates whose version is the number 1")
    try:
        first = last = read_automaton(certificate["input"])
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
        for name, ours, given in ("input", first, given_input), ("output", last, given_output):
            if given is not None:
                require(read_given(given, name) == ours, f"the {name} is not the given {name} file")
                proved.append(f"The {name} has exactly the matrices of the given {name} file.")
    except MALFORMED as error:
        raise Rejected(f"a part is missing or malformed ({error!r})") from None
    return proved


def check_step(old: Automaton, new: Automaton, direction: str, listed_map: Any) -> None:
    require(direction in ("forward", "backward"), "a step has an unknown direction")
    require(old.outputs == new.outputs, "a step changes the number of outputs")
    require(old.transitions.keys() == new.transitions.keys(), "a step changes the alphabet")
    if direction == "backward":
        old, new = transposed(old), transposed(new)
    m = read_matrix(listed_map, new.states, old.states)
    times_m, times_transposed_m = multiplier(m), multiplier(transpose(m))

    def m_times(a: Matrix) -> Matrix:
        return transpose(times_transposed_m(transpose(a)))

    require(times_m(new.initial) == old.initial, f"a {direction} map fails at the start")
    require(m_times(old.final) == new.final, f"a {direction} map fails at the end")
    for x, a in old.transitions.items():
        require(m_times(a) == times_m(new.transitions[x]), f"a {direction} map fails on {x!r}")


def check_independent(f: Automaton, words: Any, name: str) -> None:
    """[null, i] is row i of `initial`, and [j, x] is the vector number j times A_x.

    A determinant that is invertible modulo any number is not zero. So the random choice of
    a modulus can never make a false claim pass.
    """
    require(len(words) == f.states, f"there are not {f.states} {name}")
    for _ in range(8):
        odd_numbers = iter(lambda: random.SystemRandom().randrange(2**29 + 1, 2**30, 2), None)
        p = next(q for q in odd_numbers if pow(3, q - 1, q) == 1)
        with suppress(NotInvertible):
            vectors = vectors_of(f, words, p)
            is_dense = 50 * sum(map(len, vectors)) > len(vectors) ** 2
            if (are_independent_dense if is_dense else are_independent_sparse)(vectors, p):
                return
    raise Rejected(f"the {name} do not give a nonsingular Hankel minor")


def vectors_of(f: Automaton, words: Any, p: int) -> list[dict[int, int]]:
    initial = modulo(f.initial, p)
    transitions = {x: modulo(a, p) for x, a in f.transitions.items()}
    vectors: list[dict[int, int]] = []
    for parent, x in words:
        if parent is None:
            vectors.append(initial.get(index(x, max(f.outputs, 1)), {}))
        else:
            vector = combination(vectors[index(parent, len(vectors))], transitions[x])
            vectors.append({j: y % p for j, y in vector.items() if y % p})
    return vectors


def are_independent_dense(vectors: list[dict[int, int]], p: int) -> bool:
    """Gaussian elimination on a square matrix whose rows are packed into integers, with `size`
    bytes an entry. An entry gains less than p^2 in each round, so none spills into the next."""
    n = len(vectors)
    size = ((n + 1) * p * p).bit_length() // 8 + 1
    first = 256**size - 1

    def packed(entries: Iterable[int]) -> int:
        return int.from_bytes(b"".join(x.to_bytes(size, "little") for x in entries), "little")

    rows = [packed(vector.get(j, 0) for j in range(n)) for vector in vectors]
    while rows:
        if (pivot := next((i for i, row in enumerate(rows) if (row & first) % p), None)) is None:
            return False
        data = rows.pop(pivot).to_bytes(size * (len(rows) + 1), "little")
        head, *rest = (
            int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)
        )
        scale = -inverse(head, p)
        tail = packed(x * scale % p for x in rest)
        rows = [(row >> 8 * size) + (row & first) % p * tail for row in rows]
    return True


def are_independent_sparse(vectors: list[dict[int, int]], p: int) -> bool:
    """Gaussian elimination. Short vectors and rare columns go first, to keep it sparse."""
    uses = Counter(j for vector in vectors for j in vector)
    basis: list[tuple[int, dict[int, int]]] = []
    place: dict[int, int] = {}  # pivot column -> position in the basis
    for vector in map(dict, sorted(vectors, key=len)):
        due = sorted(place[j] for j in vector if j in place)
        while due:
            pivot, tail = basis[heapq.heappop(due)]
            if factor := vector.pop(pivot) % p:
                for j, y in tail.items():
                    if j in place and j not in vector:
                        heapq.heappush(due, place[j])
                    vector[j] = vector.get(j, 0) - factor * y
        if not (vector := {j: y % p for j, y in vector.items() if y % p}):
            return False
        pivot = min(vector, key=uses.__getitem__)
        scale, place[pivot] = inverse(vector.pop(pivot), p), len(basis)
        basis.append((pivot, {j: y * scale % p for j, y in vector.items()}))
    return True


def inverse(x: int, p: int) -> int:
    if math.gcd(x, p) != 1:
        raise NotInvertible
    return pow(x, -1, p)


def modulo(a: Matrix, p: int) -> Matrix:
    return {
        i: {j: x.numerator * inverse(x.denominator, p) % p for j, x in row.items()}
        for i, row in a.items()
    }


def combination(vector: dict[int, int], a: Matrix) -> dict[int, int]:
    total: dict[int, int] = {}
    for i, x in vector.items():
        for j, y in a.get(i, {}).items():
            total[j] = total.get(j, 0) + x * y
    return total


def multiplier(b: Matrix) -> Callable[[Matrix], Matrix]:
    """The function a -> a b. It works in integers, for speed."""
    columns, column_scale = cleared(transpose(b))
    right = transpose(columns)

    def times_b(a: Matrix) -> Matrix:
        (rows, row_scale), product = cleared(a), {}
        for i, row in rows.items():
            sums = combination(row, right).items()
            if entries := {j: Fraction(x, row_scale[i] * column_scale[j]) for j, x in sums if x}:
                product[i] = entries
        return product

    return times_b


def cleared(a: Matrix) -> tuple[Matrix, dict[int, int]]:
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
    return Automaton(f.states, f.outputs, transpose(f.final), transitions, transpose(f.initial))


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
    require(model.get("version", 1) == 1, "a model's version is not 1")
    require(not model.get("parameters"), "a model has symbolic weights")
    n = index(model["states"] if "states" in model else len(model["initial"]), sys.maxsize)
    transitions = {x: read_matrix(a, n, n) for x, a in model["transitions"].items()}
    if "outputs" in model or (
        n and type(model["final"]) is list and type(model["final"][0]) is list
    ):
        d = index(model["outputs"] if "outputs" in model else len(model["final"][0]), sys.maxsize)
        final = read_matrix(model["final"], n, d)
    else:
        d, final = 1, transpose(read_vector(model["final"], n))
    return Automaton(n, d, read_vector(model["initial"], n), transitions, final)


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
    if hasattr(signal, "SIGPIPE"):  # or a closed pipe would end in status 1, which means rejected
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main())
