"""The command line: parse, call, print."""

import sys

from kb_distill.errors import KbError


def main() -> None:
    from kb_distill.cli import hooks, output

    try:
        if not hooks.run_quickly(sys.argv[1:]):
            from kb_distill.cli.app import app

            app(prog_name="kb-distill")
    except BrokenPipeError:
        output.abandon_stdout()
    except (KbError, OSError) as error:
        output.warn(output.sentence(error))
        sys.exit(getattr(error, "exit_code", 1))
