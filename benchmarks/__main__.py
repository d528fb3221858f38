"""`python -m benchmarks TABLE...` prints tables of timings. With no name, it lists the tables."""

import ast
import importlib
import sys
from pathlib import Path


def _tables():
    """Each table's module. They are not imported yet, since each needs peers of its own."""
    for path in sorted(Path(__file__).parent.glob("*.py")):
        for statement in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "TABLES":
                yield from ((table.id, path.stem) for table in statement.value.elts)


modules = dict(_tables())
if not sys.argv[1:] or not set(sys.argv[1:]) <= set(modules):
    sys.exit(f"the tables are: {', '.join(modules)}")
for name in sys.argv[1:]:
    getattr(importlib.import_module(f"benchmarks.{modules[name]}"), name)()
