"""The one reader of tables, for counts, predictions, words and classes. See docs/formats.md.

`read_table` has a module for each step: `splitting`, `headers`, `joining`, `columns` and
`decimals`. At each step, what the user has said decides first, and then what the file shows.
Where two readings remain, the file is refused with the option that would settle it.

Without options, a table is read as follows.

- Delimiter. A tab, semicolon or comma that occurs in most lines separates the cells, with CSV
  quoting. Otherwise spaces do, and the word is everything on the line but the numbers. `the 0,5` is
  ambiguous.
- Header. A first row of names with no numbers is the header. A first row like `0,1` (from pandas),
  `word,2023` or `cat,O5` is ambiguous, and so is a capitalized phrase above single words. So are
  R's headings `x` and `V1`.
- Titles. Those above the header are passed over. With no header, a title needs a blank line after
  it, or must be a phrase in one cell. `header=False` makes every line a row.
- Columns. The header shows them, in any order: by names such as `word`, `token`, `sentence`,
  `text`, `count`, `n`, `p` and `value`, or else by which column holds numbers. An index and further
  columns are passed over. With no header there are no further columns, and the column of numbers
  holds the counts. If every line both starts and ends with what could be a count, the table is
  ambiguous. So is a first column 1, 2, 3, ..., which may number the rows.
- Decimal mark. It is a comma if some value has one. Counts that all look like `1.250` or `1,250`
  are ambiguous.
- Total. A last row of counts that is the sum of the others is ambiguous, whatever its label. Such a
  row could be a coincidence, so it is read as an ordinary word if its label is one letter or the
  sum is from 2 to 9. A sum with a label like `Total` is always ambiguous, even in the first row.
"""

from exactwfa.formats.tables.cells import WORD_NAME, counts_up
from exactwfa.formats.tables.free_text import TextTable, read_text_table
from exactwfa.formats.tables.layout import (
    ASK_COLUMNS,
    ASK_HEADER,
    UNSPECIFIED,
    Layout,
    Row,
    Wanted,
    log,
)
from exactwfa.formats.tables.values import read_table

__all__ = [
    "ASK_COLUMNS",
    "ASK_HEADER",
    "UNSPECIFIED",
    "WORD_NAME",
    "Layout",
    "Row",
    "TextTable",
    "Wanted",
    "counts_up",
    "log",
    "read_table",
    "read_text_table",
]
