"""Every example of the manual runs, and prints what the manual shows."""

import copy
import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

import exactwfa as ew

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda p: p.name
)
def test_page(page, run, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    text = page.read_text(encoding="utf-8")
    if re.search(r"^(>>>|\$ exactwfa) .*\.ewz", text, re.MULTILINE):
        pytest.importorskip("constriction")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for line, shown in re.findall(r"\$ exactwfa (.*)\n((?:(?!\$ ).*\n)*)", block):
            status, out, errors = run(*shlex.split(line, comments=True))
            stated = re.search(r"# exit status (\d+)", line)
            assert status == (int(stated[1]) if stated else 0), (line, errors)
            assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out
    result = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.ELLIPSIS
    )
    assert not result.failed
    assert result.attempted >= text.count("```python")


@pytest.fixture(scope="module")
def kernel():
    """The lessons share one kernel, which saves each of them the time of its imports."""
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)(cwd=str(ROOT))
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def printed(notebook):
    """Without floats and their exact fractions, whose last digits depend on the machine."""
    texts = (output.get("text") or output.data["text/plain"] for output in outputs(notebook))
    return re.sub(r"-?\d+\.\d*(e[-+]?\d+)?|-?\d{6,}", "#", " ".join(texts)).split()


def has_picture(notebook):
    return any("image/png" in output.get("data", {}) for output in outputs(notebook))


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/examples/*.ipynb")), ids=lambda p: p.stem)
def test_lesson(path, kernel):
    """After a change, store the new outputs with `jupyter execute --inplace LESSON`."""
    stored = nbformat.read(path, as_version=4)
    fresh = copy.deepcopy(stored)
    fresh.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    client = NotebookClient(fresh, km=kernel, timeout=120)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    assert printed(fresh) == printed(stored)
    assert has_picture(stored)
    assert has_picture(fresh) or not shutil.which("dot")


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
