import contextlib
import lzma
import random
import zlib
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.compression.packing.binned_automata import BinnedAutomaton
from exactwfa.compression.packing.binned_machines import BinnedMachine
from exactwfa.compression.packing.coding import Writer
from exactwfa.compression.packing.states import END, HUB, START, State
from exactwfa.testing import strategies
from tests.compression.helpers import needs_coder
from tests.formats.helpers import STORED

pytestmark = needs_coder

FILES = sorted(STORED.parent.glob("version_*/*.ewz"))
quantizers = st.one_of(
    st.builds(
        c.LogQuantizer,
        st.integers(1, 70),
        st.sampled_from([20, "1/2", 20.1]),
        st.sampled_from(["midpoint", "kornai2013"]),
    ),
    st.builds(c.UniformQuantizer, st.integers(1, 70)),
    st.builds(c.FixedPointQuantizer, st.integers(1, 70)),
    st.builds(c.FloatQuantizer, st.sampled_from(["float64", "float16", "bfloat16"])),
)


def check_round_trip(result, path):
    ew.save(result, path)
    loaded, f = ew.load(path), result.automaton
    assert (loaded.initial, loaded.transitions, loaded.final) == (f.initial, f.transitions, f.final)
    size = float(result.model_cost) / 8
    assert abs(path.stat().st_size - size) <= size / 100 + 64


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def packed(model):
    model.write(writer := Writer())
    return sealed(b"\x89EWZ\1" + bytes([isinstance(model, BinnedMachine)]) + writer.encoded())


@given(st.one_of(strategies.automata(), strategies.stochastic_automata()), quantizers)
def test_a_quantized_automaton_comes_back_exactly(tmp_path, f, quantizer):
    check_round_trip(c.quantize(f, quantizer), tmp_path / "f.ewz")


@pytest.mark.parametrize(
    "f",
    [
        ew.WFA.zero("ab"),
        ew.WFA([1], {a: [["1/9"]] for a in (-7, 0, 10**30, "é", "New York", "\0")}, ["1/3"]),
        ew.WFA([1, -70], {"a": [[0, 1], ["1/3", 0]]}, [[1], [2]]),
        ew.WFA([[1, 0], [2, "-1/3"]], {"a": [[0, 1], ["1/3", 0]]}, [[1, 0, 5], [2, 3, 0]]),
    ],
)
def test_odd_symbols_and_shapes(tmp_path, f):
    check_round_trip(c.quantize(f, c.LogQuantizer(9)), tmp_path / "f.ewz")


@settings(max_examples=150)
@given(
    strategies.distributions(alphabet="abcd"),
    st.sampled_from(["list", "hub", "chain"]),
    st.integers(1, 20),
    st.data(),
)
def test_every_kind_of_model_and_transform_comes_back_exactly(tmp_path, p, kind, bits, data):
    model, symbols = c.Model(kind), data.draw(st.permutations(sorted(set().union(*p))))
    if len(symbols) > 1 and data.draw(st.booleans()):
        model = model.merging(*symbols[:2])
    if len(symbols) > 2 and data.draw(st.booleans()):
        model = model.discarding(symbols[2])
    assume(kept := sorted(word for word in p if not set(word) & set(model.discarded)))
    if kind == "hub" and data.draw(st.booleans()):
        model = model.with_arc(data.draw(st.sampled_from(kept)))
    check_round_trip(c.describe(p, model, bits), tmp_path / "p.ewz")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_files_of_every_version_still_open(path):
    ours, stored = ew.load(path), ew.load(path.with_suffix(".json"))
    assert (ours.n_states, ours.alphabet) == (stored.n_states, stored.alphabet)
    assert ours == stored


