"""Quantize the weights of an automaton, and bound the damage over all words."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE, to_fraction
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA, checked
from exactwfa.compression.binned_automata import BinnedAutomaton, Place
from exactwfa.compression.coding import Writer
from exactwfa.compression.information import INFINITY, NEARLY
from exactwfa.compression.paths import Paths, has_every_arc
from exactwfa.compression.quantizers import Quantizer, bin_numbers
from exactwfa.compression.table import exact_sum
from exactwfa.errors import DivergenceError
from exactwfa.kernels.analysis.probabilistic import is_probabilistic, normalize
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.types import Value, WordLike


@dataclass(frozen=True)
class QuantizedAutomaton:
    """The result of `quantize`.

    Attributes
    ----------
    original, automaton : WFA
        Before and after quantization.
    measure : {"KL", "KL bound", "l2"}
        What `error` is. A KL is in bits.
    error : Enclosure
        Over all words. It is computed when first asked for.
    model_cost : Enclosure
        The bits of the automaton in a packed file, which `save(result, "NAME.ewz")` writes.

    Examples
    --------
    >>> from exactwfa.compression import FixedPointQuantizer
    >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).error
    Enclosure(1/12)
    """

    original: WFA
    automaton: WFA
    measure: str
    _error: Callable[[], Enclosure]
    binned: BinnedAutomaton = field(compare=False)  # internal: what a packed file holds

    @cached_property
    def error(self) -> Enclosure:
        return self._error()

    @cached_property
    def model_cost(self) -> Enclosure:
        self.binned.write(writer := Writer())
        return writer.bits()

    def word_error(self, word: WordLike) -> Value:
        """The exact value of the quantized automaton on a word, minus that of the original.

        Examples
        --------
        >>> from exactwfa.compression import FixedPointQuantizer
        >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).word_error("a")
        Fraction(1, 12)
        """
        return self._difference(word)

    @cached_property
    def _difference(self) -> WFA:
        return self.automaton - self.original

    def __repr__(self) -> str:
        return f"<QuantizedAutomaton: {self.automaton.n_states} states, error by {self.measure}>"

    def __getstate__(self) -> object:
        return vars(replace(self, _error=partial(Enclosure.of, self.error)))


def quantize(f: WFA, quantizer: Quantizer) -> QuantizedAutomaton:
    """Quantize each weight of an automaton.

    In a probabilistic automaton, each state's choices are renormalized, and the error is the KL
    between the distributions over paths. That is the KL over words if the automaton is
    deterministic, and a bound on it otherwise. Rows and a total may miss 1 by up to 1e-6; the
    error is then measured from `f.normalize()`. In any other automaton the magnitudes are
    quantized, in units of the least power of two from 1 up that holds them all, and the error is
    the l2 distance.

    Parameters
    ----------
    f : WFA
    quantizer : Quantizer

    Returns
    -------
    QuantizedAutomaton

    Raises
    ------
    InputError
        If f has parameters.

    Examples
    --------
    >>> from exactwfa.compression import LogQuantizer
    >>> result = quantize(WFA([1], {"a": [["1/3"]]}, ["2/3"]), LogQuantizer(8))
    >>> result.measure, result.error < 1e-3
    ('KL', True)
    """
    return quantizing(f)(quantizer)


def quantizing(f: WFA) -> Callable[[Quantizer], QuantizedAutomaton]:
    """`quantize` for one automaton, where the work that all quantizers share is done once."""
    require_rational(g := checked(f).representation, "quantization")
    if is_probabilistic(g, NEARLY):
        with suppress(DivergenceError):
            paths = Paths(trim(g))
            if abs(paths.total - 1).upper <= to_fraction(NEARLY):
                return partial(_quantized_choices, f, paths, _rows(paths.f))
    return partial(_quantized_magnitudes, f, _rows(g))


def _rows(f: Representation) -> list[dict[Place, fmpq]]:
    rows: list[dict[Place, fmpq]] = [{} for _ in range(f.n_inputs + f.n_states)]
    for k, part in enumerate(f.parts):
        for i, row in part.rows.items():
            rows[f.n_inputs + i if k else i].update(((k, j), row[j]) for j in sorted(row))
    return rows


def _binned(
    f: Representation, rows: list[dict[Place, fmpq]], quantizer: Quantizer, scale: int | None
) -> BinnedAutomaton:
    """Each row is divided by its sum, or by 2^scale."""
    totals = [exact_sum(list(row.values())) if scale is None else 2**scale for row in rows]
    sizes = [abs(x) / total for row, total in zip(rows, totals, strict=True) for x in row.values()]
    numbers = iter(bin_numbers(quantizer, sizes, ONE))
    bins = [dict(zip(row, numbers, strict=False)) for row in rows]
    negative = frozenset((i, at) for i, row in enumerate(rows) for at in row if row[at] < 0)
    shape = f.n_inputs, f.n_outputs, f.value_axes
    return BinnedAutomaton(quantizer, f.alphabet, *shape, scale, bins, negative)


def _quantized_choices(
    f: WFA, paths: Paths, rows: list[dict[Place, fmpq]], quantizer: Quantizer
) -> QuantizedAutomaton:
    binned = _binned(paths.f, rows, quantizer, None)
    g = binned.rebuilt()
    measure = "KL" if paths.f.is_deterministic else "KL bound"
    error = partial(_path_divergence, paths, g)
    return QuantizedAutomaton(f, WFA.from_representation(g), measure, error, binned)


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
    binned = _binned(f.representation, rows, quantizer, scale)
    g = WFA.from_representation(binned.rebuilt())
    return QuantizedAutomaton(f, g, "l2", partial(l2_distance, f, g), binned)
