"""Quantize the weights of an automaton, and bound the damage over all words.

`python -m benchmarks pautomac_bounds` sets the bound beside a sampled KL, for the PAutomaC targets.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA, checked
from exactwfa.compression.information.paths import Paths, has_every_arc
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import exact_sum
from exactwfa.compression.packing.binned_automata import BinnedAutomaton, Place
from exactwfa.compression.packing.binned_processes import BinnedProcess
from exactwfa.compression.packing.coding import Writer
from exactwfa.compression.quantizers.quantizer import Quantizer, bins_of_rows
from exactwfa.compression.quantizing.processes import Process
from exactwfa.errors import DivergenceError, InputError, allow_choice
from exactwfa.kernels.analysis.probabilistic import is_probabilistic, never_stops, normalize
from exactwfa.kernels.analysis.rounded_totals import (
    allowed_miss,
    has_rounded_states,
    is_plainly_rounded,
)
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.linalg.graph import rows_by_source
from exactwfa.types import Value, WordLike

# Rows this close to 1 were probably meant as probabilities, so l2 is not chosen for them unasked.
_NEAR_MISS = fmpq(1, 20)
_ASK_FOR_L2 = "to round the weights as plain numbers, pass measure='l2' or --measure l2"


@dataclass(frozen=True)
class QuantizedAutomaton:
    """The result of `quantize`.

    Attributes
    ----------
    original, automaton : WFA
        Before and after quantization.
    measure : {"KL", "KL bound", "l2"}
        What `error` is. A KL is in bits.
    per : {"sequence", "token", None}
        Whether the KL is for a whole sequence, or for each symbol of a process that never stops.
        It is None for l2, which is a distance over all words.
    error : Enclosure
        It is computed when first asked for.
    model_cost : Enclosure
        The bits of the automaton in a packed file, which `save(result, "NAME.ewz")` writes.
        Neither exists for your own subclass of `Quantizer`.

    Examples
    --------
    >>> from exactwfa.compression import FixedPointQuantizer, quantize
    >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).error
    Enclosure(1/12)
    """

    original: WFA
    automaton: WFA
    measure: str
    per: str | None
    _error: Callable[[], Enclosure]
    binned: BinnedAutomaton | BinnedProcess = field(compare=False)  # internal: what is packed

    @cached_property
    def error(self) -> Enclosure:
        return self._error()

    @cached_property
    def model_cost(self) -> Enclosure:
        writer = Writer()
        self.binned.write(writer)
        return writer.bits()

    def word_error(self, word: WordLike) -> Value:
        """The exact value of the quantized automaton on a word, minus that of the original.

        Examples
        --------
        >>> from exactwfa.compression import FixedPointQuantizer, quantize
        >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).word_error("a")
        Fraction(1, 12)
        """
        return self._difference(word)

    @cached_property
    def _difference(self) -> WFA:
        return self.automaton - self.original

    def __repr__(self) -> str:
        return f"<QuantizedAutomaton: {self.automaton.n_states} states, error by {label(self)}>"

    def __getstate__(self) -> object:
        # The function that computes the error may not pickle, so its result takes its place.
        return vars(replace(self, _error=partial(Enclosure.of, self.error)))


def label(result: QuantizedAutomaton) -> str:
    return f"{result.measure} per {result.per}" if result.per else result.measure


def quantizing(
    f: WFA, measure: str | None = None, per: str | None = None
) -> Callable[[Quantizer], QuantizedAutomaton]:
    """`quantize` for one automaton, where the work that all quantizers share is done once."""
    require_rational(checked(f).representation, "quantization")
    allow_choice(measure, ("kl", "l2"), "measure")
    allow_choice(per, ("sequence", "token"), "unit of a KL")
    if measure == "l2":
        if per:
            raise InputError(f"only a KL is per {per}; the l2 distance is over all words")
        return partial(_quantized_magnitudes, f, _rows(f.representation))
    g = trim(f.representation)
    by_choices = _quantizing_choices(f, g)
    if by_choices:
        if per == "token":
            raise InputError("this automaton stops, so its KL is per sequence and not per token")
        return by_choices
    if g.is_nonnegative and never_stops(g):
        if per == "sequence":
            raise InputError("this process never stops, so its KL is per token, not per sequence")
        return partial(_quantized_process, f, Process.of(g))
    if measure or per:
        raise InputError(f"there is no KL, since {why_no_kl(f)}")
    if never_stops(g, _NEAR_MISS):
        fault = "its rows miss 1 by more than 0.01" if g.is_nonnegative else "it has signed weights"
        cause = f"this is nearly a process that never stops, but {fault}"
        raise InputError(f"{cause}: build it with from_hmm, or, {_ASK_FOR_L2}")
    if is_probabilistic(g, _NEAR_MISS):
        cause = "the rows are near 1, but they or the total miss it by more than rounding"
        raise InputError(f"{cause}, so {why_no_kl(f)}; {_ASK_FOR_L2}")
    return quantizing(f, "l2")


def _quantizing_choices(
    f: WFA, trimmed: Representation
) -> Callable[[Quantizer], QuantizedAutomaton] | None:
    """None unless the automaton is probabilistic, up to rounding."""
    if trimmed.value_size != 1 or not trimmed.is_nonnegative:
        return None
    rows = _rows(trimmed)
    sums = [exact_sum(list(row.values())) for row in rows]
    paths = cache(partial(Paths, trimmed))  # it solves a linear system, so only on demand
    if is_plainly_rounded(trimmed, sums) or _is_rounded(trimmed, paths):
        return partial(_quantized_choices, f, trimmed, paths, rows, sums)
    return None


def _is_rounded(f: Representation, paths: Callable[[], Paths]) -> bool:
    if is_probabilistic(f, allowed_miss(f.weights())):
        with suppress(DivergenceError):
            return has_rounded_states(f, paths().total)
    return False


def why_no_kl(f: WFA) -> str:
    cause = "these weights are not a probabilistic automaton"
    try:
        f.normalize()
    except InputError as error:
        return f"{cause}, and cannot be made one: {error}"
    return f"{cause}; f.normalize() or --normalize makes them one"


def _rows(f: Representation) -> list[dict[Place, fmpq]]:
    """The weights that leave each input, and then each state, in the order of their places."""
    inputs = [{(0, j): x for j, x in sorted(f.initial.row(i).items())} for i in range(f.n_inputs)]
    leaving = rows_by_source([*f.matrices, f.final])
    states = [
        {(k + 1, j): row[j] for k, row in leaving.get(i, {}).items() for j in sorted(row)}
        for i in range(f.n_states)
    ]
    return inputs + states


def _binned(
    f: Representation, rows: list[dict[Place, fmpq]], units: list[fmpq], quantizer: Quantizer
) -> BinnedAutomaton:
    """The weights must be positive. Those of each row are divided by its unit."""
    # All weights are sorted in one call, for speed, and then dealt back to their rows.
    numbers = iter(bins_of_rows(quantizer, [row.values() for row in rows], units))
    bins = [dict(zip(row, numbers, strict=False)) for row in rows]
    shape = f.n_inputs, f.n_outputs, f.value_axes
    return BinnedAutomaton(quantizer, f.alphabet, *shape, None, bins)


def _quantized_choices(
    f: WFA,
    trimmed: Representation,
    paths: Callable[[], Paths],
    rows: list[dict[Place, fmpq]],
    sums: list[fmpq],
    quantizer: Quantizer,
) -> QuantizedAutomaton:
    binned = _binned(trimmed, rows, sums, quantizer)
    g = binned.rebuilt()
    measure = "KL" if trimmed.is_deterministic else "KL bound"

    def error() -> Enclosure:
        return _path_divergence(paths(), g)

    return QuantizedAutomaton(f, WFA.from_representation(g), measure, "sequence", error, binned)


def _quantized_process(f: WFA, process: Process, quantizer: Quantizer) -> QuantizedAutomaton:
    binned = process.binned(quantizer)
    g = WFA.from_representation(binned.rebuilt())
    error = partial(process.kl_per_token, binned)
    return QuantizedAutomaton(f, g, "KL bound", "token", error, binned)


def _path_divergence(paths: Paths, g: Representation) -> Enclosure:
    if not has_every_arc(g, paths.f):
        return INFINITY
    error = paths.cost(g) - paths.entropy
    is_zero = error.lower <= 0 and normalize(paths.f).parts == g.parts  # balls cannot prove that
    return Enclosure.of(0) if is_zero else error


def _quantized_magnitudes(
    f: WFA, rows: list[dict[Place, fmpq]], quantizer: Quantizer
) -> QuantizedAutomaton:
    largest = max((abs(x) for row in rows for x in row.values()), default=ONE)
    scale = max(0, -floor_log2(1 / largest))  # the logarithm of the largest, rounded up
    sizes = [{place: abs(x) for place, x in row.items()} for row in rows]
    negative = frozenset((i, at) for i, row in enumerate(rows) for at in row if row[at] < 0)
    binned = _binned(f.representation, sizes, [fmpq(2) ** scale] * len(rows), quantizer)
    binned = binned._replace(scale=scale, negative=negative)
    g = WFA.from_representation(binned.rebuilt())
    return QuantizedAutomaton(f, g, "l2", None, partial(l2_distance, f, g), binned)
