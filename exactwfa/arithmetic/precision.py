"""The only code that sets a working precision.

FLINT and mpmath each keep one precision for the whole process, so a thread holds a lock for as
long as it relies on one. All arithmetic on balls belongs inside `working_precision`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_lock = RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock that no thread will release
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with FLINT's balls at this precision. Blocks may nest; other threads wait."""
    with _lock, ctx.workprec(bits):
        yield


def working_bits() -> int:
    """The precision of the innermost `working_precision` block."""
    return int(ctx.prec)


@contextmanager
def mpmath_precision(bits: int) -> Iterator[None]:
    """As `working_precision`, for the numbers of mpmath."""
    import mpmath

    with _lock, mpmath.workprec(bits):
        yield
