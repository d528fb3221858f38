"""`python -m tests.mutation [FILE[:LINE]...]` lists the mutants that no test catches.

By default it takes `arithmetic`, `linalg`, `kernels` and the verifier. Each mutant runs in a
forked process, against the tests that reach its line: first those that caught others, then the
quickest, for `EXACTWFA_MUTANT_SECONDS` in all. It needs Linux.
"""

import gc
import importlib
import multiprocessing
import os
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from types import FunctionType

import coverage
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings

from tests.mutation.mutants import mutants

_SOURCES = [f"exactwfa/{name}" for name in ("arithmetic", "linalg", "kernels", "verifier.py")]
_SLOW_OR_OUTSIDE = (
    "not (test_claims or test_docs or test_subject.py or test_evaluators.py or test_reducers.py"
    " or capped or ctrl_c)"
)
_SECONDS = float(os.environ.get("EXACTWFA_MUTANT_SECONDS", "5"))  # of tests, for each mutant


def _passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False))


def _install(path, mutant):
    """Give the live function the faulty code, so that every reference to it is affected."""
    name = ".".join(path.with_suffix("").parts)
    scope, function = dict(vars(importlib.import_module(name))), mutant.function
    exec(mutant.source(), scope)
    first_line = min(node.lineno for node in [function, *function.decorator_list])
    _FUNCTIONS[str(path.resolve()), first_line, function.name].__code__ = scope[
        function.name
    ].__code__


def _all_pass(items, log):
    resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
    spent = 0
    for item in items:
        if (spent := spent + _TIMES[item]) > _SECONDS:
            break
        os.write(log, f"{item.nodeid}\n".encode())
        signal.setitimer(signal.ITIMER_PROF, 1.5 + 4 * _TIMES[item])  # an endless loop is caught
        if not _passes(item):
            return False
    return True


def _is_caught(job):
    path, mutant = _JOBS[job]
    reaching = _REACHING[path][mutant.line] or _REACHING[path][mutant.line - 1]
    items = [item for item in _ITEMS if item.nodeid in reaching]
    items.sort(key=lambda item: (-_CATCHES[path, item.nodeid], _TIMES[item]))
    reader, writer = os.pipe()
    if not os.fork():
        try:
            _install(path, mutant)
            os._exit(not _all_pass(items, writer))
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as started:
        last = started.read().splitlines()[-1:]
    if is_caught := os.wait()[1] != 0:
        assert last, f"{path}:{mutant} could not be installed"
        _CATCHES[path, *last] += 1
    return job, is_caught


_JOBS, _ITEMS, _FUNCTIONS, _TIMES, _REACHING, _CATCHES = [], [], {}, {}, {}, Counter()


class _Plugin:
    def pytest_sessionstart(self):
        """Shrinking a failure would only cost time."""
        settings.register_profile("mutants", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("mutants")

    def pytest_runtest_makereport(self, call):
        """So would a traceback."""
        outcome = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport("", ("", 0, ""), {}, outcome, None, call.when)

    def pytest_runtestloop(self, session):
        tracer = coverage.Coverage(data_file=None, include=["exactwfa/*"])
        with tracer.collect():
            for item in session.items:
                tracer.switch_context(item.nodeid)
                _passes(item)
        for item in session.items:
            start = time.perf_counter()
            if _passes(item):  # and was not skipped
                _TIMES[item] = time.perf_counter() - start
                _ITEMS.append(item)
        print(f"{len(_ITEMS)} of {len(session.items)} tests pass unmutated", flush=True)
        for path in {path for path, _ in _JOBS}:
            lines = tracer.get_data().contexts_by_lineno(str(path.resolve()))
            _REACHING[path] = defaultdict(set, {line: set(x) for line, x in lines.items()})
        for live in gc.get_objects():
            if type(live) is FunctionType:
                code = live.__code__
                _FUNCTIONS[code.co_filename, code.co_firstlineno, code.co_name] = live
        gc.freeze()
        caught = Counter()
        with multiprocessing.get_context("fork").Pool() as pool:
            for job, is_caught in pool.imap(_is_caught, range(len(_JOBS)), 10):
                caught[is_caught] += 1
                if not is_caught:
                    print("{}:{}".format(*_JOBS[job]), flush=True)
        print(f"{caught[True]:,} of {caught.total():,} mutants were caught")
        return True


if __name__ == "__main__":
    for argument in sys.argv[1:] or _SOURCES:
        name, _, line = argument.partition(":")
        for path in sorted(Path(name).rglob("*.py")) or [Path(name)]:
            found = mutants(path.read_text(encoding="utf-8"))
            _JOBS += [(path, mutant) for mutant in found if line in ("", str(mutant.line))]
    print(f"{len(_JOBS):,} mutants", flush=True)
    options = ["-qs", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    pytest.main([*options, "-k", _SLOW_OR_OUTSIDE], [_Plugin()])
