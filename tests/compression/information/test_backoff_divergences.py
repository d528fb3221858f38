"""Entropy and divergences of back-off models, against a dense computation in mpmath."""

import gc
import itertools
import math
import pickle
import random
import weakref
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactwfa as ew
from exactwfa.compression import cross_entropy, entropy, kl
from exactwfa.compression.backoff.balls import Balls, group_sums
from exactwfa.compression.backoff.chain import Chain
from exactwfa.compression.backoff.means import means_of
from exactwfa.compression.backoff.summary import state_sums
from exactwfa.compression.backoff.visits import expected_uses
from exactwfa.ngrams import BackoffModel
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import Trie

NEVER = -math.inf


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(50):
        yield


class Naive:
    """A dictionary from n-grams to their two logarithms, read by the definition."""

    def __init__(self, entries):
        self.entries = {tuple(text.split()): pair for text, pair in entries.items()}
        self.order = max(map(len, self.entries))
        self.words = sorted(ngram[0] for ngram in self.entries if len(ngram) == 1)

    def model(self):
        levels = [[x for x in self.entries if len(x) == n] for n in range(1, self.order + 1)]
        levels = [level for level in levels if level]
        rows = [np.array([[self.words.index(w) for w in x] for x in level]) for level in levels]
        trie, nodes = Trie.of(self.words, rows)
        logs = np.full(trie.n_nodes, np.nan)
        backoffs = np.zeros(trie.n_nodes)
        for level, places in zip(levels, nodes, strict=True):
            logs[places] = [self.entries[x][0] for x in level]
            backoffs[places] = [self.entries[x][1] for x in level]
        return BackoffModel(Tables(trie, logs, backoffs[: trie.n_contexts]))

    def way(self, history, word):
        """The contexts that back off, and the n-gram that is then used."""
        context = last(history, self.order - 1)
        passed = []
        while context and (*context, word) not in self.entries:
            passed.append(context)
            context = context[1:]
        return passed, (*context, word)

    def weight(self, history, word):
        passed, ngram = self.way(history, word)
        logs = [self.entries.get(x, (0, 0))[1] for x in passed]
        logs.append(self.entries.get(ngram, (NEVER,))[0])
        return mpmath.mpf(10) ** sum(mpmath.mpf(str(x)) for x in logs)

    def after(self, history):
        weights = {word: self.weight(history, word) for word in self.words if word != "<s>"}
        scale = 1 / sum(weights.values())
        return {word: x * scale for word, x in weights.items() if x}

    def visits(self, order):
        histories = [last(("<s>",), order - 1)]
        arcs = []
        for i, history in enumerate(histories):
            for word, x in self.after(history).items():
                if word != "</s>":
                    following = last((*history, word), order - 1)
                    if following not in histories:
                        histories.append(following)
                    arcs.append((i, histories.index(following), x))
        system = mpmath.eye(len(histories))
        for i, j, x in arcs:
            system[j, i] -= x
        solution = mpmath.lu_solve(system, mpmath.eye(len(histories))[:, 0])
        return dict(zip(histories, solution, strict=True))

    def can_make(self, sentence):
        tokens = ("<s>", *sentence, "</s>")
        return all(self.weight(tokens[:i], tokens[i]) for i in range(1, len(tokens)))


def last(words, count):
    return words[max(len(words) - count, 0) :]


def random_model(rng, order, words="ab", zeros=0.0, backoffs=(-1, 0.5)):
    """Any n-gram may be missing, even the prefix or suffix of another; some cannot be reached."""

    def log(low, high):
        return NEVER if rng.random() < zeros else round(rng.uniform(low, high), 4)

    entries = {}
    density = rng.choice([0.15, 0.5, 0.9])
    for n in range(1, order + 1):
        for ngram in itertools.product(["<s>", "</s>", *words], repeat=n):
            if n == 1 or rng.random() < density:
                is_end = ngram[-1] == "</s>"
                entries[" ".join(ngram)] = (-0.9 if is_end else log(-2, 0), log(*backoffs))
    return Naive(entries)


def assert_encloses(result, true, digits=9):
    lower, upper = (mpmath.mpf(x.numerator) / x.denominator for x in (result.lower, result.upper))
    assert lower <= true <= upper
    assert upper - lower <= true / 10**digits


def assert_all_agree(p, q, digits=9):
    visits = p.visits(max(p.order, q.order))
    own = other = 0
    for history, count in visits.items():
        theirs = q.after(history)
        for word, x in p.after(history).items():
            own -= count * x * mpmath.log(x, 2)
            other -= count * x * mpmath.log(theirs[word], 2)
    tokens = sum(visits.values())
    ours, theirs = p.model(), q.model()
    assert_encloses(means_of(ours.tables).tokens, tokens, digits)
    assert_encloses(entropy(ours), own, digits)
    assert_encloses(cross_entropy(ours, theirs, unit="nats"), other * mpmath.log(2), digits)
    assert_encloses(kl(ours, theirs, per="token"), (other - own) / tokens, digits)
    assert kl(ours, p.model()).upper == 0


