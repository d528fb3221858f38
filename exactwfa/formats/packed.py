"""The packed format .ewz: a quantized model in an entropy code.

A file has the four bytes 89 45 57 5A, one byte for the version, and one for the kind: 0 for an
automaton, 1 for a model of `describe`, 2 for a process that never stops, and 3 for a back-off
model. Kinds 0 and 1 have version 1, and kinds 2 and 3 have version 2. Then come the 32-bit words of
a range coder, or for kind 3 the parts of a back-off model. Last is the CRC-32 of all that precedes
it. The words and the checksum are little-endian.

The headers in `compression/packing/` specify the rest: `coding.py` the code, `__init__.py` kinds 0
to 2, and `binned_backoff.py` kind 3.

Only a result of `quantize` or `describe` can be packed, since a plain automaton has no bin numbers.
Saving decodes the file once, so that no file is written that could not be read. Without the package
constriction, a packed file is refused with a `FormatError` before any work. Time grows with the
number of arcs, as `python -m benchmarks large_automata` shows.
"""

import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from exactwfa.errors import FormatError
from exactwfa.formats.text_files import in_file
from exactwfa.kernels.representation import Representation
from exactwfa.types import FilePath

if TYPE_CHECKING:
    from exactwfa.compression.packing.binned_backoff import BinnedBackoff
    from exactwfa.ngrams.tables import Tables

_MAGIC = b"\x89EWZ"
_AUTOMATON = 0
_MACHINE = 1
_PROCESS = 2
_BACKOFF = 3
# A file has the first version that knew its kind, so that as many releases as possible open it.
_VERSION_OF_KIND = {_AUTOMATON: 1, _MACHINE: 1, _PROCESS: 2, _BACKOFF: 2}
_HEAD = 6  # bytes: the magic number, the version and the kind
_CHECKSUM = 4  # bytes


class _Binned(Protocol):
    def rebuilt(self) -> Representation: ...


def looks_like(path: FilePath) -> bool:
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def require_coder(path: FilePath | None) -> None:
    """Before any work: if this is to be a packed file, it can be written here."""
    from exactwfa.compression.packing.coding import range_coder

    if path is not None and Path(path).suffix.lower() == ".ewz":
        with in_file(path):
            range_coder()


def read(data: bytes) -> Representation:
    return _decoded(data).rebuilt()


def is_backoff(path: FilePath) -> bool:
    if not looks_like(path):
        return False
    with open(path, "rb") as file:
        return file.read(_HEAD) == _head(_BACKOFF)


def read_backoff(data: bytes) -> "Tables":
    from exactwfa.compression.packing.binned_backoff import unpacked

    kind, contents = _opened(data)
    if kind != _BACKOFF:
        raise FormatError("this packed file holds an automaton: read it with exactwfa.load")
    return unpacked(contents)


def _opened(data: bytes) -> tuple[int, bytes]:
    """The kind of a file, and what lies between its head and its checksum."""
    from exactwfa.compression.packing.coding import require

    if not (data and _MAGIC.startswith(data[: len(_MAGIC)])):
        raise FormatError("this is not a packed file of exactwfa" if data else "the file is empty")
    body = data[:-_CHECKSUM]
    checksum = data[-_CHECKSUM:]
    if len(body) < _HEAD or checksum != _checksum(body):
        raise FormatError("the file is damaged or cut short: its checksum does not match")
    version, kind = body[len(_MAGIC) : _HEAD]
    if version not in _VERSION_OF_KIND.values():
        raise FormatError(f"this packed file has version {version}: upgrade exactwfa to read it")
    require(_VERSION_OF_KIND.get(kind) == version)
    return kind, body[_HEAD:]


def _decoded(data: bytes) -> _Binned:
    from exactwfa.compression.packing.binned_automata import BinnedAutomaton
    from exactwfa.compression.packing.binned_machines import BinnedMachine
    from exactwfa.compression.packing.binned_processes import BinnedProcess
    from exactwfa.compression.packing.coding import Reader

    kind, contents = _opened(data)
    if kind == _BACKOFF:
        cause = "this packed file holds a back-off model"
        raise FormatError(f"{cause}: read it with exactwfa.ngrams.BackoffModel.load")
    reader = Reader(contents)
    model: _Binned
    if kind == _AUTOMATON:
        model = BinnedAutomaton.read(reader)
    elif kind == _MACHINE:
        model = BinnedMachine.read(reader)
    else:
        model = BinnedProcess.read(reader)
    reader.require_end()
    return model


def write(result: object) -> bytes:
    from exactwfa.compression import Description, QuantizedAutomaton, QuantizedBackoffModel
    from exactwfa.compression.packing.coding import Writer, range_coder

    if isinstance(result, QuantizedBackoffModel):
        return _written_backoff(result.binned)
    if not isinstance(result, QuantizedAutomaton | Description):
        cause = "a packed file holds a quantized model"
        raise FormatError(f"{cause}: save the result of quantize, compress or describe")
    range_coder()  # so that its absence is told before the work
    writer = Writer()
    result.binned.write(writer)
    kind = _MACHINE
    if isinstance(result, QuantizedAutomaton):
        kind = _PROCESS if result.per == "token" else _AUTOMATON
    body = _head(kind) + writer.encoded()
    # No file is written that the reader would refuse, or that holds another model.
    data = body + _checksum(body)
    decoded = _decoded(data)
    # A quantized automaton was built from its bins, so the same bins need not be built again.
    has_same_bins = isinstance(result, QuantizedAutomaton) and decoded == result.binned
    if not has_same_bins and decoded.rebuilt() != result.automaton.representation:
        raise FormatError("the packed model does not decode to the automaton that was quantized")
    return data


def _written_backoff(binned: "BinnedBackoff") -> bytes:
    body = _head(_BACKOFF) + binned.data
    data = body + _checksum(body)
    if not binned.is_decoded_as(read_backoff(data)):
        raise FormatError("the packed model does not decode to the model that was quantized")
    return data


def _head(kind: int) -> bytes:
    return _MAGIC + bytes([_VERSION_OF_KIND[kind], kind])


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM, "little")
