"""The entry point. Exit 0: done, or yes. 1: the check says no. 2: bad input."""

import io
import signal
import sys
import warnings
from collections.abc import Sequence

import click

from exactwfa import __version__
from exactwfa.cli import checking, classroom, compressing, learning, models, quantizing, writing
from exactwfa.cli.output import interrupts, note, showing_progress
from exactwfa.errors import ExactWFAError, RoundingWarning


@click.group(
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    }
)
@click.version_option(__version__, message="exactwfa %(version)s")
def program() -> None:
    """Exact weighted finite automata. Exit 0: done, or yes. 1: the check says no. 2: bad input.

    A MODEL is a file, or an expression such as '(<1/2>a)*'.
    """


for command in (
    *(models.info, models.rank, models.equiv, models.evaluate, models.total, models.hankel),
    *(writing.minimize, writing.convert, writing.verify, checking.vectors, checking.check),
    *(compressing.compress, quantizing.quantize, learning.learn),
    *(classroom.draw, classroom.explain, classroom.exercise),
):
    program.add_command(command)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected output is a file, and files are UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Python's own handler would wait for a long call into FLINT to return.
    with interrupts(signal.SIG_DFL), showing_progress(), warnings.catch_warnings():
        warnings.simplefilter("always", RoundingWarning)
        warnings.showwarning = lambda message, *_: note(f"note: {message}")
        try:
            sys.exit(program(arguments, prog_name="exactwfa", standalone_mode=False) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
        except click.ClickException as error:
            note(f"error: {error.format_message()}")
        except (ExactWFAError, OSError) as error:
            note(f"error: {error}")
        except MemoryError:
            note("error: this job needs more memory than there is")
    sys.exit(2)