@pytest.mark.parametrize(("ours", "theirs"), list(itertools.product([1, 2, 3, 4], repeat=2)))
def test_models_of_any_two_orders(ours, theirs):
    rng = random.Random(10 * ours + theirs)
    for words in "ab", "abc":
        assert_all_agree(random_model(rng, ours), random_model(rng, theirs, words), 8)


@pytest.mark.parametrize("seed", range(4))
def test_a_pruned_copy(seed):
    rng = random.Random(seed)
    p = random_model(rng, 3, "abc")
    kept = {" ".join(x): y for x, y in p.entries.items() if len(x) == 1 or rng.random() < 0.5}
    assert_all_agree(p, Naive(kept))


def test_a_tiny_kl_has_six_digits():
    p = random_model(random.Random(0), 3, "abc")
    q = Naive({" ".join(x): (round(a, 2), round(b, 2)) for x, (a, b) in p.entries.items()})
    assert kl(p.model(), q.model(), per="token") < 1e-4
    assert_all_agree(p, q, 7)


def test_a_tiny_kl_that_comes_from_one_rare_state():
    common = {"<s>": (-99, 0), "</s>": (-1.5, 0), "a": (0, 0), "b": (-9, 0)}
    p = Naive({**common, "b a": (0, 0)})
    q = Naive({**common, "b a": (-3000, 0), "b b": (-9, 0)})
    assert_all_agree(p, q, 6)


@pytest.mark.parametrize("rest", [-99, -105, -12])
def test_a_huge_back_off_weight_on_a_tiny_rest(rest):
    entries = {"<s>": (-99, -0.3), "</s>": (-0.7, 0), "a": (-0.3, 99.999), "b": (-0.5, 0.1)}
    entries |= {"x": (rest, 0), "a a": (-0.4, 0), "a b": (-0.6, 0), "a </s>": (-0.5, 0)}
    entries |= {"b a": (-0.2, 40), "b a a": (-0.1, 0), "b a x": (-1, 0), "b a b": (-1, 0)}
    assert_all_agree(Naive(entries), random_model(random.Random(1), 2, "abx"))


def test_zeros_give_a_sentence_that_only_p_can_make():
    rng = random.Random(2)
    infinite = finite = 0
    for _ in range(60):
        p = random_model(rng, rng.randint(1, 3), zeros=0.1)
        q = random_model(rng, rng.randint(1, 3), zeros=0.1)
        try:
            result = kl(p.model(), q.model())
        except ew.InputError:
            with pytest.raises(ZeroDivisionError):  # a sum of 0, or a singular system
                p.visits(p.order)
            continue
        if result.is_infinite:
            assert p.can_make(result.word)
            assert not q.can_make(result.word)
            infinite += 1
        else:
            assert_all_agree(p, q, 7)
            finite += 1
    assert min(infinite, finite) > 10


def test_a_word_that_q_lacks_is_not_made_unknown():
    p = Naive({"</s>": (-0.3, 0), "a": (-0.6, 0), "b": (-0.6, 0)}).model()
    q = Naive({"</s>": (-0.3, 0), "a": (-0.6, 0), "<unk>": (-0.6, 0)}).model()
    assert kl(p, q, per="token").word == cross_entropy(p, q).word == ("b",)


def cycle(length):
    """It goes round the words, and can end only after the last."""
    words = [f"w{i}" for i in range(length)]
    entries = dict.fromkeys(["<s>", "</s>", *words], (-1, NEVER))
    entries |= {f"{x} {y}": (0, 0) for x, y in itertools.pairwise(["<s>", *words, "w0"])}
    return Naive(entries | {f"{words[-1]} </s>": (0, 0)}).model()


@pytest.mark.parametrize("length", [1, 3, 200])
def test_a_periodic_model(length):
    assert_encloses(means_of(cycle(length).tables).tokens, 2 * length + 1, 7)
    assert_encloses(entropy(cycle(length)), 2, 7)


@pytest.mark.parametrize("error", [-0.01, 0.01])
def test_the_bounds_hold_for_a_bad_guess(monkeypatch, error):
    guess = Chain.visits
    monkeypatch.setattr(Chain, "visits", lambda chain: guess(chain) * (1 + error))
    assert_all_agree(random_model(random.Random(3), 3), random_model(random.Random(4), 2), 0)


def test_models_that_are_no_distribution():
    with pytest.raises(ew.DivergenceError, match="never end"):
        entropy(Naive({"a": (0, 0)}).model())
    trap = {"<s>": (-99, 0), "</s>": (-1, 0), "a": (-1, NEVER)}
    with pytest.raises(ew.DivergenceError, match="from the context 'a'"):
        entropy(Naive(trap | {"a a": (0, 0)}).model())
    with pytest.raises(ew.InputError, match=r"no word .* after the context 'a'"):
        entropy(Naive(trap | {"<s> a": (0, 0)}).model())
    with pytest.raises(ew.LimitError, match="too long"):
        entropy(Naive({"</s>": (-99, 0), "a": (0, 0)}).model())
    with pytest.raises(ew.LimitError, match="too large"):
        entropy(Naive(trap | {"a": (-1, 400), "a a": (0, 0)}).model())


