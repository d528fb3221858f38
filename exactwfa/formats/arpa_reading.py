"""Read the text of an ARPA file, a block of lines at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactwfa import limits, progress
from exactwfa.errors import FormatError, brief, on_line
from exactwfa.formats.arpa_fields import Fields, Integers, Lexicon, numbers
from exactwfa.formats.text_files import whole_number
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import ABSENT, END, START, Trie

_BLOCK_CHARACTERS = 400_000  # so that the arrays of a block stay in the processor's cache
_HEADING = re.compile(rb"^[ \t]*\\", re.MULTILINE)
_NOT_BLANK = re.compile(rb"[^ \t\n]")
_COUNT = re.compile(r"ngram[ \t]+([0-9]+)[ \t]*=[ \t]*(.*)")


class _Ngrams(NamedTuple):
    """Lines of one order."""

    words: Integers  # a row for each line
    log_probabilities: NDArray[np.float64]
    log_backoffs: NDArray[np.float64]
    lines: Integers


class _Text:
    """The part of a file that is still to be read."""

    def __init__(self, top: str, stream: IO[str]) -> None:
        self._stream = stream
        self._unfinished = top  # what follows the block
        self._block = b""  # whole lines
        self._place = 0  # in the block
        self._size = 0
        self.line = 0  # the number of the last line that was taken
        self.n_ngrams = 0  # so far; they pay for the size of the text

    def next_line(self) -> str | None:
        """The next line that is not blank, stripped."""
        while self._has_more():
            found = _NOT_BLANK.search(self._block, self._place)
            if found:
                end = self._block.index(b"\n", found.start()) + 1
                return self._take(end).strip(b" \t\n").decode()
            self._take(len(self._block))
        return None

    def required_line(self) -> str:
        line = self.next_line()
        if line is None:
            raise self.cut_short()
        return line

    def cut_short(self) -> FormatError:
        return FormatError("the file is cut short: it ends before \\end\\", self.line)

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """The lines up to the next heading, with the number of the first in each block."""
        while self._has_more():
            has_backslash = self._block.find(b"\\", self._place) >= 0  # quicker than the pattern
            heading = _HEADING.search(self._block, self._place) if has_backslash else None
            end = heading.start() if heading else len(self._block)
            first_line = self.line + 1
            block = self._take(end)
            if not (heading or self._has_more()):
                break  # the last line may be broken off, and that is not the fault to report
            if block:
                yield first_line, block
            if heading:
                return
        raise self.cut_short()

    def _take(self, end: int) -> bytes:
        taken = self._block[self._place : end]
        self._place = end
        self.line += int(np.count_nonzero(np.frombuffer(taken, np.uint8) == ord("\n")))
        return taken

    def _has_more(self) -> bool:
        while self._place == len(self._block):
            more = self._stream.read(_BLOCK_CHARACTERS)
            if not (more or self._unfinished):
                return False
            text = self._unfinished + (more or "\n")
            end = text.rfind("\n") + 1
            self._unfinished = text[end:]
            self._block = self._encoded(text[:end])
            self._place = 0
            self._size += len(self._block)
            self._require_within_limits()
        return True

    def _encoded(self, text: str) -> bytes:
        fault = text.find("\0")
        if fault < 0:
            try:
                return text.encode()
            except UnicodeEncodeError as error:
                fault = error.start
        line = self.line + 1 + text.count("\n", 0, fault)
        raise FormatError("this is not UTF-8 text: save the file as UTF-8", line)

    def _require_within_limits(self) -> None:
        paid_for = limits.MAX_ARPA_SPARE_BYTES + limits.MAX_ARPA_BYTES_PER_NGRAM * self.n_ngrams
        size = self._size + len(self._unfinished)
        with on_line(self.line + 1):
            limits.require_at_most(limits.MAX_ARPA_BYTES, size, "bytes of text")
            limits.require_at_most(paid_for, size, f"bytes of text for {self.n_ngrams:,} n-grams")
            limits.require_at_most(
                limits.MAX_ARPA_SPARE_BYTES, len(self._unfinished), "characters in a line"
            )


def read_tables(top: str, stream: IO[str]) -> Tables:
    """`top` is the beginning of the text, which was already taken from the stream."""
    text = _Text(top, stream)
    counts = _read_counts(text)
    words, unigrams = _read_unigrams(text, counts)
    lexicon = Lexicon(words)
    sections = [unigrams]
    for order in range(2, len(counts) + 1):
        sections.append(_read_section(text, order, counts, lexicon.numbers))
    if text.next_line() is not None:
        raise FormatError("there is text after \\end\\", text.line)
    return _tables(words, sections)


def _read_counts(text: _Text) -> list[int]:
    while text.required_line() != "\\data\\":
        pass  # the format allows any comment here
    counts: list[int] = []
    line = text.required_line()
    while not (counts and line.startswith("\\")):
        order = len(counts) + 1
        match = _COUNT.fullmatch(line)
        if not match or match[1] != str(order):
            raise FormatError(
                f"expected 'ngram {order}=' and a count, not {brief(line)}", text.line
            )
        with on_line(text.line):
            counts.append(whole_number(match[2], "a count"))
            n_words = sum(length * count for length, count in enumerate(counts, 1))
            limits.require_at_most(limits.MAX_NGRAM_ORDER, order, "orders")
            limits.require_at_most(limits.MAX_NGRAMS, sum(counts), "n-grams")
            limits.require_at_most(limits.MAX_NGRAM_WORDS, n_words, "words in the n-grams")
        line = text.required_line()
    _require_heading(text, line, "\\1-grams:")
    return counts


def _require_heading(text: _Text, line: str, heading: str) -> None:
    if line == heading:
        return
    number = text.line
    if heading.startswith(line) and text.next_line() is None:
        raise text.cut_short()
    shown = brief(line).replace("\\\\", "\\")
    raise FormatError(f"by the counts at the top, {heading} comes here, not {shown}", number)


def _read_unigrams(text: _Text, counts: list[int]) -> tuple[list[str], _Ngrams]:
    """The words in sorted order, and their lines."""
    heading_line = text.line
    arrivals: dict[str, int] = {}

    def number_by_arrival(fields: Fields) -> Integers:
        found = [arrivals.setdefault(word, len(arrivals)) for word in fields.strings()]
        return np.array(found, np.int64)

    unigrams = _read_section(text, 1, counts, number_by_arrival)
    for mark in START, END:
        if mark not in arrivals:
            cause = f"the 1-grams lack {mark}, which a model of sentences needs"
            raise FormatError(cause, heading_line)
    words = sorted(arrivals)
    ranks = np.argsort([arrivals[word] for word in words])
    return words, unigrams._replace(words=ranks[unigrams.words])


def _read_section(
    text: _Text, order: int, counts: list[int], number_words: Callable[[Fields], Integers]
) -> _Ngrams:
    """The n-grams of an order, and the heading after them."""
    count = counts[order - 1]
    is_highest = order == len(counts)
    promise = f"the top of the file promises {count:,} {order}-grams"
    section = _Ngrams(
        np.empty((count, order), np.int64), np.empty(count), np.empty(count), np.empty(count, int)
    )
    filled = 0
    for first_line, block in text.blocks():
        part = _parse(block, first_line, order, number_words)
        size = len(part.lines)
        if filled + size > count:
            raise FormatError(f"{promise}, and this is one more", int(part.lines[count - filled]))
        if is_highest and part.log_backoffs.any():
            line = int(part.lines[part.log_backoffs != 0][0])
            raise FormatError("an n-gram of the highest order cannot have a back-off weight", line)
        for column, values in zip(section, part, strict=True):
            column[filled : filled + size] = values
        filled += size
        text.n_ngrams += size
        progress.report(f"read {text.n_ngrams:,} of {sum(counts):,} n-grams")
    heading = text.required_line()
    if filled < count:
        raise FormatError(f"{promise}, but they end here after {filled:,}", text.line)
    _require_heading(text, heading, "\\end\\" if is_highest else f"\\{order + 1}-grams:")
    return section


def _parse(
    block: bytes, first_line: int, order: int, number_words: Callable[[Fields], Integers]
) -> _Ngrams:
    fields, widths = Fields.split(block)
    lines = first_line + np.flatnonzero(widths)
    widths = widths[widths > 0]
    firsts = widths.cumsum() - widths
    has_backoff = widths == order + 2
    is_misshapen = ~has_backoff & (widths != order + 1)
    if is_misshapen.any():
        row = is_misshapen.argmax()
        shape = f"a log-probability, {order} word{'s' * (order > 1)} and perhaps a back-off weight"
        cause = f"a {order}-gram has {shape}, but the number of fields here is {widths[row]}"
        raise FormatError(cause, int(lines[row]))

    log_probabilities = _logarithms(fields.at(firsts), lines, "a log-probability")
    log_backoffs = np.zeros(len(lines))
    backoffs = fields.at(firsts[has_backoff] + order + 1)
    log_backoffs[has_backoff] = _logarithms(backoffs, lines[has_backoff], "a back-off weight")

    words = fields.at(np.stack([firsts + 1 + k for k in range(order)], axis=1).ravel())
    if words.lengths.max(initial=0) > limits.MAX_ARPA_WORD_BYTES:
        longest = words.lengths.argmax()
        with on_line(int(lines[longest // order])):
            length = int(words.lengths[longest])
            limits.require_at_most(limits.MAX_ARPA_WORD_BYTES, length, "bytes in a word")
    word_numbers = number_words(words)
    if (word_numbers == ABSENT).any():
        place = int(word_numbers.argmin())
        cause = f"the word {brief(words.string(place))} is not among the 1-grams"
        raise FormatError(cause, int(lines[place // order]))
    return _Ngrams(word_numbers.reshape(-1, order), log_probabilities, log_backoffs, lines)


def _logarithms(fields: Fields, lines: Integers, what: str) -> NDArray[np.float64]:
    values = numbers(fields)
    is_faulty = np.isnan(values)
    if is_faulty.any():
        row = int(is_faulty.argmax())
        cause = f"{what} is a number such as -2.5, or -inf; not {brief(fields.string(row))}"
        raise FormatError(cause, int(lines[row]))
    return values


def _tables(words: list[str], sections: list[_Ngrams]) -> Tables:
    progress.report("sorting the n-grams")
    trie, nodes_by_order = Trie.of(words, [section.words for section in sections])
    log_probabilities = np.full(trie.n_nodes, np.nan)
    log_backoffs = np.zeros(trie.n_contexts)
    for order, (section, nodes) in enumerate(zip(sections, nodes_by_order, strict=True), 1):
        log_probabilities[nodes] = section.log_probabilities
        if np.count_nonzero(~np.isnan(log_probabilities[trie.level(order)])) < len(nodes):
            raise _repetition(trie, nodes, section.lines)
        if order < trie.order:
            log_backoffs[nodes] = section.log_backoffs
    return Tables(trie, log_probabilities, log_backoffs)


def _repetition(trie: Trie, nodes: Integers, lines: Integers) -> FormatError:
    _, firsts, places = np.unique(nodes, return_index=True, return_inverse=True)
    row = np.argmax(firsts[places] != np.arange(len(nodes)))
    ngram = " ".join(trie.ngram(int(nodes[row])))
    earlier = lines[firsts[places[row]]]
    return FormatError(f"{brief(ngram)} is already listed on line {earlier}", int(lines[row]))
