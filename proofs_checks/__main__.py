import argparse
import json
import sys

from proofs_checks import report
from proofs_checks.claims import CLAIMS

parser = argparse.ArgumentParser(prog="python -m proofs_checks", description="Check the claims.")
parser.add_argument(
    "ids", nargs="*", type=str.upper, metavar="ID", help="show the evidence for these"
)
parser.add_argument("--json", action="store_true", help="print a list of objects")
parser.add_argument("--page", action="store_true", help="print the manual's page")
parser.add_argument("--thorough", action="store_true", help="try many more cases")
options = parser.parse_args()
if unknown := [id for id in options.ids if id not in CLAIMS]:
    parser.error(f"there is no claim {unknown[0]}; there are {', '.join(report.claim_ids())}")

sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
cases = report.THOROUGH_CASES if options.thorough else report.DEFAULT_CASES
results = {}
for id in options.ids or report.claim_ids():
    results[id] = CLAIMS[id].run(cases)
    if not (options.json or options.page):
        print((report.details if options.ids else report.line)(id, results[id]), flush=True)
if options.json:
    print(json.dumps([report.as_object(*item) for item in results.items()], indent=2))
elif options.page:
    print(report.page(results), end="")
if unsound := [id for id, result in results.items() if not result.is_sound]:
    sys.exit(f"a correction failed, or a wrong variant passed, in {', '.join(unsound)}")
