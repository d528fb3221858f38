from hypothesis import given

import exactwfa as ew
from exactwfa.testing import strategies
from proofs_checks import naive


@given(
    strategies.redundant_automata(),
    strategies.ill_conditioned_automata(),
    strategies.sparse_automata(max_states=8),
)
def test_strategies_keep_their_promises_about_rank(redundant, ill, thin):
    assert naive.rank(redundant.automaton) == redundant.rank < redundant.automaton.n_states
    assert naive.rank(ill) == ill.n_states
    assert thin.n_arcs < 2 * thin.n_states


@given(
    strategies.related_tasks(),
    strategies.stochastic_automata(),
    strategies.distributions(),
    strategies.vector_valued_automata(),
)
def test_strategies_keep_their_promises_about_mass(related, stochastic, distribution, vector):
    assert naive.rank(ew.stack(related.tasks)) == related.joint_rank
    assert all(f.total() == 1 for f in related.tasks)
    assert stochastic.is_probabilistic()
    assert sum(distribution.values()) == 1
    assert isinstance(vector(()), tuple)


def test_strategies_shrink():
    from hypothesis import find

    assert find(strategies.automata(), lambda f: f.rank() > 1).n_states == 2
    assert find(strategies.redundant_automata(), lambda case: True).automaton.n_states == 2
