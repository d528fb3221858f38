"""An automaton whose weights are bin numbers: what `quantize` makes, and a packed file holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactwfa.compression.packing.coding import Reader, Writer, require
from exactwfa.compression.packing.parts import (
    BinReader,
    levels,
    read_alphabet,
    read_quantizer,
    renormalized,
    write_alphabet,
    write_bin,
    write_quantizer,
)
from exactwfa.compression.quantizers.quantizer import Quantizer
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_OUTPUTS
from exactwfa.linalg.matrix import Matrix, Rows
from exactwfa.types import Word

# A weight is known by its part (0 is the initial vector, then come the letters, and last the final
# weights) and by its column there. A row has the weights that leave one input or one state.
Place: TypeAlias = tuple[int, int]
Group: TypeAlias = list[tuple[int, int]]  # the columns and bins of one row in one part

# How a group gives its columns. Any higher number n stands for a list of n - _NEW columns.
_PREDICTED, _REPEATED, _NEW = range(3)
_MOST_PREDICTION_ERROR = 2  # in bins; a group that misses by more gives its bins in full


class BinnedAutomaton(NamedTuple):
    quantizer: Quantizer
    alphabet: Word
    n_inputs: int
    n_outputs: int
    n_axes: int  # of a value: 0 for a weight, 1 for a vector and 2 for a matrix
    scale: int | None  # magnitudes are in units of 2^scale; None if each row is renormalized
    rows: Sequence[dict[Place, int]]  # in the order of their places
    negative: frozenset[tuple[int, Place]] = frozenset()  # by row

    @property
    def _widths(self) -> list[int]:
        return [len(self.rows) - self.n_inputs] * (len(self.alphabet) + 1) + [self.n_outputs]

    def rebuilt(self) -> Representation:
        level = levels(self.quantizer)
        widths = self._widths
        parts: list[Rows] = [{} for _ in widths]
        unit = fmpq(2) ** (self.scale or 0)
        for i, row in enumerate(self.rows):
            if self.scale is None:
                weights = renormalized(row, level)
            else:
                signs = {place: -1 if (i, place) in self.negative else 1 for place in row}
                weights = {place: signs[place] * unit * level(x) for place, x in row.items()}
            source = i if i < self.n_inputs else i - self.n_inputs  # the inputs come first
            for (part, j), x in weights.items():
                if x:
                    parts[part].setdefault(source, {})[j] = x
        heights = [self.n_inputs] + [widths[0]] * (len(widths) - 1)
        shapes = zip(heights, widths, strict=True)
        initial, *matrices, final = map(Matrix, shapes, parts)
        transitions = dict(zip(self.alphabet, matrices, strict=True))
        return Representation(initial, transitions, final, self.n_axes)

    def write(self, writer: Writer) -> None:
        write_quantizer(writer, self.quantizer)
        write_alphabet(writer, self.alphabet)
        writer.number("count", len(self.rows))
        # The file has 0 for no scale, and so each scale is stored one higher.
        scale = 0 if self.scale is None else self.scale + 1
        for number in (self.n_inputs, self.n_outputs, self.n_axes, scale):
            writer.number("head", number)
        widths = self._widths
        # States are often numbered as they are first reached, so the next new one is cheap to name.
        unseen = 0
        for i, row in enumerate(self.rows):
            groups: dict[int, Group] = {}
            for (part, j), x in row.items():
                groups.setdefault(part, []).append((j, x))
            writer.number("parts", len(groups))
            writer.ascending("part", list(groups))
            last: Group = []
            for part, group in groups.items():
                if len(group) == 1:
                    _write_single(writer, group, last, unseen, part, widths[part], len(groups) == 1)
                else:
                    _write_several(writer, group, last, part, widths[part])
                last = group
                unseen = max(unseen, group[-1][0] + 1)
            if self.scale is not None:
                for place in row:
                    writer.index("sign", (i, place) in self.negative, 2)

    @staticmethod
    def read(reader: Reader) -> BinnedAutomaton:
        quantizer = read_quantizer(reader)
        alphabet = read_alphabet(reader)
        rows: list[dict[Place, int]] = [{} for _ in range(reader.count())]
        inputs, outputs, axes, scale = (reader.number("head") for _ in range(4))
        # Only a matrix has several inputs, and only a vector or a matrix has several outputs.
        require(axes <= 2 and 0 < inputs <= min(len(rows), MAX_OUTPUTS if axes == 2 else 1))
        require(0 < outputs <= (MAX_OUTPUTS if axes else 1))
        reader.spend(scale)
        sizes = inputs, outputs, axes, scale - 1 if scale else None
        f = BinnedAutomaton(quantizer, alphabet, *sizes, rows)
        bins = BinReader(reader, quantizer, scale)
        widths = f._widths
        negative = set()
        unseen = 0
        for i, row in enumerate(rows):
            parts = reader.ascending("part", reader.count("parts"), len(widths))
            require(parts in ([], [0]) if i < inputs else 0 not in parts)
            last: Group = []
            for part in parts:
                last = _read_group(bins, last, unseen, part, widths[part], len(parts) == 1)
                unseen = max(unseen, last[-1][0] + 1)
                for j, x in last:
                    row[part, j] = x
            if scale:
                negative |= {(i, place) for place in row if reader.index("sign", 2)}
        return f._replace(negative=frozenset(negative))


def _predicted(last: Group, first: int) -> list[int]:
    """In a hidden Markov model, a state's arcs on two letters differ by one factor, and so their
    logarithmic bins differ by nearly the same number."""
    _, last_first = last[0]
    return [x - last_first + first for _, x in last[1:]]


def _write_single(
    writer: Writer, group: Group, last: Group, unseen: int, part: int, width: int, is_alone: bool
) -> None:
    """A group with one column, as all are in a deterministic automaton."""
    [(column, number)] = group
    if len(last) == 1 and last[0][0] == column:
        writer.number("how", _PREDICTED)
    elif column == unseen:
        writer.number("how", _NEW)
    else:
        writer.number("how", _NEW + 1)
        writer.index(("column", part), column, width)
    write_bin(writer, "only bin" if is_alone else "bin", number)


def _write_several(writer: Writer, group: Group, last: Group, part: int, width: int) -> None:
    columns = [j for j, _ in group]
    first, *others = [x for _, x in group]
    how = _NEW + len(columns)
    if columns == [j for j, _ in last]:
        errors = [x - y for x, y in zip(others, _predicted(last, first), strict=True)]
        how = _PREDICTED if all(abs(x) <= _MOST_PREDICTION_ERROR for x in errors) else _REPEATED
    writer.number("how", how)
    if how > _NEW:
        writer.index(("column", part), columns[0], width)
        writer.ascending("column", columns[1:], columns[0])
    write_bin(writer, "bin", first)
    if how == _PREDICTED:
        for error in errors:
            writer.signed("error", error)
    else:
        for number in others:
            write_bin(writer, "bin", number)


def _read_group(
    bins: BinReader, last: Group, unseen: int, part: int, width: int, is_alone: bool
) -> Group:
    reader = bins.reader
    how = reader.count("how")
    if how == _NEW + 1:  # the usual group of a deterministic automaton
        column = reader.index(("column", part), width)
        return [(column, bins.read("only bin" if is_alone else "bin"))]
    if how > _NEW:
        columns = [reader.index(("column", part), width)]
        columns += reader.ascending("column", how - _NEW - 1, width, columns[0])
    else:
        columns = [unseen] if how == _NEW else [j for j, _ in last]
    require(bool(columns) and columns[-1] < width)
    first = bins.read("only bin" if is_alone and len(columns) == 1 else "bin")
    if how == _PREDICTED:
        others = [bins.checked(x + reader.signed("error")) for x in _predicted(last, first)]
    else:
        others = [bins.read("bin") for _ in columns[1:]]
    return list(zip(columns, [first, *others], strict=True))
