import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import signal

import exactwfa as ew
from exactwfa.learning import extract


def linear_rnn(n, letters, outputs=(), dtype=np.float32):
    rng = np.random.default_rng(n)
    initial = rng.normal(size=n).astype(dtype)
    transitions = (rng.normal(size=(letters, n, n)) * 0.7 / math.sqrt(n * letters)).astype(dtype)
    final = rng.normal(size=(n, *outputs)).astype(dtype)

    def function(word):
        state = initial
        for letter in word:
            state = state @ transitions[letter]
        return state @ final

    return function, ew.WFA.from_floats(initial, transitions, final)


def nonlinear_rnn(word):
    state = np.array([0.5, -0.2, 0.1])
    for letter in word:
        state = np.tanh(np.roll(state, 1) * 1.5 + state * (0.7 if letter == "a" else -0.9) + 0.1)
    return np.float32(state[0] * 0.5 ** len(word))


@pytest.mark.parametrize(
    ("n", "letters", "outputs", "dtype", "error"),
    [
        (12, 3, (), np.float32, 1e-4),
        (12, 3, (), np.float64, 1e-11),
        (6, 2, (3,), np.float32, 1e-4),
        (4, 2, (1,), np.float32, 1e-4),
        (3, 1, (), np.float64, 1e-10),
    ],
)
def test_a_linear_rnn(n, letters, outputs, dtype, error):
    function, target = linear_rnn(n, letters, outputs, dtype)
    result = extract(function, range(letters))
    assert (result.automaton.n_states, result.precision) == (n, dtype.__name__)
    assert result.has_gap and result.is_settled
    assert ew.l2_distance(result.automaton, target) < error
    assert 0 < result.error < error
    assert "floating point" in repr(result)


def test_a_sparse_function_whose_states_only_long_words_reach():
    # Only the words that follow the cycle have a value: one in 8^12 at length 12.
    cycle = "abcdefghhgca"
    arcs = [(i, letter, (i + 1) % 12, "1/3") for i, letter in enumerate(cycle)]
    target = ew.WFA.from_arcs({0: 1}, arcs, {i: i + 1 for i in range(0, 12, 2)})
    result = extract(lambda word: np.float32(target(word)), "abcdefgh")
    assert result.automaton.n_states == target.rank()
    assert ew.l2_distance(result.automaton, target) < 1e-5
    assert result.n_long_nonzero >= 4
    assert result.long_error < 1e-4


def test_a_state_of_tiny_values_is_found():
    def function(word):
        return np.float32(0.3 ** len(word) * (1e-12 if "b" in word else 1))

    result = extract(function, "ab")
    assert result.automaton.n_states == 2
    # The weights are float64, whose rounding is 1e-4 of a value that is 1e-12 of the others.
    assert float(result.automaton("abab")) == pytest.approx(function("abab"), rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("function", "states"),
    [
        (lambda word: word.count("ab"), 3),
        (lambda word: float(len(word) ** 2), 3),
        (lambda word: np.float32(int("0" + word.replace("a", "0").replace("b", "1"), 2)), 2),
        (lambda word: word.count("a") % 3 == 0, 3),
        (lambda word: float(word == "a" * 12), 13),
    ],
)
def test_counting(function, states):
    automaton = extract(function, "ab").automaton
    assert automaton.n_states == states
    for word in ("a" * 12, "abb" * 12):
        assert float(automaton(word)) == pytest.approx(float(function(word)), rel=1e-4, abs=1e-9)


def test_the_zero_function():
    result = extract(lambda word: 0.0, "ab")
    assert (result.automaton.n_states, result.error, result.n_nonzero) == (0, 0, 0)
    assert "no word whose value is not zero" in repr(result)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_precision_of_python_floats(dtype):
    result = extract(lambda w: float(dtype(0.9 ** len(w) + 0.7 ** w.count("a"))), "ab")
    assert (result.precision, result.automaton.n_states) == (dtype.__name__, 2)


def test_noise_that_the_bits_do_not_show():
    function, target = linear_rnn(5, 2)
    result = extract(lambda word: float(function(word)) / 3, range(2), max_queries=20_000)
    assert (result.automaton.n_states, result.has_gap) == (5, True)
    assert float(3 * result.automaton([0, 1])) == pytest.approx(float(target([0, 1])), rel=1e-4)


def test_a_nonlinear_rnn_has_no_gap_and_an_honest_error():
    result = extract(nonlinear_rnn, "ab", max_queries=10_000)
    assert not result.has_gap
    assert "no clear gap" in repr(result)
    assert result.long_error > 1e-3
    assert float(result.automaton("ab")) == pytest.approx(nonlinear_rnn("ab"), abs=0.01)


