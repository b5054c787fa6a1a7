"""`filter`: the rule pass as a JSON Lines pipe."""

import json
from collections.abc import Callable, Iterable, Iterator

from kb_distill.filters.cuts import Filters
from kb_distill.filters.redact import clean, redact_json
from kb_distill.logs.fields.jsontext import BLANK, parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.formats.detect import read_record
from kb_distill.records.observations import Observation
from kb_distill.settings import Settings


def passing_lines(lines: Iterable[bytes], settings: Settings, complain: Callable[[str], None]) -> Iterator[bytes]:
    """Each line that passes, byte for byte unless it had something to redact."""
    filters, state = Filters(settings), State()
    held: list[tuple[int, bytes, object]] = []  # an agent's text, until the next record shows whether it closed a turn
    for number, line in enumerate(lines, 1):
        if not line.strip(BLANK):
            continue
        try:
            record = parse_line(line)
        except ValueError as error:
            complain(f"Skipped line {number}: {error}.")
            continue
        state["line"] = number
        found = read_record(record, state, settings.fields)
        if found is None:
            complain(f"Skipped line {number}: no reader knows its format.")
        held.append((number, line, record))
        yield from _passed(held, found or [], filters, number)
        held = [item for item in held if any(turn.line == item[0] for turn in state.get("held", ()))]
    yield from _passed(held, state.get("held", []), filters, 0)


def _passed(
    held: list[tuple[int, bytes, object]], found: list[Observation], filters: Filters, latest: int
) -> Iterator[bytes]:
    passed = set()
    for observation in found:
        clean(observation)
        if not filters.cuts(filters.reason(observation)):
            passed.add(observation.line or latest)
    for number, line, record in held:
        if number in passed:
            redacted = redact_json(record)
            yield (line.strip(BLANK) if redacted == record else json.dumps(redacted).encode()) + b"\n"
