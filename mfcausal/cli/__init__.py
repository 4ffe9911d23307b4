"""The command line. Nothing heavy loads until the arguments are parsed, so `--help` is instant."""

import io
import os
import re
import sys
from collections.abc import Sequence

from mfcausal.cli.parser import build_parser
from mfcausal.errors import PanelError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from mfcausal.cli.commands import run

        print(_CONTROL_CHARACTERS.sub("", run(args)), flush=True)  # a label must not drive the terminal
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PanelError, OSError, MemoryError) as error:
        message = _in_options(str(error) or "Out of memory. Use fewer units or periods.", vars(args))
        print(f"mfcausal {args.command}: error: {_CONTROL_CHARACTERS.sub('', message)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _in_options(message: str, options: dict[str, object]) -> str:
    """Spell Python's `post=` as `--post`."""

    def option(match: re.Match[str]) -> str:
        return f"--{match[1].replace('_', '-')}" if match[1] in options else match[0]

    return re.sub(r"`(\w+)=`", option, message)
