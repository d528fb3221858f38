"""The entry point. Exit 0: done, or yes. 1: the check says no. 2: bad input."""

import gc
import io
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from exactwfa import __version__
from exactwfa.cli import (
    approximating,
    checking,
    classroom,
    compressing,
    learning,
    models,
    quantizing,
    realizing,
    writing,
)
from exactwfa.cli.output import interrupts, json_option, note, showing_progress
from exactwfa.errors import ExactWFAError, RoundingWarning

_INTERNAL_ERROR = 70  # Python's own status for a traceback is 1, which would read as a verdict
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # a large automaton is millions of objects, with no cycles
_CLOSED_PIPE = 141  # as a shell reports a program that SIGPIPE ended


@contextmanager
def _quiet_on_closed_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        for descriptor in (1, 2):  # or Python would fail again when it flushes them
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.exit(_CLOSED_PIPE)


class _Program(click.Group):
    """Click would answer a closed pipe with the status 1."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _quiet_on_closed_pipe():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _quiet_on_closed_pipe():
            return super().invoke(ctx)


_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100}


@click.group(cls=_Program, context_settings=_SETTINGS)
@click.version_option(__version__, message="exactwfa %(version)s")
def program() -> None:
    """Exact weighted finite automata. Exit 0: done, or yes. 1: the check says no. 2: bad input.

    A MODEL is a file, or an expression such as '(<1/2>a)*'.
    """


for command in (
    *(models.info, models.rank, models.equiv, models.evaluate, models.total),
    *(realizing.hankel, realizing.realize),
    *(writing.minimize, writing.convert, writing.verify, checking.vectors, checking.check),
    *(approximating.approximate, approximating.distance),
    *(compressing.compress, quantizing.quantize, learning.learn),
    *(classroom.draw, classroom.explain, classroom.exercise, classroom.sheet, classroom.mark),
):
    program.add_command(json_option(command))


@_quiet_on_closed_pipe()
def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected output is a file, and files are UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Python's own handler would wait for a long call into FLINT to return.
    with interrupts(signal.SIG_DFL), showing_progress(), warnings.catch_warnings():
        warnings.simplefilter("always", RoundingWarning)
        warnings.showwarning = lambda message, *_: note(f"note: {message}")
        try:
            # On Windows, Click would take the expression 'a*' for a pattern of file names.
            status = program(
                arguments, "exactwfa", standalone_mode=False, windows_expand_args=False
            )
            sys.exit(status or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
        except click.ClickException as error:
            note(f"error: {error.format_message()}")
        except (ExactWFAError, OSError) as error:
            note(f"error: {error}")
        except MemoryError:
            note("error: this job needs more memory than there is")
        except Exception:
            note(traceback.format_exc())
            sys.exit(_INTERNAL_ERROR)
    sys.exit(2)


def run() -> None:
    """`main` as a process of its own, in which the garbage collector is ours to tune."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    main()
