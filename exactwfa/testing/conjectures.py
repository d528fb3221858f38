"""Search for a counterexample to a claim: all small cases first, and then random ones."""

from __future__ import annotations

import inspect
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product, repeat
from math import prod
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from exactwfa.automata.wfa import WFA
from exactwfa.errors import DivergenceError, InputError, UndecidedError, brief, to_count
from exactwfa.kernels.words import Symbol, to_alphabet, words_up_to
from exactwfa.linalg.prime_field import field_of
from exactwfa.testing.small_cases import (
    automata_by_size,
    distributions_by_size,
    words_by_size,
)

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_Case: TypeAlias = tuple[Any, ...]
_Kind: TypeAlias = Literal["automata", "distributions", "words"]

_OUTCOMES = 3  # of a small distribution
_LARGEST_SIZE = 100  # for domains that grow slowly, such as the words on one letter
_LEAST_GROWTH = 4  # of the number of automata, from one size to the next


@dataclass(frozen=True, repr=False)
class Findings:
    """What `refute` found. It prints as a report.

    `assert not refute(claim)` passes if no counterexample was found. If one was found, taking the
    truth value raises `InputError`, so no assertion passes on a false claim by accident.

    Attributes
    ----------
    counterexample : tuple or None
        The arguments on which the claim fails.
    small_cases, random_cases : int
        How many cases of each sort were checked and satisfied the claim.
    skipped : int
        How many cases did not meet the assumption, or made a sum or a star diverge.
    undecided : int
        How many cases raised `UndecidedError`, as by comparing two enclosures that overlap.
    report : str
        The counterexample as code, or else what was covered.

    Examples
    --------
    >>> findings = refute(lambda n: n * n < 50, range(10))
    >>> findings.counterexample, findings.small_cases
    ((8,), 8)
    """

    counterexample: tuple[object, ...] | None
    small_cases: int
    random_cases: int
    skipped: int
    undecided: int
    report: str

    def __bool__(self) -> bool:
        if self.counterexample is None:
            return False
        raise InputError(
            f"the claim is false. {self.report}\n"
            "To branch on the result, test whether its `counterexample` is None."
        )

    def __repr__(self) -> str:
        return self.report


