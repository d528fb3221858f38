import exactwfa as ew


def test_the_states_that_are_kept_stay_in_their_order():
    assert ew.WFA.from_arcs({64: 2, 9: 3}, [], {64: 1, 9: 1}).trim().initial == (3, 2)
