"""Results to standard output, progress to standard error, files all or nothing."""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

import click

from exactwfa import progress
from exactwfa.arithmetic.weights import weight_text
from exactwfa.errors import InputError, require_choice
from exactwfa.formats.files import (
    WRITABLE_FORMATS,
    Saved,
    format_of_suffix,
    format_to_write,
    holds_own_format,
    serialized,
)
from exactwfa.formats.text_files import in_file, stream_behind, write_files
from exactwfa.types import Value

if TYPE_CHECKING:
    from tqdm import tqdm

_MAY_REPLACE_INPUT = ("minimize", "convert")  # their result is the same function as their input
# pdfLaTeX stamps each run with its time, so two runs on one source differ in these entries alone.
_PDF_STAMPS = re.compile(rb"/(CreationDate|ModDate) ?\(D:[^)]*\)|/ID ?\[[<>0-9A-F ]*\]")


def json_option(command: click.Command) -> click.Command:
    def remember(context: click.Context, option: object, is_given: bool) -> None:
        context.meta["json"] = is_given

    help = "Print the result as JSON."
    option = click.option("--json", is_flag=True, expose_value=False, callback=remember, help=help)
    return option(command)


def wants_json() -> bool:
    return bool(click.get_current_context().meta["json"])


def show(data: object, text: str | Callable[[], str]) -> None:
    """The data under --json, and otherwise the text."""
    if wants_json():
        emit(json.dumps(data))
    else:
        emit(text if isinstance(text, str) else text())


def emit(text: str) -> None:
    _status_line.close()
    if text:
        print(text, flush=True)


def note(text: str) -> None:
    _status_line.close()
    print(text, file=sys.stderr)


def exact(value: Value) -> str | list[object]:
    """For JSON: weights as strings, so that no reader rounds them."""
    return [exact(x) for x in value] if isinstance(value, tuple) else weight_text(value)


def require_output(
    output: Path | None, *, weights: str | None = None, is_quantized: bool = False
) -> None:
    """Before any work: a new model can be written here, and replaces none of its own inputs."""
    if output is None:
        return
    require_no_input(output)
    if format_to_write(output) == "att" and weights is None:
        raise InputError(f"{output}: for AT&T text, save as JSON and use convert --to-weights")
    if format_to_write(output) == "ewz" and not is_quantized:
        raise InputError(f"{output}: only quantize and compress write packed files")
    require_choice(format_to_write(output), WRITABLE_FORMATS, "format to write")


def require_no_input(output: Path) -> None:
    for path in _inputs_beside(output):
        if os.path.isfile(path) and os.path.isfile(output) and output.samefile(path):
            cause = "the result would replace an input; it needs a file of its own"
            raise InputError(f"{output}: {cause}")


def _inputs_beside(output: Path) -> Iterator[Path | str]:
    """The other files that the command line names, but for a model that is rewritten in place."""
    context = click.get_current_context()
    given = {name: value for name, value in context.params.items() if value is not output}
    is_rewriting = "output" not in given and context.command.name in _MAY_REPLACE_INPUT
    if is_rewriting and _keeps_format(output, given["format"], given["to"]):
        del given["model"]
    for parameter in context.command.params:
        is_name = isinstance(parameter, click.Argument) and parameter.type is click.STRING
        if is_name or isinstance(parameter.type, click.Path):
            value = given.get(parameter.name or "") or ()
            yield from value if isinstance(value, tuple) else [value]


def _keeps_format(path: Path, read_as: str | None, write_as: str | None) -> bool:
    is_ours = os.path.isfile(path) and holds_own_format(path, "exactwfa")
    present = read_as or format_of_suffix(path) or ("json" if is_ours else None)
    return present == (write_as or format_to_write(path))


def model_file(f: Saved, output: Path, weights: str | None = None) -> tuple[Path, str | bytes]:
    return output, serialized(f, format_to_write(output), weights)


def write(contents: Sequence[tuple[Path, str | bytes]], *, may_replace: bool = True) -> None:
    """Every command writes its files here, so that none can lose one of its inputs."""
    for path, _ in contents:
        require_no_input(path)
    if not may_replace:
        _require_nothing_lost(contents)
    try:
        with interrupts(signal.default_int_handler):  # so that drafts are removed
            write_files(contents)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _require_nothing_lost(contents: Sequence[tuple[Path, str | bytes]]) -> None:
    lost = [str(path) for path, content in contents if _holds_other_content(path, content)]
    if lost:
        cause = f"other content is in {', '.join(lost)}, so nothing was written"
        raise InputError(f"{cause}; choose another name with -o, or say --replace")


def _holds_other_content(path: Path, content: str | bytes) -> bool:
    with in_file(path):
        if not path.is_file() or stream_behind(path) is not None:
            return False
        present = path.read_bytes()
    if isinstance(content, str):
        return present not in (b"", content.encode(errors="surrogatepass"))
    return _PDF_STAMPS.sub(b"", present) not in (b"", _PDF_STAMPS.sub(b"", content))


@contextmanager
def interrupts(
    handler: signal.Handlers | Callable[[int, FrameType | None], object],
) -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


class _StatusLine:
    """Silent for quick jobs. One line that is redrawn in a terminal; a line at times in a log."""

    def __init__(self) -> None:
        self._due = 0.0
        self._bar: tqdm[NoReturn] | None = None

    @contextmanager
    def shown(self) -> Iterator[None]:
        self._due = time.monotonic() + 1
        with closing(self), progress.listening(self._update):
            yield

    def _update(self, status: str) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        if sys.stderr.isatty():
            from tqdm import tqdm

            if self._bar is None:
                self._bar = tqdm(bar_format="{desc}", leave=False)
            self._bar.set_description_str(status)
        else:
            note(status)
        self._due = now + (0.1 if sys.stderr.isatty() else 3)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


_status_line = _StatusLine()
showing_progress = _status_line.shown
