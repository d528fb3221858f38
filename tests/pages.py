"""For tests of what people read: awkward symbols, and the programs that render our output."""

import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import exactwfa as ew

SYMBOLS = [
    '<script>"x"',
    "a&amp;b",
    "\\N\\",
    "}$%#_^~{",
    "[*|`]",
    "\\input{x}",
    "two\nlines",
    "é@",
    "ნ",
]
AWKWARD = ew.WFA([1, 0], {symbol: [["-1/2", 1], [0, 1]] for symbol in SYMBOLS[:8]}, [0, 1])
AWKWARD_SMALL = ew.WFA([1], {symbol: [[2]] for symbol in SYMBOLS}, [1])


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def parsed(markup):
    """The tags and the text of some HTML."""
    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed(markup)
    return tags, "".join(text)


def compiled(source, folder):
    """The log of pdfLaTeX, which must succeed."""
    (folder / "page.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-600:]
    return done.stdout
