"""Keeps the record of how a run ended."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from kb_distill import nights
from kb_distill.cli.output import sentence
from kb_distill.errors import BusyError, KbError
from kb_distill.settings import Settings


@contextmanager
def recorded(settings: Settings, nightly: bool) -> Iterator[list[str]]:
    """Yields a list for the run's problems. A run by hand is recorded only if it succeeds: the user saw any failure."""
    record = nights.load(settings)
    if nightly:
        record = record or nights.Nights(ended=time.time())
        record.started = time.time()
        nights.save(settings, record)
    problems: list[str] = []
    try:
        yield problems
    except BusyError:
        raise  # the run that holds the folder keeps the record
    except Exception as error:
        expected = isinstance(error, KbError | OSError)
        if record and nightly:
            _save(settings, record, [sentence(error) if expected else f"An unexpected {type(error).__name__}."])
        raise
    if record and (nightly or not problems):
        _save(settings, record, problems)


def _save(settings: Settings, record: nights.Nights, problems: list[str]) -> None:
    ending = nights.Nights(ended=time.time(), started=record.started)
    if problems:
        from kb_distill.llm.failures import quoted

        ending.failures = record.failures + 1
        ending.cause = quoted(problems[0])
    nights.save(settings, ending)
