"""`python -m tests.differential CASES [FIRST]` runs so many seeded cases, on all cores."""

import sys
import traceback
from collections import Counter
from multiprocessing import Pool

from threadpoolctl import threadpool_limits

from tests.differential.checks import run_case

_BATCH = 1000


def _run(numbers):
    threadpool_limits(1)
    outcomes = list(map(run_case, numbers))
    reports = ["".join(traceback.format_exception(error)) for *_, error in outcomes if error]
    return reports, Counter(outcome[:2] for outcome in outcomes)


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:], 0][:2])
    cases, total, failed = range(first, first + count), Counter(), 0
    with Pool() as pool:
        batches = (cases[i : i + _BATCH] for i in range(0, count, _BATCH))
        for reports, tally in pool.imap_unordered(_run, batches):
            total, failed = total + tally, failed + len(reports)
            print(*reports, f"{total.total():,} cases, {failed} failed", sep="\n", file=sys.stderr)
    for (family, name), cases_run in sorted(total.items()):
        print(f"{family:<10}{name:<12}{cases_run:>9,}")
    sys.exit(bool(failed))
