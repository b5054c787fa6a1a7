"""Measures the speed and the quality of the installed kb-distill. README.md says how."""

import os
import sys
from pathlib import Path

PROGRAM = str(Path(sys.executable).with_name("kb-distill"))


def ignore_own_settings(scratch: Path) -> None:
    """They may name a model, which would change the figures and cost money."""
    os.environ["KB_DISTILL_CONFIG"] = str(scratch / "none.toml")
    for name in ("KB_DISTILL_MODEL", "KB_DISTILL_AGENT", "KB_DISTILL_BASE_URL"):
        os.environ.pop(name, None)