def refute(
    claim: Callable[..., object],
    *domains: _Kind | Collection[object] | SearchStrategy[object],
    assuming: Callable[..., object] | None = None,
    alphabet: Iterable[Symbol] = "ab",
    max_states: int = 5,
    n_outputs: int | None = None,
    modulus: int | None = None,
    small_cases: int = 10_000,
    random_cases: int = 1_000,
    seed: int = 0,
) -> Findings:
    r"""Look for the smallest counterexample to a claim about automata or distributions.

    All small cases are tried first, with one minimal automaton for each function, in order of
    their number of states and then of their size. Seeded random cases follow, and Hypothesis
    shrinks any that fails. Finding no counterexample proves nothing beyond the cases tried.

    The small cases are all those up to the largest size that keeps their number within
    `small_cases`. The size of a word is its length. A distribution maps up to three words to
    positive Fractions, and its size is their common denominator. The size of an automaton is the
    sum of the sizes of its weights. The weight p/q has the size `|p| + q - 1`, and one more if it
    is negative. Over two letters there are 55 functions up to size 4, 410 up to size 5 and 3,615 up
    to size 6. Only the random cases include automata that are not minimal. If any domain is a
    strategy, there are no small cases.

    With a modulus, a weight has the least size of an integer that stands for it. The listing then
    also ends once a size has brought over 1,000 automata that are redundant or repeat a function.
    For a number field, give a domain such as `strategies.automata(elements=sampled_from([0, 1,
    sympy.I]))`.

    A claim that makes assertions must end with `return True`. If it compares two enclosures that
    cannot be told apart, the case counts as undecided, so add a margin such as 1e-30. Any other
    exception is passed on, with the case as a note.

    Parameters
    ----------
    claim : callable
        It returns True where the claim holds. It fails by returning False or by an `assert`.
    *domains : str, collection or Hypothesis strategy
        What the arguments range over: one domain for all of them, or one for each. A domain is
        "automata" (the default), "distributions", "words", a collection of values, or a strategy.
    assuming : callable, optional
        It takes the same arguments. Cases for which it is false are skipped and counted.
    alphabet : iterable of symbols
        The alphabet of the automata and the words.
    max_states : int
        The most states of an automaton.
    n_outputs : int, optional
        The number of outputs of vector-valued automata. By default they are scalar.
    modulus : int, optional
        A prime p. The weights of the automata are then integers modulo p.
    small_cases, random_cases : int
        The most cases of each sort. If every domain is a collection, all cases are tried.
    seed : int
        The seed of the random cases.

    Returns
    -------
    Findings
        Its `counterexample` is a tuple of arguments or None. Print it to see what was covered.

    Raises
    ------
    InputError
        If the domains do not fit the claim, or the claim returns neither True nor False.
    UndecidedError
        If not one case could be checked.

    Examples
    --------
    >>> found = refute(
    ...     lambda f, g: f.concat(g).rank() >= max(f.rank(), g.rank()),
    ...     assuming=lambda f, g: f.rank() and g.rank(),
    ... )
    >>> [f.to_expression() for f in found.counterexample]
    ['(<-1>a)*', '\\e+a']
    """
    small_cases = to_count(small_cases, "the number of small cases")
    random_cases = to_count(random_cases, "the number of random cases")
    max_states = to_count(max_states, "max_states", 1)
    seed = to_count(seed, "a seed")
    modulus = field_of(modulus).modulus
    names = _argument_names(claim, len(domains))
    if len(domains) not in (0, 1, len(names)):
        raise InputError(f"there are {len(domains)} domains for {len(names)} arguments")
    symbols = to_alphabet(alphabet)
    if not symbols:
        raise InputError("the alphabet is empty")
    ranges = [_domain(x, symbols, max_states, n_outputs, modulus) for x in domains or ["automata"]]
    # A single domain serves every argument.
    ranges *= len(names) // len(ranges)
    trials = _Trials(claim, assuming, names)

    if all(domain.values is not None for domain in ranges):
        cases: Iterable[_Case] = product(*(domain.values or () for domain in ranges))
        covered = "all the given values"
        random_cases = 0
    else:
        cases, covered = _small_cases(ranges, small_cases)
    found = next(filter(trials.fails, cases), None)
    small = trials.tally["held"]
    if found is None and random_cases:
        found = _random_failure(trials.fails, ranges, random_cases, seed)

    held, skipped, undecided = (trials.tally[key] for key in ("held", "skipped", "undecided"))
    if found is not None:
        lines = ["Refuted by", *trials.assignments(found)]
    elif held:
        counts = [
            (small, f"small cases held: {covered}"),
            (held - small, f"random cases held, from the seed {seed}"),
            (skipped, "cases were skipped, by the assumption or because a sum diverged"),
            (undecided, "cases were not decided, because an enclosure was too wide"),
        ]
        lines = ["No counterexample.", *(f"  {n:,} {what}." for n, what in counts if n)]
    else:
        raise UndecidedError(f"no case was checked: {skipped:,} skipped, {undecided:,} undecided")
    return Findings(found, small, held - small, skipped, undecided, "\n".join(lines))


class _Trials:
    """Runs the claim, and counts the cases in which it did not fail."""

    def __init__(
        self, claim: Callable[..., object], assuming: Callable[..., object] | None, names: list[str]
    ) -> None:
        self._claim = claim
        self._assuming = assuming
        self._names = names
        self.tally: Counter[str] = Counter()

    def fails(self, case: _Case) -> bool:
        from hypothesis.errors import UnsatisfiedAssumption

        try:
            outcome = self._outcome(case)
        except (DivergenceError, UnsatisfiedAssumption):
            outcome = "skipped"
        except UndecidedError:
            outcome = "undecided"
        except Exception as error:
            error.add_note("\n".join(["The claim was tried on", *self.assignments(case)]))
            raise
        self.tally[outcome] += 1
        return outcome == "failed"

    def _outcome(self, case: _Case) -> str:
        if self._assuming and not self._assuming(*case):
            return "skipped"
        try:
            answer = self._claim(*case)
        except AssertionError:
            return "failed"
        if answer not in (True, False):  # a forgotten `return` must not pass for a truth
            raise InputError(f"a claim must return True or False, not {brief(answer)}")
        return "held" if answer else "failed"

    def assignments(self, case: _Case) -> list[str]:
        return [f"  {name} = {value!r}" for name, value in zip(self._names, case, strict=True)]


def _argument_names(claim: Callable[..., object], n_domains: int) -> list[str]:
    """The arguments that have no default. For `*args`, there is one for each domain."""
    if not callable(claim):
        raise InputError(f"a claim is a function, not {brief(claim)}")
    names: list[str] = []
    for name, p in inspect.signature(claim).parameters.items():
        if p.kind is p.VAR_POSITIONAL:
            names += [f"{name}[{i}]" for i in range(n_domains - len(names))]
        elif p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty:
            names.append(name)
    if not names:
        raise InputError("a claim must take at least one argument; for *args, list the domains")
    return names


