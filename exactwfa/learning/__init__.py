"""Spectral and multitask spectral learning."""

from exactwfa.learning.extraction.extract import Extracted, extract
from exactwfa.learning.hankel.empirical import EmpiricalHankel, empirical_hankel
from exactwfa.learning.learners.estimators import MultitaskSpectralLearner, SpectralLearner
from exactwfa.learning.scoring.measures import Measures, measure, next_symbols, pautomac_score
from exactwfa.learning.scoring.repaired import Repaired
from exactwfa.learning.spectral.given_blocks import (
    LearnerReport,
    SpectralResult,
    compare_learner,
    spectral_algorithm,
)
from exactwfa.learning.spectral.relatedness import (
    Perturbation,
    closest_tasks,
    perturbation_bound,
    subspace_distances,
)
from exactwfa.learning.synthetic import related_tasks

__all__ = [
    "EmpiricalHankel",
    "Extracted",
    "LearnerReport",
    "Measures",
    "MultitaskSpectralLearner",
    "Perturbation",
    "Repaired",
    "SpectralLearner",
    "SpectralResult",
    "closest_tasks",
    "compare_learner",
    "empirical_hankel",
    "extract",
    "measure",
    "next_symbols",
    "pautomac_score",
    "perturbation_bound",
    "related_tasks",
    "spectral_algorithm",
    "subspace_distances",
]
