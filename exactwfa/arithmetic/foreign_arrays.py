"""Arrays of other libraries, such as PyTorch, JAX and pandas, as NumPy sees them."""

import math
from typing import Any

from exactwfa.limits import MAX_ENTRIES, require_at_most


def as_numpy(value: Any) -> Any:
    """A tensor or a column as a NumPy array, or as a NumPy number if it has no axes.

    Anything else is returned as it is.
    """
    if hasattr(value, "toarray"):  # a SciPy sparse matrix
        require_at_most(MAX_ENTRIES, math.prod(value.shape), "entries in a full matrix")
        return value.toarray()
    if not (hasattr(value, "ndim") and hasattr(value, "__array__")):
        return value
    import numpy as np

    is_bfloat = "bfloat16" in str(getattr(value, "dtype", ""))  # which NumPy lacks
    if hasattr(value, "detach"):
        value = (value.float() if is_bfloat else value).detach().cpu().numpy()
    return np.asanyarray(value, np.float32 if is_bfloat else None)[()]


def is_zero_dimensional(value: object) -> bool:
    """Whether it is an array of one item and no axes. NumPy's own numbers have no length."""
    return getattr(value, "ndim", None) == 0 and hasattr(value, "__len__")
