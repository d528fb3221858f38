"""What the conformance suites share: run the cases, shrink a failure, and print it as code."""

from __future__ import annotations

import contextvars
import ctypes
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
_MOST_SHRINKS = 1500
_WATCH_INTERVAL = 0.05


class Fault(NamedTuple):
    description: str
    arguments: dict[str, Any]  # of the call that went wrong


class Subject:
    """The function under test."""

    def __init__(self, function: Callable[..., object], timeout: float | None) -> None:
        timeout = None if timeout is None else to_float(real_value(timeout))
        if timeout is not None and timeout <= 0:
            raise InputError("the timeout is a positive number of seconds, or None")
        self._function, self._timeout = function, timeout
        name = getattr(function, "__name__", "")
        self._name = name if name.isidentifier() else "function"
        self._running: tuple[float, dict[str, Any]] | None = None

    def call(self, arguments: dict[str, Any]) -> Any:
        """The result on copies of the arguments, or a Fault if it raises or changes them."""
        copies = [x.copy() if isinstance(x, np.ndarray | list) else x for x in arguments.values()]
        self._running = time.monotonic(), arguments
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
                if fault := fault_in(case):
                    smallest = _shrunk(case, fault, fault_in, smaller)
                    return f"fails case {number}, shrunk here", smallest
            return None

        if failure := self._watched(first_failure):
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

        worker = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
        worker.start()
        try:
            while not wait([outcome], _WATCH_INTERVAL).done:
                if (running := self._running) and time.monotonic() - running[0] > self._timeout:
                    advice = "If it is only slow, pass a larger timeout."
                    fault = Fault(f"It ran for over {self._timeout:g} s. {advice}", running[1])
                    return "hangs", fault
            return outcome.result()
        finally:
            if not outcome.done():  # it stops at its next line of Python, and frees its core
                stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
                stop(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit))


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
    dtype = "" if value.dtype == float else f", dtype=np.{value.dtype}"
    return f"np.array({value.tolist()}{dtype})"
