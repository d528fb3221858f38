"""`python -m benchmarks [TABLE...]` prints the tables of docs/performance.md."""

import sys

from benchmarks import (
    commands,
    compression,
    core,
    learning,
    operations,
    oracle,
    oracle_matrix,
    sequence_code,
)

tables = {
    table.__name__: table
    for table in core.TABLES
    + operations.TABLES
    + commands.TABLES
    + oracle.TABLES
    + oracle_matrix.TABLES
    + sequence_code.TABLES
    + compression.TABLES
    + learning.TABLES
}
for name in sys.argv[1:] or tables:
    if name not in tables:
        sys.exit(f"the tables are: {', '.join(tables)}")
    tables[name]()