def test_a_gap_above_the_noise_is_pointed_out():
    def function(word):
        return np.float32(0.5 ** len(word) * (word.count("a") % 2) + 1e-2 * nonlinear_rnn(word))

    assert "states=2 cuts at a gap" in repr(extract(function, "ab", max_queries=5000))


def test_exact_values_are_not_taken_for_rounded_ones():
    assert extract(lambda word: 2.0 ** len(word) * word.count("b"), "ab").precision == "float64"


def test_a_given_number_of_states():
    function, target = linear_rnn(8, 2)
    result = extract(function, range(2), 5)
    assert (result.automaton.n_states, result.has_gap) == (5, False)
    best = ew.l2_distance(ew.approximate(target, states=5).automaton, target)
    assert ew.l2_distance(result.automaton, target) < 2 * float(best)
    with pytest.raises(ew.InputError, match="only 8 stand above the noise"):
        extract(function, range(2), 9)


@pytest.mark.parametrize(("letters", "limit"), [(3, 1000), (3, 4000), (100, 1000)])
def test_each_word_is_asked_once_within_the_limit(letters, limit):
    function, _ = linear_rnn(40, letters)
    asked = Counter()

    def counted(word):
        asked[word] += 1
        return function(word)

    result = extract(counted, range(letters), max_queries=limit)
    assert asked.total() == len(asked) == result.n_queries <= limit
    assert "stopped at its limit" in repr(result)
    assert max(map(len, asked)) > result.fitted_length


def test_batches_and_seeds():
    function, _ = linear_rnn(4, 2)
    single = extract(function, range(2), seed=3)
    batched = extract(lambda ws: np.array(list(map(function, ws))), [0, 1], batched=True, seed=3)
    assert single == batched
    assert extract(function, range(2), seed=4).error != single.error


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda word: math.nan if word == "ab" else 1.0, {}, "gave nan on ab"),
        (lambda word: -math.inf, {}, "gave -inf"),
        (lambda word: None, {}, "not a real number"),
        (lambda word: "1", {}, "not a real number"),
        (lambda word: 1j, {}, "not a real number"),
        (lambda word: [1.0] * (len(word) + 1), {}, "has the shape"),
        (lambda words: 1.0, {"batched": True}, "one value for each"),
        (lambda words: [1.0], {"batched": True}, "one value for each"),
        (len, {"max_queries": 5}, "max_queries"),
        (3, {}, "expected a function"),
    ],
)
def test_bad_input(function, options, message):
    with pytest.raises(ew.InputError, match=message):
        extract(function, "ab", **options)


def test_given_words_reveal_states_that_a_search_cannot_find():
    target = ew.WFA.from_expression("(<1/2>a)* + <1/8>hgbdfceghb")

    def function(word):
        return 0.5 ** len(word) if set(word) <= {"a"} else (word == "hgbdfceghb") / 8

    assert extract(function, "abcdefgh").automaton.n_states == 1
    result = extract(function, "abcdefgh", words=["a", "hgbdfceghb", "a"])
    assert result.automaton.n_states == target.rank()
    assert ew.l2_distance(result.automaton, target) < 1e-12
    with pytest.raises(ew.InputError, match="z"):
        extract(function, "abcdefgh", words=["z"])


def impulse_response(order, cutoff):
    return signal.sosfilt(signal.butter(order, cutoff, output="sos"), np.arange(8000) == 0)


def terms_of(automaton, count):
    state, (matrix,), final = automaton.to_numpy()
    terms = []
    for _ in range(count):
        terms.append(state @ final)
        state = state @ matrix
    return np.array(terms)


def relative_error(automaton, terms):
    return np.linalg.norm(terms_of(automaton, len(terms)) - terms) / np.linalg.norm(terms)


def noise(word):
    return random.Random(repr(word)).gauss(0, 1)


TIMES = np.arange(8000)
SLOW_WAVES = np.cos(0.01 * TIMES) + np.cos(0.02 * TIMES)
NOISES = {
    "float32 over 3": lambda value, word: float(np.float32(3 * value)) / 3,
    "added": lambda value, word: value + 1e-4 * noise(word),
    "relative": lambda value, word: value * (1 + 1e-4 * noise(word)),
    "six decimals": lambda value, word: round(value, 6),
}


def delayed(delay):
    return 0.9 ** (TIMES - delay).clip(0) * (delay <= TIMES)


@pytest.mark.parametrize(
    ("terms", "states"),
    [
        (impulse_response(6, 0.01), 7),
        (impulse_response(4, 0.02), 5),
        (SLOW_WAVES, 4),
        (delayed(30), 31),
        (delayed(250), 251),
    ],
)
def test_slow_and_delayed_sequences(terms, states):
    result = extract(lambda word: terms[len(word)], "a")
    assert result.automaton.n_states == states
    assert relative_error(result.automaton, terms) < 1e-9


