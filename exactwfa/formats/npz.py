"""NumPy's .npz. Nothing is unpickled.

Each number is read as the double that it denotes. With several inputs, `initial` has two axes.
"""

import io
import zipfile

from exactwfa.arithmetic.weights import binary_value
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.doubles import ARRAYS, rounded_arrays
from exactwfa.kernels.construct import from_arrays
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.types import FilePath


def read(path: FilePath) -> Representation:
    import numpy as np

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_at_most(16 * MAX_ENTRIES, size, "bytes in the arrays")
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy each raise several kinds
        raise FormatError(f"this is not an .npz file of plain arrays ({error})") from None
    if not set(ARRAYS) <= set(arrays):
        raise FormatError(f"expected the arrays {', '.join(ARRAYS)}; found {brief(list(arrays))}")
    for name, dimensions in zip(ARRAYS, ([1, 2], [3], [1, 2]), strict=True):
        array = arrays[name]
        if array.dtype.kind not in "biuf" or array.ndim not in dimensions:
            raise FormatError(f"{name} is not an array of real numbers with {dimensions[0]} axes")
        require_at_most(MAX_ENTRIES, max(array.size, *array.shape), f"entries in {name}")
    transitions = arrays["transitions"]
    if "alphabet" in arrays:
        symbols = arrays["alphabet"].ravel().tolist()
        if len(set(symbols)) != len(symbols) or len(symbols) != len(transitions):
            raise FormatError("the alphabet does not have one symbol for each matrix")
        transitions = dict(zip(symbols, transitions, strict=True))  # type: ignore[assignment]
    return from_arrays(arrays["initial"], transitions, arrays["final"], binary_value)


def write(f: Representation) -> bytes:
    import numpy as np

    names = list(map(str, f.alphabet))
    if np.array(names, str).tolist() != names:
        raise FormatError("NumPy cannot hold a symbol that ends in NUL: rename it")
    stream = io.BytesIO()
    arrays = dict(zip(ARRAYS, rounded_arrays(f), strict=True))
    np.savez_compressed(stream, alphabet=np.array(names, str), **arrays)  # type: ignore[arg-type]
    return stream.getvalue()
