"""The poster's synthetic experiment: five tasks that share ten dimensions."""

from itertools import product

from exactwfa.learning import related_tasks
from experiments.comparison import compare, draw, parser, report, run_all

OWN, SIZES = (0, 5, 10), (100, 500, 5000)


def cell(key):
    own, size, seed = key
    target, *others = related_tasks(5, 10, own, range(6), seed=seed)
    related = [f.sample(5000, seed=100 + i) for i, f in enumerate(others)]
    return compare(target.sample(size, seed=1), target.sample(2000, seed=2), related, seed)


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    seeds = range(options.seeds)
    results = run_all(cell, list(product(OWN, SIZES, seeds)))
    groups = {
        own: {size: [[results[own, size, s]] for s in seeds] for size in SIZES} for own in OWN
    }
    report({f"{size}, d_T = {own}": groups[own][size] for own in OWN for size in SIZES})
    if options.plot:
        draw(groups[5], options.plot)
