"""Spectral learning beside scikit-splearn."""

import numpy as np

import exactwfa as ew
from benchmarks import peers
from benchmarks.timing import DATA, beside, best, heading, row, seconds
from exactwfa.learning import SpectralLearner, pautomac_score


def _splearn_fit(path, rank):
    """Substrings and basis words of up to four letters. Loading the file is not timed."""
    splearn = peers.splearn()
    from splearn.datasets.base import load_data_sample

    sample = load_data_sample(str(path), "Pautomac").data
    learner = splearn.Spectral(rank=rank, lrows=4, lcolumns=4, version="factor", mode_quiet=True)
    elapsed, _ = best(lambda _: learner.fit(sample), budget=0)
    model = learner.automaton
    return elapsed, ew.WFA.from_floats(model.initial, np.array(model.transitions), model.final)


def spectral():
    heading(
        "Spectral learning on PAutomaC",
        "Problem",
        "Rank",
        "Score",
        "splearn's",
        "The target's",
        "Fit",
        "splearn",
        "With the rank chosen",
    )
    for number, rank in ((3, 25), (7, 12), (24, 6)):
        stem = DATA / "pautomac" / f"{number}.pautomac"
        train, test = ew.load_words(f"{stem}.train"), ew.load_words(f"{stem}.test")
        truth = np.loadtxt(f"{stem}_solution.txt")[1:]
        ours, model = best(lambda _, r=rank, train=train: SpectralLearner(r).fit(train).model_)
        choosing, chosen = best(lambda _, train=train: SpectralLearner().fit(train).model_)
        peer = _splearn_fit(f"{stem}.train", rank)
        scores = [
            f"{pautomac_score(f, test, truth):.3f}"
            for f in (model, peer[1], ew.load(f"{stem}_model.txt"), chosen)
        ]
        row(
            number,
            rank,
            *scores[:3],
            seconds(ours),
            beside(ours, peer),
            f"{chosen.n_states}: {scores[3]} in {seconds(choosing)}",
        )


TABLES = [spectral]
