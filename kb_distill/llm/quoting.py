"""A back end's own words, made fit for an error message."""

from kb_distill.filters.redact import redact
from kb_distill.text.controls import one_line

LONGEST_QUOTE = 200  # characters


def quoted(detail: str) -> str:
    return one_line(redact(detail))[:LONGEST_QUOTE]
