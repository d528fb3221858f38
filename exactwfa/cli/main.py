"""The entry point. Exit 0: done, or yes. 1: the check says no. 2: bad input."""

import io
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from exactwfa.cli import classroom, compression, learning, models, oracle, writing
from exactwfa.cli.output import interrupts, note, showing_progress
from exactwfa.errors import ExactWFAError, RoundingWarning

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (models, writing, oracle, compression, learning, classroom):
    app.add_typer(module.commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"exactwfa {version('exactwfa')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Exact weighted finite automata. Exit 0: done, or yes. 1: the check says no. 2: bad input."""


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected output is a file, and files are UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Python's own handler would wait for a long call into FLINT to return.
    with interrupts(signal.SIG_DFL), showing_progress(), warnings.catch_warnings():
        warnings.simplefilter("always", RoundingWarning)
        warnings.showwarning = lambda message, *_: note(f"note: {message}")
        try:
            app(arguments, prog_name="exactwfa")
        except (ExactWFAError, OSError) as error:
            note(f"error: {error}")
        except MemoryError:
            note("error: this job needs more memory than there is")
    sys.exit(2)
