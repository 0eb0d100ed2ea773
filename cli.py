"""The `omnipano` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from .commands import convert, datasets, evaluation, generate, install, tour, training


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, print the path that it wrote, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows can't encode every name
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        if written := args.run(args):
            print(written)
    except (OSError, ValueError, FloatingPointError) as error:
        print(f"omnipano: {error}", file=sys.stderr)
        return 1
    except RuntimeError as error:
        from .sphere_core.runtime.devices import is_out_of_memory

        if not is_out_of_memory(error):
            raise
        remedy = "Sample in ComfyUI, which can offload the model, or train with smaller pictures."
        print(f"omnipano: the GPU ran out of memory. {remedy}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            "omnipano: stopped, with no file half written. A folder, a build or a training goes on "
            "when you repeat it.",
            file=sys.stderr,
        )
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="omnipano", description="Make and edit 360° panoramas.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (install, convert, tour, generate, datasets, training, evaluation):
        module.add_commands(commands)
    return parser
