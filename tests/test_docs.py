"""Every example of the manual runs, and prints what the manual shows."""

import copy
import doctest
import importlib
import math
import re
import shlex
import shutil
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

import exactwfa as ew

ROOT = Path(__file__).parents[1]

# A float, or the exact fraction of one. Whole numbers and short fractions are compared as text.
FLOAT = re.compile(r"(-?\d+/\d{6,}|-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]?\d+)")
TOLERANCE = 1e-9  # relative; builds of BLAS differ in the last few of 16 digits
# What rounding leaves of a zero in sums of ordinary size. A smaller number is a real value.
LEAST_NOISE = 1e-20
MOST_NOISE = 1e-13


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
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    first, *rest = re.split(r"```console\n(.*?)```", text, flags=re.DOTALL)
    for commands, prose in [("", first), *zip(rest[::2], rest[1::2], strict=True)]:
        check_commands(commands, run)
        examples = doctest.DocTestParser().get_doctest(prose, names, page.name, str(page), 0)
        runner.run(examples, clear_globs=False)
        names = examples.globs
    assert not runner.failures
    assert runner.tries >= text.count("```python")


def check_commands(block, run):
    for line, shown in re.findall(r"\$ exactwfa (.*)\n((?:(?!\$ ).*\n)*)", block):
        status, out, errors = run(*shlex.split(line, comments=True))
        stated = re.search(r"# exit status (\d+)", line)
        assert status == (int(stated[1]) if stated else 0), (line, errors)
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out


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
    texts = (output.get("text") or output.data["text/plain"] for output in outputs(notebook))
    return " ".join(texts)


def is_noise(x):
    return x == 0 or LEAST_NOISE < abs(x) < MOST_NOISE


def floats_agree(fresh, stored, is_bound):
    x = float(Fraction(fresh))
    y = float(Fraction(stored))
    if "/" in stored:  # a weight from an SVD, whose signs LAPACK is free to choose
        x = math.copysign(x, y)
    both_are_noise = is_noise(x) and is_noise(y) and not is_bound
    return both_are_noise or math.isclose(x, y, rel_tol=TOLERANCE)


def assert_same_output(fresh, stored):
    assert FLOAT.sub(" # ", fresh).split() == FLOAT.sub(" # ", stored).split()
    for new, old in zip(FLOAT.finditer(fresh), FLOAT.finditer(stored), strict=True):
        # A bound on rounding errors is as small as they are, but it is no accident.
        is_bound = stored[: old.start()].rstrip().endswith("allowed")
        assert floats_agree(new[0], old[0], is_bound), f"{new[0]} was {old[0]}"


@pytest.mark.parametrize(
    ("fresh", "stored", "agree"),
    [
        ("0.30000000000000004", "0.3", True),
        ("error -2.2e-16", "error 0.0", True),
        ("-2000000000001/4000000000000", "1000000/2000000", True),
        ("0.24998", "0.24997", False),
        ("-0.5", "0.5", False),
        ("0.0", "1.69e-80", False),
        ("error 1e-09", "error 1e-16", False),
        ("allowed 6.66e-15", "allowed 3.33e-15", False),
        ("1005768/5000000", "1005767/5000000", False),
        ("49657738936018521227", "49657738936018521228", False),
        ("nan", "0.5", False),
    ],
)
def test_only_rounding_may_change_an_output(fresh, stored, agree):
    with nullcontext() if agree else pytest.raises(AssertionError):
        assert_same_output(fresh, stored)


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
    assert_same_output(printed(fresh), printed(stored))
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
    if name.endswith(".quantizing.backoff"):  # whose result has the size of its packed file
        pytest.importorskip("constriction")
    result = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert result.attempted
    assert not result.failed


def test_the_json_example_loads(file):
    [text] = re.findall(
        r"```json\n(.*?)```", (ROOT / "docs" / "formats.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert ew.load(file(text))("b") * 7 == 3


def test_the_api_reference_has_each_public_name_once():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api/*.md"))
    lists = re.findall(r"```\{api\} (\S+)\n(.*?)```", pages, re.DOTALL)
    listed = sorted((module, name) for module, names in lists for name in names.split())
    packages = [
        "",
        ".compression",
        ".learning",
        ".ngrams",
        ".systems",
        ".testing",
        ".testing.strategies",
    ]
    modules = [importlib.import_module(f"exactwfa{package}") for package in packages]
    assert listed == sorted(
        (module.__name__, name) for module in modules for name in module.__all__
    )


def test_the_manual_stays_short():
    """The ledger and the rounding proofs are not counted."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    counted = [page for page in pages if page.name not in ("claims.md", "rounding.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in counted) <= 24_000
