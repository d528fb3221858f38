"""The general chain: a vector, one matrix for each position, and a vector."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from exactwfa.errors import InputError, brief
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import centered, require_shape, to_floats, to_weights
from exactwfa.testing.chains.best_path import WithPaths
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.logarithmic import (
    Exponential,
    LogStates,
    LogValue,
    Posterior,
    PosteriorFormula,
)
from exactwfa.testing.chains.plain import Polynomial, Sign, States
from exactwfa.testing.chains.product_errors import Carried, ChainErrors, Estimate, exponentiated
from exactwfa.testing.chains.trellis import Block, Trellis, to_factors
from exactwfa.testing.paths.model import MatrixModel
from exactwfa.testing.paths.values import LogValues, Values
from exactwfa.testing.verdict.expected import Expected, References
from exactwfa.testing.verdict.reference import remembered

# Position 0 of the trellis holds the initial vector, and the last one holds the value.
_AFTER_EACH_FACTOR = np.s_[0, 1:-1]
_BEFORE_EACH_FACTOR = np.s_[0, :-2]
_VALUE = np.s_[0, -1, 0]
_ONLY_SEQUENCE = itemgetter(0)


class Entries(NamedTuple):
    """Those of a matrix whose weight is not zero."""

    rows: Indices
    columns: Indices
    values: Doubles
    width: int


class ProductArrays(NamedTuple):
    initial: Doubles
    matrices: list[Entries]
    final: Doubles
    is_log: bool

    @staticmethod
    def read(initial: object, factors: Any, final: object, log: bool) -> ProductArrays:
        first = to_floats(initial, "initial", None, log=log)
        if not isinstance(factors, Iterable):
            raise InputError(f"the factors are a sequence of matrices, not {brief(factors)}")
        matrices, width = [], len(first)
        for t, matrix in enumerate(factors):
            matrices.append(_entries(matrix, f"factors[{t}]", width, log))
            width = matrices[-1].width
        return ProductArrays(first, matrices, to_floats(final, "final", width, log=log), log)


def _entries(matrix: Any, name: str, height: int, log: bool) -> Entries:
    if not hasattr(matrix, "tocoo"):
        array = to_floats(matrix, name, height, None, log=log)
        rows, columns = (array != (-np.inf if log else 0)).nonzero()
        return Entries(rows, columns, array[rows, columns], array.shape[1])
    require_shape(matrix.shape, name, (height, None))
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    values = to_floats(entries.data, f"{name}.data", len(entries.data), log=log)
    return Entries(
        entries.row.astype(np.intp), entries.col.astype(np.intp), values, matrix.shape[1]
    )


class Product(WithPaths):
    def __init__(self, given: ProductArrays) -> None:
        self._given, self._is_log = given, given.is_log
        self._widths = [len(given.initial), *(matrix.width for matrix in given.matrices)]
        self._first = to_weights(given.initial, given.is_log)
        self._last = to_weights(given.final, given.is_log)
        # Equal matrices are one letter, so that the chain of a word is that word.
        letters: dict[tuple[bytes, ...], int] = {}
        self._blocks: list[Block] = []
        self._word: tuple[int, ...] = tuple(self._letter(x, letters) for x in given.matrices)
        ends = Block.of(self._first[None]), Block.of(self._last[:, None])
        factors = to_factors([*self._blocks, *ends], max(self._widths), 2, is_rounded=given.is_log)
        self.trellis = Trellis(factors, np.array([[len(letters), *self._word, len(letters) + 1]]))

    def _letter(self, matrix: Entries, letters: dict[tuple[bytes, ...], int]) -> int:
        key = matrix.rows.tobytes(), matrix.columns.tobytes(), matrix.values.tobytes()
        if key not in letters:
            letters[key] = len(letters)
            weights = to_weights(matrix.values[None], self._is_log)
            self._blocks.append(Block(matrix.rows, matrix.columns, weights))
        return letters[key]

    @cached_property
    def centered(self) -> Product:
        initial, matrices, final, is_log = self._given
        if not is_log:
            return self
        matrices = [matrix._replace(values=centered(matrix.values)) for matrix in matrices]
        return Product(ProductArrays(centered(initial), matrices, centered(final), True))

    @property
    @remembered
    def value(self) -> Expected:
        """The product.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> float(chain.value)
        4.0
        """
        if self._is_log:
            return self._exponential("value", self._log_of_value, self._errors_of_log_value)
        return Expected(Values(self._model, [(self._word, 0)], (), "value"))

    @property
    @remembered
    def log_value(self) -> Expected:
        """The natural logarithm of the value.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> round(float(chain.log_value), 6)
        1.386294
        """
        if self._is_log:
            return Expected(Carried(self._log_of_value, self._errors_of_log_value, in_logs=True))
        return Expected(LogValues(self._model, [(self._word, 0)], (), "log_value"))

    @property
    @remembered
    def states(self) -> References:
        """The forward vector after each position: (L, n), or a tuple if their sizes differ.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.states).tolist()
        [[1.0, 3.0]]
        """
        if self._is_log:
            states = self._exponential("states", self._log_of_states, self._errors_of_log_states)
            return self._by_position(states)
        proven = States("states", self.trellis, itemgetter(_AFTER_EACH_FACTOR))
        errors = partial(self._errors.of_states, _AFTER_EACH_FACTOR)
        return self._by_position(Expected(Carried(proven, errors, in_logs=False)))

    @property
    @remembered
    def log_states(self) -> References:
        """The natural logarithms of the states.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.log_states).round(6).tolist()
        [[0.0, 1.098612]]
        """
        logs = Carried(self._log_of_states, self._errors_of_log_states, in_logs=True)
        return self._by_position(Expected(logs))

    @property
    @remembered
    def marginals(self) -> References:
        """The posterior probability of each state after each position.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.marginals).tolist()
        [[0.25, 0.75]]
        """
        return self._by_position(self._posterior("marginals", Product._marginals))

    @property
    @remembered
    def gradient(self) -> References:
        """A named tuple with one part for each array that built the chain, in their order.

        It is the gradient of `value`, or of `log_value` for log weights.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> chain = Chain([1, 1], [[[1, 2], [0, 1]]], [1, 1])
        >>> np.asarray(chain.gradient.final).tolist()
        [1.0, 3.0]
        """
        formulas = Product._of_initial, Product._of_factors, Product._of_final
        parts: dict[str, Any] = {}
        for name, formula in zip(("initial", "factors", "final"), formulas, strict=True):
            title = f"gradient.{name}"
            if self._is_log:
                parts[name] = self._posterior(title, formula)
            else:
                proven = Polynomial(title, self.trellis, partial(formula, self), 1)
                errors = partial(self._errors.of_polynomial, partial(formula, self))
                parts[name] = Expected(Carried(proven, errors, in_logs=False))
        if len(set(self._widths)) > 1:
            shapes = enumerate(pairwise(self._widths))
            parts["factors"] = tuple(parts["factors"][t, :m, :n] for t, (m, n) in shapes)
        return Gradient(parts)

    @cached_property
    def _model(self) -> MatrixModel:
        return MatrixModel(self.trellis.products.factors)

    @cached_property
    def _log_of_value(self) -> LogValue:
        return LogValue("log_value", self.trellis, _ONLY_SEQUENCE)

    @cached_property
    def _log_of_states(self) -> LogStates:
        return LogStates("log_states", self.trellis, itemgetter(_AFTER_EACH_FACTOR))

    @cached_property
    def _errors(self) -> ChainErrors:
        return ChainErrors(self.trellis, has_log_weights=self._is_log)

    @property
    def _errors_of_log_value(self) -> Estimate:
        return partial(self._errors.of_log_value, _VALUE)

    @property
    def _errors_of_log_states(self) -> Estimate:
        return partial(self._errors.of_logs, _AFTER_EACH_FACTOR)

    def _exponential(self, name: str, logs: LogValue | LogStates, of_logs: Estimate) -> Expected:
        errors = partial(exponentiated, logs, of_logs)
        return Expected(Carried(Exponential(name, logs), errors, in_logs=True))

    def _posterior(self, name: str, formula: PosteriorFormula) -> Expected:
        proven = Posterior(name, self, formula, 1)
        proven.possible = 0.0, 1.0
        errors = partial(self._errors.of_posterior, partial(formula, self))
        return Expected(Carried(proven, errors, in_logs=True))

    def _by_position(self, whole: Expected) -> References:
        if len(set(self._widths)) == 1:
            return whole
        return tuple(whole[t, :width] for t, width in enumerate(self._widths[1:]))

    def _marginals(self, forward: Scaled, backward: Scaled) -> Scaled:
        return forward[_AFTER_EACH_FACTOR] * backward[_AFTER_EACH_FACTOR]

    # The derivative at the logarithm of a weight is that at the weight, times the weight.

    def _of_initial(self, forward: Scaled, backward: Scaled, sign: Sign = abs) -> Scaled:
        after = backward[0, 0, : self._widths[0]]
        return after * self._first if self._is_log else after

    def _of_final(self, forward: Scaled, backward: Scaled, sign: Sign = abs) -> Scaled:
        both = forward[0, -2, : self._widths[-1]]
        return both * self._last * backward[0, -1, 0] if self._is_log else both

    def _of_factors(self, forward: Scaled, backward: Scaled, sign: Sign = abs) -> Scaled:
        entries = len(self._word) * max(self._widths) ** 2
        require_at_most(MAX_ENTRIES, entries, "entries in a gradient")
        products = (
            forward[_BEFORE_EACH_FACTOR][:, :, None] * backward[_AFTER_EACH_FACTOR][:, None, :]
        )
        if not self._is_log:
            return products
        weights = Scaled.zeros(*products.mantissa.shape)
        for t, letter in enumerate(self._word):
            block = self._blocks[letter]
            weights[t, block.rows, block.columns] = block.weights[0]
        return products * weights