def test_a_faint_state_between_a_gap_and_the_rounding():
    terms = impulse_response(4, 0.02)
    result = extract(lambda word: np.float32(terms[len(word)]), "a")
    assert relative_error(result.automaton, terms) < 1e-7


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize(("terms", "states"), [(SLOW_WAVES, 4), (delayed(30), 31)])
def test_noise_on_one_letter_is_not_fitted(terms, states, kind):
    result = extract(lambda word: NOISES[kind](terms[len(word)], word), "a")
    assert result.automaton.n_states == states
    assert relative_error(result.automaton, terms) < 1e-3


@pytest.mark.parametrize("kind", NOISES)
def test_noise_on_several_letters_is_not_fitted(kind):
    function, target = linear_rnn(3, 2, dtype=np.float64)
    result = extract(lambda w: NOISES[kind](function(w), w), range(2), max_queries=10_000)
    assert result.automaton.n_states == 3
    assert ew.l2_distance(result.automaton, target) < 1e-3


def test_the_longest_word_of_a_growing_function_does_not_decide_alone():
    def function(word):
        return 2.0 ** word.count("a") + (-1) ** word.count("b")

    result = extract(lambda word: function(word) + 1e-4 * noise(word), "ab", max_queries=20_000)
    assert result.automaton.n_states == 2
    for word in ("", "b", "abba", "ab" * 15):
        assert float(result.automaton(word)) == pytest.approx(function(word), rel=1e-3, abs=1e-3)


def test_slow_states_on_several_letters():
    def function(word):
        return math.cos(0.01 * word.count("a")) + math.cos(0.02 * len(word))

    automaton = extract(lambda word: np.float32(function(word)), "ab").automaton
    assert automaton.n_states == 4
    assert float(automaton("aab" * 100)) == pytest.approx(function("aab" * 100), abs=1e-4)


def test_the_error_on_one_letter_counts_the_fitted_terms():
    taps = signal.firwin(21, 0.3)
    terms = np.concatenate([taps, np.zeros(8000)])
    result = extract(lambda word: terms[len(word)], "a", states=5)
    true_error = relative_error(result.automaton, terms)
    assert true_error > 0.01
    assert result.error == result.fitted_error == pytest.approx(true_error, rel=0.01)
    assert result.largest_error == pytest.approx(abs(terms_of(result.automaton, 21) - taps).max())


def test_too_many_states_on_one_letter_are_reported():
    terms = delayed(450)
    result = extract(lambda word: terms[len(word)], "a")
    assert not result.is_settled
    assert result.long_error > 0.5
    assert "no word whose value is not zero" not in repr(result)


@pytest.mark.parametrize("batched", [False, True])
def test_a_table_that_ends(batched):
    table = [0.9**n + (-0.5) ** n for n in range(40)]

    def function(given):
        return [table[len(word)] for word in given] if batched else table[len(given)]

    result = extract(function, "a", batched=batched)
    assert relative_error(result.automaton, np.array(table)) < 1e-12
    assert result.fitted_length < result.tested_length < 40
    assert "failed at length 40 (IndexError" in repr(result)


@pytest.mark.parametrize("alphabet", ["a", "ab"])
def test_max_length_keeps_the_words_short(alphabet):
    lengths = []

    def function(word):
        lengths.append(len(word))
        return 0.5 ** len(word) + 0.9 ** word.count("a")

    assert extract(function, alphabet, max_length=10).automaton.n_states == 2
    assert max(lengths) <= 30


def test_a_sparse_function_warns_of_hidden_states():
    assert "may hide states" in repr(extract(lambda word: float(word == "abc"), "abc"))
    assert "may hide states" not in repr(extract(lambda word: 0.3 ** len(word), "abc"))


@pytest.mark.parametrize(("number", "has_sample", "seed"), [(2, True, 0), (18, False, 5)])
def test_pautomac_targets_with_rare_states(data, number, has_sample, seed):
    target = ew.load(data / "pautomac" / f"{number}.pautomac_model.txt")
    initial, transitions, final = target.to_numpy()
    sample = ew.load_words(data / "pautomac" / f"{number}.pautomac.test") if has_sample else ()

    def function(word):
        state = initial
        for letter in word:
            state = state.dot(transitions[letter])
        return np.float32(state.dot(final))

    result = extract(function, target.alphabet, words=sample, seed=seed)
    assert result.automaton.n_states == target.rank()


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize("rate", [0.6, 0.75, 0.9])
def test_noise_on_a_sequence_that_dies_out_is_not_fitted(rate, kind):
    terms = rate**TIMES * (1 + np.cos(TIMES))
    result = extract(lambda word: NOISES[kind](terms[len(word)], word), "a")
    assert result.automaton.n_states == 3
    assert relative_error(result.automaton, terms) < 1e-3
