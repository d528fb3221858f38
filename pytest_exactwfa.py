"""A pytest plugin: a failed `assert f == g` on automata shows a shortest counterexample.

It lives outside the package, so that projects which never import exactwfa load nothing of it.
"""

import sys


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    ew = sys.modules.get("exactwfa")
    if ew is None or not (isinstance(left, ew.WFA) and isinstance(right, ew.WFA)):
        return None
    if op == "!=":
        detail = "they are the same function on every word"
    elif left.n_outputs != right.n_outputs:
        detail = f"they have {left.n_outputs} and {right.n_outputs} outputs"
    else:
        detail = str(ew.counterexample(left, right))
    return [f"{left!r} {op} {right!r}", detail] if op in ("==", "!=") else None
