"""Every example of the manual runs, and prints what the manual shows."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_page(page, run, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for line, shown in re.findall(r"\$ exactwfa (.*)\n((?:(?!\$ ).*\n)*)", block):
            printed = run(*shlex.split(line))[1]
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    result = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.ELLIPSIS
    )
    assert not result.failed
    assert result.attempted >= text.count("```python")
