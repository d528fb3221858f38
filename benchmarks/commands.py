"""Each command from start to exit, on a small, a dense and a sparse input."""

import subprocess
import sys
import tempfile
from pathlib import Path

import exactwfa as ew
from benchmarks.families import Corpus, Lexicon, Stochastic
from benchmarks.timing import best, heading, row, seconds

_MODELS = {
    "4 states": (Stochastic, 4),
    "128 dense states": (Stochastic, 128),
    "lexicon of 30,000": (Lexicon, 30_000),
}
_ON_MODELS = [
    "rank model.json",
    "info model.json",
    "minimize model.json -o out.json --certificate proof.json",
    "verify proof.json",
    "equiv model.json out.json",
    "eval model.json --words words.txt",
    "total model.json",
    "hankel model.json --length 1",
    "convert model.json -o out.daut",
    "check model.json values.txt --words words.txt",
    "quantize model.json --bits 8",
]


def _time(folder, *line):
    def run(_):
        subprocess.run([sys.executable, *line], cwd=folder, check=True, capture_output=True)

    return seconds(best(run)[0])


def _command(folder, line):
    return _time(folder, "-m", "exactwfa", *line.split())


def _model_folder(root, family, size):
    folder = Path(tempfile.mkdtemp(dir=root))
    f = family(size, folder).f().normalize()
    ew.save(f, folder / "model.json")
    words = f.sample(200)
    lines = (" ".join(map(str, word)) or "\\e" for word in words)
    (folder / "words.txt").write_text("\n".join(lines))
    (folder / "values.txt").write_text("\n".join(repr(float(x)) for x in f.evaluate(words)))
    return folder


def commands():
    with tempfile.TemporaryDirectory() as root:
        folders = [_model_folder(root, *model) for model in _MODELS.values()]
        heading("Commands on a probabilistic model", "Command", *_MODELS)
        floor = "import flint, json; json.load(open('model.json'))"
        row("floor: load FLINT and the JSON", *(_time(x, "-c", floor) for x in folders))
        for line in _ON_MODELS:
            row(f"`{line.split()[0]}`", *(_command(folder, line) for folder in folders))

        heading("Other commands", "Command", "Time")
        for size in Corpus.sizes:
            line = f"learn {Corpus(size, root).as_tokens()} --format tokens -o out.json"
            row(f"`learn`, {size:,} sentences", _command(root, line))
        for size in Lexicon.sizes[:2]:
            line = f"compress {Lexicon(size, root).as_counts()} --no-search"
            row(f"`compress --no-search`, {size:,} words", _command(root, line))
        for line in ("vectors", "draw model.json", "explain minimize model.json", "exercise rank"):
            row(f"`{line.split()[0]}`, small", _command(folders[0], line))


TABLES = [commands]
