from hypothesis import find, given

import exactwfa as ew
from exactwfa.testing import strategies
from proofs_checks import naive


@given(strategies.redundant_automata())
def test_a_redundant_automaton_has_its_stated_rank_and_more_states(redundant):
    assert naive.rank(redundant.automaton) == redundant.rank < redundant.automaton.n_states


@given(strategies.ill_conditioned_automata())
def test_an_ill_conditioned_automaton_is_minimal(ill):
    assert naive.rank(ill) == ill.n_states


@given(strategies.sparse_automata(max_states=8))
def test_a_sparse_automaton_has_few_arcs(thin):
    assert thin.n_arcs < 2 * thin.n_states


@given(strategies.related_tasks())
def test_related_tasks_are_distributions_of_their_stated_joint_rank(related):
    assert naive.rank(ew.stack(related.tasks)) == related.joint_rank
    assert all(f.total() == 1 for f in related.tasks)


@given(strategies.stochastic_automata())
def test_a_stochastic_automaton_is_probabilistic(stochastic):
    assert stochastic.is_probabilistic()


@given(strategies.distributions())
def test_a_distribution_adds_up_to_one(distribution):
    assert sum(distribution.values()) == 1


@given(strategies.vector_valued_automata())
def test_a_vector_valued_automaton_gives_tuples(vector):
    assert isinstance(vector(()), tuple)


def test_strategies_shrink():
    assert find(strategies.automata(), lambda f: f.rank() > 1).n_states == 2
    assert find(strategies.redundant_automata(), lambda case: True).automaton.n_states == 2