def test_a_trap_that_cannot_be_reached_does_no_harm():
    entries = {"<s>": (-99, 0), "</s>": (-1, 0), "a": (NEVER, NEVER), "b": (-1, 0), "a a": (0, 0)}
    assert_encloses(entropy(Naive(entries).model()), 2)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_expected_uses_and_sums(order):
    p = random_model(random.Random(order), order)
    tables = p.model().tables
    node = {tables.trie.ngram(i): i for i in range(tables.trie.n_nodes)}
    ngrams = np.zeros(tables.trie.n_nodes)
    backoffs = np.zeros(tables.trie.n_contexts)
    sums = {}
    for history, count in p.visits(order).items():
        sums[history] = float(sum(p.weight(history, word) for word in p.after(history)))
        for word, x in p.after(history).items():
            passed, ngram = p.way(history, word)
            ngrams[node[ngram]] += float(count * x)
            backoffs[[node[context] for context in passed if context in node]] += float(count * x)
    uses = expected_uses(tables)
    assert uses.ngrams == pytest.approx(ngrams, abs=1e-10)
    assert uses.backoffs == pytest.approx(backoffs, abs=1e-10)
    summary = state_sums(tables)
    extremes = (min(sums.values()), max(sums.values()))
    assert (summary.least, summary.greatest) == pytest.approx(extremes)
    assert summary.worst == pytest.approx(max(extremes, key=lambda x: abs(math.log(x))))


def test_long_sums_are_enclosed_to_the_last_digit():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=5000) * 10.0 ** rng.integers(-8, 8, 5000)
    groups = rng.integers(0, 3, 5000)
    sums = group_sums(Balls.exact(terms), groups, 3)
    for group in range(3):
        true = sum(map(Fraction, terms[groups == group]))
        assert abs(true - Fraction(sums.middle[group])) <= sums.radius[group] < abs(true) * 1e-15


def test_the_result_is_used_like_a_number():
    result = entropy(cycle(1))
    for number in result, pickle.loads(pickle.dumps(result)), result * 3 / 3:
        assert float(number) == pytest.approx(2)
        assert f"{number:.4f}" == "2.0000"
        assert round(number, 3) == 2
    assert f"{result:.30f}".startswith("between")


def test_the_cache_does_not_keep_a_model_alive():
    model = cycle(1)
    entropy(model)
    tables = weakref.ref(model.tables)
    del model
    gc.collect()
    assert tables() is None


def test_automata_per_token():
    fair = ew.WFA.from_expression("(<1/2>a)*<1/2>")
    biased = ew.WFA.from_expression("(<2/3>a)*<1/3>")
    assert entropy(fair * 4, per="token") == 1
    assert float(kl(biased, fair, per="token")) == pytest.approx(5 / 3 - math.log2(3))
    assert float(cross_entropy(biased, fair, per="token")) == pytest.approx(1)
    mixed = (fair + biased) / 2
    whole = kl(mixed, fair, work=3)
    assert kl(mixed, fair, work=3, per="token").upper == whole.upper / Fraction(5, 2)
    assert kl(fair, ew.WFA.from_words({"": 1}), per="token").word == ("a",)


def test_what_is_refused():
    with pytest.raises(ew.InputError, match="needs an automaton or a back-off model"):
        entropy({"a": 1}, per="token")
    with pytest.raises(ew.InputError, match="sequence, token"):
        entropy(cycle(1), per="word")
    for pair in (cycle(1), {"a": 1}), ({"a": 1}, cycle(1)):
        with pytest.raises(ew.InputError, match="another back-off model"):
            kl(*pair)


def test_real_models_against_a_floating_point_trial(data):
    names = ("small.opengrm.arpa.gz", "small.opengrm-pruned.arpa.gz")
    p, q = (BackoffModel.load(data / "arpa" / name) for name in names)
    assert f"{entropy(p, per='token'):.6f}" == "7.317536"
    assert f"{kl(p, q, per='token'):.6f}" == "0.354921"


def test_the_phone_model_with_its_huge_back_off_weights(data):
    model = BackoffModel.load(data / "arpa" / "phone.arpa.gz")
    tables = model.tables
    backoffs = np.append(tables.log_backoffs, np.zeros(tables.trie.n_nodes))
    p = Naive(
        {
            " ".join(tables.trie.ngram(i)): (tables.log_probabilities[i], backoffs[i])
            for i in tables.is_listed.nonzero()[0].tolist()
        }
    )
    histories = [("<s>",), *itertools.product(p.words, repeat=2)]
    place = {history: i for i, history in enumerate(histories)}
    system = np.eye(len(place))
    entropies = np.zeros(len(place))
    for history, i in place.items():
        for word, x in p.after(history).items():
            entropies[i] -= float(x) * math.log2(x)
            if word != "</s>":
                system[i, place[history[-1], word]] -= float(x)
    expected = np.linalg.solve(system, entropies)[0]
    assert float(entropy(model)) == pytest.approx(expected, rel=1e-10)
