"""Every example of the manual runs, and prints what the manual shows."""

import ast
import doctest
import importlib
import json
import re
import shlex
from pathlib import Path

import matplotlib
import pytest

import exactwfa as ew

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
            status, printed, errors = run(*shlex.split(line, comments=True))
            stated = re.search(r"# exit status (\d+)", line)
            assert status == (int(stated[1]) if stated else 0), (line, errors)
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    result = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.ELLIPSIS
    )
    assert not result.failed
    assert result.attempted >= text.count("```python")


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/examples/*.ipynb")), ids=lambda p: p.stem)
def test_lesson(path, monkeypatch):
    """The lessons assert their own morals. Each must also show a picture."""
    matplotlib.use("agg")
    pictures, names = [], {}
    monkeypatch.setattr(
        "matplotlib.pyplot.show", lambda: pictures.append(matplotlib.pyplot.close())
    )
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *body, last = ast.parse("".join(cell["source"])).body
            if isinstance(last, ast.Expr):
                last = ast.parse(f"shown = {ast.unparse(last)}").body[0]
            exec(ast.unparse(ast.Module([*body, last], [])), names)
            if isinstance(shown := names.pop("shown", None), ew.WFA):
                pictures.append(ew.draw(shown, "dot"))
    assert pictures


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("exactwfa/**/*.py")) if b">>> " in path.read_bytes()],
    ids=lambda path: path.stem,
)
def test_docstring_examples(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    result = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert result.attempted
    assert not result.failed


def test_the_json_example_loads(file):
    [text] = re.findall(
        r"```json\n(.*?)```", (ROOT / "docs" / "formats.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert ew.load(file(text))("b") * 7 == 3