def test_a_packed_file_is_recognized_under_any_name(file):
    assert ew.load(file(FILES[0].read_bytes(), "model.bin")) == ew.load(FILES[0])


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_cut_and_every_changed_byte_is_noticed(file, path):
    data = path.read_bytes()
    cuts = [data[:end] for end in range(1, len(data))]
    changed = [data[:i] + bytes([data[i] ^ 16]) + data[i + 1 :] for i in range(4, len(data))]
    for damaged in [*cuts, *changed, data + b"\n", data + data]:
        with pytest.raises(ew.FormatError, match="damaged or cut short"):
            ew.load(file(damaged, "f.ewz"))


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "empty"), (b"{}", "not a packed file"), (sealed(b"\x89EWZ\3\0"), "version 3: upgrade")],
)
def test_other_files_are_named_for_what_they_are(file, data, message):
    with pytest.raises(ew.FormatError, match=message):
        ew.load(file(data, "f.ewz"))


def test_damage_under_a_right_checksum_gives_a_model_or_our_error(file):
    rng, refused = random.Random(0), 0
    for _ in range(trials := 5 * settings().max_examples):
        body = bytearray(rng.choice(FILES).read_bytes()[:-4])
        body[rng.randrange(5, len(body))] ^= 1 << rng.randrange(8)
        refused += 1
        with contextlib.suppress(ew.FormatError):
            ew.load(file(sealed(bytes(body)), "f.ewz"))
            refused -= 1
    assert refused > trials / 2


def _wide_hub(n):
    prefixes, suffixes = ([State(role, (a,)) for a in range(n)] for role in ("prefix", "suffix"))
    rows = {START: dict.fromkeys(prefixes, 1), **{x: {HUB: 1} for x in prefixes}}
    rows |= {HUB: dict.fromkeys(suffixes, 1), **{x: {END: 1} for x in suffixes}}
    return BinnedMachine(c.LogQuantizer(4), tuple(range(n)), rows, {0: 1}, {})


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (_wide_hub(5000), "too many"),  # 25 million arcs
        (BinnedAutomaton(c.LogQuantizer(4), (), 1, 1, 0, 10**12, [{(0, 0): 1}, {}]), "too many"),
        (BinnedAutomaton(c.LogQuantizer(4), (), 1, 1, 0, 0, [{(0, 0): 2**60}, {}]), "no model"),
        (BinnedAutomaton(c.LogQuantizer(4), (), 1, 10**12, 1, 0, [{}]), "no model"),
    ],
)
def test_a_small_file_cannot_ask_for_much_memory(file, model, message):
    with pytest.raises(ew.FormatError, match=message):
        ew.load(file(packed(model), "f.ewz"))


def test_a_plain_automaton_is_not_packed(tmp_path):
    with pytest.raises(ew.FormatError, match="quantize"):
        ew.save(ew.WFA.from_expression("a"), tmp_path / "f.ewz")


@pytest.mark.parametrize("number", [3, 6, 24])
def test_pautomac_targets_pack_to_a_third_of_xz(data, tmp_path, number):
    f = ew.load(source := data / "pautomac" / f"{number}.pautomac_model.txt")
    result = c.quantize(f, c.LogQuantizer(c.fewest_bits(f, "1e-3")))
    check_round_trip(result, path := tmp_path / "f.ewz")
    assert result.error.upper <= Fraction(1, 1000)
    xz = lzma.compress(source.read_bytes(), preset=9 | lzma.PRESET_EXTREME)
    assert 3 * path.stat().st_size <= len(xz)


def test_a_file_that_would_hold_other_bins_is_not_written(tmp_path, monkeypatch):
    result = c.quantize(ew.WFA([1], {"a": [["1/3"]]}, ["2/3"]), c.LogQuantizer(8))
    other = c.quantize(ew.WFA([1], {"a": [["1/4"]]}, ["3/4"]), c.LogQuantizer(8))
    write = BinnedAutomaton.write
    monkeypatch.setattr(BinnedAutomaton, "write", lambda _, writer: write(other.binned, writer))
    with pytest.raises(ew.FormatError, match="does not decode"):
        ew.save(result, tmp_path / "f.ewz")
    assert not list(tmp_path.iterdir())
