import re
import signal
import subprocess
import sys

import exactwfa as ew
from tests.cases import sparse
from tests.cli.helpers import TWICE


def test_ctrl_c_while_writing_leaves_the_old_files(run, file, tmp_path, monkeypatch):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    old = file("precious", "old.json")
    monkeypatch.setattr("pathlib.Path.write_bytes", interrupted)
    assert run("minimize", TWICE, "-o", old)[0] == 130
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "precious")


def test_long_work_shows_progress_and_stops_on_ctrl_c(file, tmp_path):
    old = file("precious", "old.json")
    f = sparse(4500, 0, arcs_per_state=2)
    ew.save(f + f.reverse() + f, tmp_path / "hard.json")  # not minimal, so it needs elimination
    command = [sys.executable, "-m", "exactwfa", "minimize", "hard.json", "-o", old]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert re.search("dimension|recurrence", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert old.read_text() == "precious"
