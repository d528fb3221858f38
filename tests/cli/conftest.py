import pytest

from tests.cli.helpers import TWICE


@pytest.fixture
def minimized(run):
    """Writes the files in.daut, out.json and proof.json."""
    run("convert", TWICE, "-o", "in.daut")
    run("minimize", "in.daut", "-o", "out.json", "--certificate", "proof.json")
