"""The tables of sentence pairs in `claims/pairs`."""

from pathlib import Path


def pairs(name):
    lines = (Path(__file__).parent / "claims" / "pairs" / f"{name}.txt").read_text("utf-8").splitlines()
    return [tuple(line.split(" | ")) for line in lines if line and not line.startswith("#")]
