"""`python -m tests.differential CASES [FIRST]` runs so many seeded cases, on all cores."""

import sys
import traceback
from collections import Counter
from multiprocessing import Pool

from threadpoolctl import threadpool_limits

from tests.differential.checks import run_case
from tests.differential.draws import OTHER_FIELDS, RATIONAL

_BATCH = 1000
_FIELDS = [RATIONAL] * len(OTHER_FIELDS) + OTHER_FIELDS  # half of the cases are rational


def _run(numbers):
    threadpool_limits(1)
    fields = [_FIELDS[number % len(_FIELDS)] for number in numbers]
    outcomes = [run_case(n, field=field) for n, field in zip(numbers, fields, strict=True)]
    reports = ["".join(traceback.format_exception(error)) for *_, error in outcomes if error]
    return reports, Counter((field, *x[:2]) for field, x in zip(fields, outcomes, strict=True))


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:], 0][:2])
    cases, total, failed = range(first, first + count), Counter(), 0
    with Pool() as pool:
        batches = (cases[i : i + _BATCH] for i in range(0, count, _BATCH))
        for reports, tally in pool.imap_unordered(_run, batches):
            total, failed = total + tally, failed + len(reports)
            print(*reports, f"{total.total():,} cases, {failed} failed", sep="\n", file=sys.stderr)
    for (field, family, name), cases_run in sorted(total.items()):
        print(f"{field:<13}{family:<10}{name:<14}{cases_run:>9,}")
    sys.exit(bool(failed))
