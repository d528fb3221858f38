"""What the conformance suites share: run the cases, shrink a failure, and print it as code."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

Case = TypeVar("Case")

_MOST_SHRINKS = 1500


class Fault(NamedTuple):
    description: str
    arguments: dict[str, Any]  # of the call that went wrong


def run_suite(
    function: Callable[..., Any],
    cases: Iterable[Case],
    fault_in: Callable[[Case], Fault | None],
    smaller: Callable[[Case], Iterable[Case]],
) -> None:
    __tracebackhide__ = True
    for number, case in enumerate(cases, 1):
        if fault := fault_in(case):
            fault = _shrunk(case, fault, fault_in, smaller)
            name = getattr(function, "__name__", "")
            name = name if name.isidentifier() else "function"
            lines = [f"{key} = {_as_code(value)}" for key, value in fault.arguments.items()]
            code = ["import numpy as np", *lines, f"{name}({', '.join(fault.arguments)})"]
            raise AssertionError(
                f"{name} fails case {number}, shrunk here.\n{fault.description}\n\nTo reproduce:\n"
                + "\n".join(f"    {line}" for line in code)
            )


def _shrunk(
    case: Case,
    fault: Fault,
    fault_in: Callable[[Case], Fault | None],
    smaller: Callable[[Case], Iterable[Case]],
) -> Fault:
    candidates = iter(smaller(case))
    for _ in range(_MOST_SHRINKS):
        if (candidate := next(candidates, None)) is None:
            break
        if found := fault_in(candidate):
            fault, candidates = found, iter(smaller(candidate))
    return fault


def _as_code(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    if not value.size:
        return f"np.zeros({value.shape})"
    return f"np.array({value.tolist()}{f', dtype=np.{value.dtype}' * (value.dtype != float)})"


def call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """The result on copies of the arguments, or a Fault if it raises or changes them."""
    copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments.values()]
    try:
        with np.errstate(all="ignore"):
            result = function(*copies)
    except Exception as error:
        return Fault(f"It raised {error!r}.", arguments)
    for (name, value), copy in zip(arguments.items(), copies, strict=True):
        if isinstance(value, np.ndarray) and not np.array_equal(value, copy):
            return Fault(f"It changed its argument {name}.", arguments)
    return result