class _Domain(NamedTuple):
    strategy: SearchStrategy[Any]
    by_size: Iterator[Iterable[Any]] | None = None
    description: str = ""
    values: list[Any] | None = None  # all of them, if they were listed


def _domain(
    given: object,
    alphabet: Sequence[Symbol],
    max_states: int,
    n_outputs: int | None,
    modulus: int | None,
) -> _Domain:
    from hypothesis import strategies as st

    from exactwfa.testing import strategies

    match given:
        case st.SearchStrategy():
            return _Domain(given)
        case Collection() if len(given) and not isinstance(given, str):
            values = list(given)
            by_size = chain([values], repeat([]))
            return _Domain(st.sampled_from(values), by_size, "the given values", values)
        case "automata":
            residues = f" modulo {brief(modulus)}" if modulus else ""
            return _Domain(
                strategies.automata(
                    alphabet=alphabet, max_states=max_states, n_outputs=n_outputs, modulus=modulus
                ),
                automata_by_size(alphabet, max_states, n_outputs, modulus),
                f"all functions{residues} over {list(alphabet)} of rank at most {max_states}",
            )
        case "distributions":
            outcomes = words_up_to(alphabet[: _OUTCOMES - 1], _OUTCOMES - 1)[:_OUTCOMES]
            return _Domain(
                strategies.distributions(alphabet=alphabet),
                distributions_by_size(outcomes),
                f"all distributions on {_OUTCOMES} words",
            )
        case "words":
            description = f"all words over {list(alphabet)}"
            return _Domain(strategies.words(alphabet), words_by_size(alphabet), description)
    raise InputError(
        f'{brief(given)} is not a domain: give "automata", "distributions", "words", '
        "a nonempty list of values or a Hypothesis strategy"
    )


def _small_cases(domains: Sequence[_Domain], most: int) -> tuple[list[_Case], str]:
    """As many whole groups of cases as fit, with the fewest states first, and what they cover."""
    cases: list[_Case] = []
    largest = 0
    total = 0
    for sizes, factors in _groups(domains, most):
        if len(cases) + sum(prod(map(len, lists)) for lists in factors) > most:
            break
        cases += (case for lists in factors for case in product(*lists))
        largest, total = sizes
    cases.sort(key=lambda case: sum(x.n_states for x in case if isinstance(x, WFA)))
    covered = " and ".join(dict.fromkeys(domain.description for domain in domains))
    if total == largest * len(domains):
        return cases, f"{covered}, up to size {largest}"
    return cases, (
        f"{covered}, up to size {largest - 1}, and up to size {largest} "
        f"where the sizes add up to at most {total}"
    )


def _groups(
    domains: Sequence[_Domain], most: int
) -> Iterator[tuple[tuple[int, int], list[list[list[Any]]]]]:
    """For each largest size and total size in turn: the lists whose products are those cases."""
    sources = [domain.by_size for domain in domains if domain.by_size]
    if len(sources) < len(domains):
        return
    # Arguments that share a domain share its iterator, so each size is listed once.
    levels: dict[Iterator[Iterable[Any]], list[list[Any]]] = {source: [] for source in sources}
    for largest in range(_LARGEST_SIZE + 1):
        for source, known in levels.items():
            level = next(source, None)
            if level is None:
                return
            known.append(list(islice(level, most + 1)))
            if len(known[-1]) > most:
                return
        by_total = defaultdict(list)
        for sizes in product(range(largest + 1), repeat=len(sources)):
            # The other combinations came with an earlier largest size.
            if largest in sizes:
                lists = [levels[source][size] for source, size in zip(sources, sizes, strict=True)]
                by_total[sum(sizes)].append(lists)
        yield from (((largest, total), by_total[total]) for total in sorted(by_total))
        if any(_LEAST_GROWTH * len(known[-1]) > most for known in levels.values()):
            return  # the next size would take long to list, and would not fit


def _random_failure(
    fails: Callable[[_Case], bool], domains: Sequence[_Domain], cases: int, seed: int
) -> _Case | None:
    from hypothesis import HealthCheck, Phase, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample

    options = settings(
        max_examples=cases,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    strategy = st.tuples(*(domain.strategy for domain in domains))
    try:
        return find(strategy, fails, settings=options, random=random.Random(seed))
    except NoSuchExample:
        return None
