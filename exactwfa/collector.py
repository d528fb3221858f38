"""Large sparse jobs make millions of small containers and no cycles. Python's cycle collector
would spend a third of their time looking them over."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def without_collector(job: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(job)
    def paused(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not gc.isenabled():
            return job(*arguments, **options)
        try:
            gc.disable()
            return job(*arguments, **options)
        finally:
            gc.enable()

    return paused
