import re

from markdown_it import MarkdownIt

import exactwfa as ew
from tests.pages import AWKWARD_SMALL, SYMBOLS, parsed

HTML = {"span", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "strong"}
MATHML = {
    "math",
    "mrow",
    "mi",
    "mo",
    "mn",
    "mtext",
    "msub",
    "msup",
    "mtable",
    "mtr",
    "mtd",
    "mspace",
}


def test_symbols_stay_text_in_html():
    tags, text = parsed(ew.explain(AWKWARD_SMALL).html())
    assert tags <= HTML | MATHML
    assert all(symbol.replace("\n", "\\n") in text for symbol in SYMBOLS)


def test_symbols_open_no_tag_cell_or_formula_in_markdown():
    markdown = ew.explain(AWKWARD_SMALL).markdown()
    assert parsed(MarkdownIt().enable("table").render(markdown))[0] <= HTML
    markdown = re.sub(r"(?<=\\begin\{array\})\{c\|c+\}", "", markdown)  # the rule beside labels
    assert {line.count("|") for line in markdown.split("\n")} == {0, 4}
    assert all(len(re.findall(r"(?<!\\)\$", line)) % 2 == 0 for line in markdown.split("\n"))
    assert r"\input" not in markdown
