import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from exactwfa.cli.main import main
from tests.engines import ENGINES, using

# Test processes run side by side, and BLAS threads would only fight each other.
threadpool_limits(1)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXACTWFA_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("EXACTWFA_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is absent: set EXACTWFA_DATA to its folder")
    return folder


@pytest.fixture(params=ENGINES)
def engine(request):
    with using(request.param):
        yield


@pytest.fixture
def file(tmp_path):
    def write(content, name="model.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command line, in a scratch folder: gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return command
