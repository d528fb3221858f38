import exactwfa as ew


def test_the_three_tasks_of_the_poster():
    a, b, c = (ew.count(letter, "abc") for letter in "abc")
    f1, f2 = "0.5" * a + "0.5" * b, "0.3" * b - "0.6" * c
    assert [f.rank() for f in (f1, f2, c)] == [2, 2, 2]
    assert ew.joint_rank([f1, f2]) == ew.joint_rank([f1, c]) == 3
    assert ew.shared_dimensions([f1, f2]) == 1
