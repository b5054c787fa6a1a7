"""The command line: parse, call, print."""

import gc
import os
import sys

from kb_distill.errors import KbError


def start() -> None:
    """The installed command."""
    if sys.getfilesystemencoding() == "ascii":  # a forced C locale, in which no note could be named `café`
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(200_000)  # a run makes millions of objects and hardly any cycles
    sys.setswitchinterval(0.001)  # or a thread waits longer for the GIL than its model's call took
    try:
        main()
    finally:
        gc.freeze()  # spares the search for cycles when the interpreter exits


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
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        output.warn(f"Stopped by an unexpected {type(error).__name__}; PYTHONDEVMODE=1 shows where. Nothing is lost.")
        sys.exit(1)
