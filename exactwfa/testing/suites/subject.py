"""What the conformance suites share: run the cases, shrink a failure, and print it as code.

The suites do not shrink with Hypothesis. It is only an extra, and although it does about as well on
small cases, it is much slower on long words and cannot hold an automaton with thousands of weights.
"""

from __future__ import annotations

import contextvars
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.weights import real_value, to_float
from exactwfa.errors import InputError

Array: TypeAlias = NDArray[Any]
Case = TypeVar("Case")

TIMEOUT = 20.0  # seconds for one call: enough for a first call that compiles something
_MOST_SHRINKS = 1500  # candidates tried, so that a slow function still gets its report
_WATCH_INTERVAL = 0.05  # seconds between two looks at the running call


class Fault(NamedTuple):
    description: str
    arguments: dict[str, Any]  # of the call that went wrong


class _Abandoned(BaseException):
    """Ends a worker for which nobody waits. No `except Exception` on its way may hold it up."""


class _Call(NamedTuple):
    started: float
    arguments: dict[str, Any]


class Subject:
    """The function under test."""

    def __init__(self, function: Callable[..., object], timeout: float | None) -> None:
        timeout = None if timeout is None else to_float(real_value(timeout))
        if timeout is not None and timeout <= 0:
            raise InputError("the timeout is a positive number of seconds, or None")
        self._function = function
        self._timeout = timeout
        name = getattr(function, "__name__", "")
        self._name = name if name.isidentifier() else "function"
        self._running: _Call | None = None
        self._abandoned: set[threading.Thread] = set()

    def call(self, arguments: dict[str, Any]) -> Any:
        """The result on copies of the arguments, or a Fault if it raises or changes them."""
        if threading.current_thread() in self._abandoned:
            raise _Abandoned
        copies = [x.copy() if isinstance(x, np.ndarray | list) else x for x in arguments.values()]
        self._running = _Call(time.monotonic(), arguments)
        try:
            with np.errstate(all="ignore"):
                result = self._function(*copies)
        except Exception as error:
            return Fault(f"It raised {error!r}.", arguments)
        finally:
            self._running = None
        for (name, value), copy in zip(arguments.items(), copies, strict=True):
            if isinstance(value, np.ndarray) and not np.array_equal(value, copy):
                return Fault(f"It changed its argument {name}.", arguments)
        return result

    def check(
        self,
        cases: Iterable[Case],
        fault_in: Callable[[Case], Fault | None],
        smaller: Callable[[Case], Iterable[Case]],
    ) -> None:
        """Raise AssertionError with the first case that fails, made as small as it will go."""
        __tracebackhide__ = True

        def first_failure() -> tuple[str, Fault] | None:
            for number, case in enumerate(cases, 1):
                fault = fault_in(case)
                if fault:
                    smallest = _shrunk(case, fault, fault_in, smaller)
                    return f"fails case {number}, shrunk here", smallest
            return None

        failure = self._watched(first_failure)
        if failure:
            headline, (description, arguments) = failure
            lines = [f"{key} = {_as_code(value)}" for key, value in arguments.items()]
            code = ["import numpy as np", *lines, f"{self._name}({', '.join(arguments)})"]
            report = f"{self._name} {headline}.\n{description}\n\nTo reproduce:"
            raise AssertionError("\n    ".join([report, *code]))

    def _watched(self, job: Callable[[], tuple[str, Fault] | None]) -> tuple[str, Fault] | None:
        """The job runs in a thread of its own, so that this one can report a call that hangs."""
        if self._timeout is None:
            return job()
        outcome: Future[tuple[str, Fault] | None] = Future()

        def work() -> None:
            try:
                outcome.set_result(job())
            except BaseException as error:
                outcome.set_exception(error)

        # The copied context carries the caller's settings into the thread.
        worker = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
        worker.start()
        try:
            while not wait([outcome], _WATCH_INTERVAL).done:
                running = self._running  # read once, since the worker changes it
                if running and time.monotonic() - running.started > self._timeout:
                    advice = "If it is only slow, pass a larger timeout."
                    fault = Fault(
                        f"It ran for over {self._timeout:g} s. {advice}", running.arguments
                    )
                    return "hangs", fault
            return outcome.result()
        finally:
            # Python cannot safely stop a thread. This one ends in place of its next call, and
            # as a daemon it does not keep the program alive if the present call never returns.
            if not outcome.done():
                self._abandoned.add(worker)


def _shrunk(
    case: Case,
    fault: Fault,
    fault_in: Callable[[Case], Fault | None],
    smaller: Callable[[Case], Iterable[Case]],
) -> Fault:
    """Move to the first smaller case that still fails, until none does."""
    candidates = iter(smaller(case))
    for _ in range(_MOST_SHRINKS):
        candidate = next(candidates, None)
        if candidate is None:
            break
        found = fault_in(candidate)
        if found:
            fault = found
            candidates = iter(smaller(candidate))
    return fault


def _as_code(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    if not value.size:
        return f"np.zeros({value.shape})"
    dtype = "" if value.dtype == float else f", dtype=np.{value.dtype}"
    return f"np.array({value.tolist()}{dtype})"
