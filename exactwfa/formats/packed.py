"""The packed format .ewz: a quantized model in an entropy code. docs/packed.md specifies it."""

import zlib
from pathlib import Path

from exactwfa.errors import FormatError
from exactwfa.kernels.representation import Representation
from exactwfa.types import FilePath

_MAGIC, _VERSION = b"\x89EWZ", 1
_AUTOMATON, _MACHINE = 0, 1
_HEAD, _CHECKSUM = 6, 4  # bytes


def looks_like(path: FilePath) -> bool:
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def read(data: bytes) -> Representation:
    from exactwfa.compression.binned_automata import BinnedAutomaton
    from exactwfa.compression.binned_machines import BinnedMachine
    from exactwfa.compression.coding import Reader, require

    if not (data and _MAGIC.startswith(data[: len(_MAGIC)])):
        raise FormatError("this is not a packed file of exactwfa" if data else "the file is empty")
    body, checksum = data[:-_CHECKSUM], data[-_CHECKSUM:]
    if len(body) < _HEAD or checksum != _checksum(body):
        raise FormatError("the file is damaged or cut short: its checksum does not match")
    version, kind = body[len(_MAGIC) : _HEAD]
    if version != _VERSION:
        raise FormatError(f"this packed file has version {version}: upgrade exactwfa to read it")
    require(kind in (_AUTOMATON, _MACHINE))
    reader = Reader(body[_HEAD:])
    model = BinnedAutomaton.read(reader) if kind == _AUTOMATON else BinnedMachine.read(reader)
    reader.require_end()
    return model.rebuilt()


def write(result: object) -> bytes:
    from exactwfa.compression import Description, QuantizedAutomaton
    from exactwfa.compression.coding import Writer

    if not isinstance(result, QuantizedAutomaton | Description):
        cause = "a packed file holds a quantized model"
        raise FormatError(f"{cause}: save the result of quantize, compress or describe")
    result.binned.write(writer := Writer())
    kind = _MACHINE if isinstance(result, Description) else _AUTOMATON
    body = _MAGIC + bytes([_VERSION, kind]) + writer.encoded()
    # No file is written that the reader would refuse, or that holds another model.
    if read(data := body + _checksum(body)) != result.automaton.representation:
        raise FormatError("the packed model does not decode to the automaton that was quantized")
    return data


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM, "little")
