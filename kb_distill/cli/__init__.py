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
    sys.setswitchinterval(0.001)  # or a worker back from a model waits longer for the GIL than the model took
    try:
        main()
    finally:
        gc.freeze()  # nor need the interpreter look for cycles on its way out


def main() -> None:
    if sys.argv[1:2] == ["capture"]:
        _import_msgspec_alone()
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


def _import_msgspec_alone() -> None:
    """It loads typing_extensions if that is installed. We need nothing from it, and it is a third of a hook's time."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]
