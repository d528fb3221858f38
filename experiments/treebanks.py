"""The poster's experiment on part-of-speech sequences: each language in turn is the target."""

import random
from itertools import product
from pathlib import Path

import exactwfa as ew
from exactwfa.learning import closest_tasks
from experiments.comparison import compare, draw, parser, report, run_all


def split(path, seed):
    """80% to train on and 10% to test on. The learners hold out their own validation words."""
    words = ew.load_words(path)
    random.Random(seed).shuffle(words)
    return words[: len(words) * 8 // 10], words[len(words) * 9 // 10 :]


def cell(key):
    paths, target, size, seed = key
    train, test = split(target, seed)
    train = train if size == "all" else train[:size]
    related = [split(path, seed)[0] for path in paths if path != target]
    closest = [related[i] for i in closest_tasks(train, related, 4)]
    return compare(train, test, related, seed, closest)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "folder", type=Path, help="one .upos.txt or else .conllu file a language"
    )
    options = arguments.parse_args()
    paths = tuple(
        sorted(options.folder.glob("*.upos.txt")) or sorted(options.folder.glob("*.conllu"))
    )
    if len(paths) < 2:
        arguments.error("the folder needs at least two treebanks")
    largest, seeds = max(len(split(path, 0)[0]) for path in paths), range(options.seeds)
    sizes = [*(size for size in (100, 500, 1000, 5000) if size < largest), "all"]
    results = run_all(cell, list(product([paths], paths, sizes, seeds)))
    groups = {
        size: [[results[paths, path, size, s] for path in paths] for s in seeds] for size in sizes
    }
    report(groups)
    if options.plot:
        draw(groups, options.plot)
