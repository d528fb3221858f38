import subprocess
import sys


def test_the_pytest_plugin(file, tmp_path):
    file(
        "def test_light():\n    import sys\n    assert 'flint' not in sys.modules\n"
        "def test_it():\n    from exactwfa import WFA\n"
        "    assert WFA.from_expression('a*') == WFA.from_expression('a?')\n",
        "test_user.py",
    )
    out = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "the functions differ on aa: 1 against 0" in out
    assert "1 failed, 1 passed" in out
