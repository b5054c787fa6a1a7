"""`filter`: the rule pass as a JSON Lines pipe."""

import json
from collections.abc import Callable, Iterable, Iterator

from kb_distill.agent.capture import passing
from kb_distill.filters.cuts import Filters
from kb_distill.filters.redact import redact_json
from kb_distill.logs.fields.jsontext import BLANK, parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.formats.detect import read_record
from kb_distill.settings import Settings


def passing_lines(lines: Iterable[bytes], settings: Settings, complain: Callable[[str], None]) -> Iterator[bytes]:
    """Each line that passes, byte for byte unless it had something to redact."""
    filters = Filters(settings)
    state = State()
    for number, line in enumerate(lines, 1):
        if not line.strip(BLANK):
            continue
        try:
            record = parse_line(line)
        except ValueError as error:
            complain(f"Skipped line {number}: {error}.")
            continue
        found = read_record(record, state, settings.fields)
        if found is None:
            complain(f"Skipped line {number}: no reader knows its format.")
        elif passing(found, filters):
            redacted = redact_json(record)
            yield (line.strip(BLANK) if redacted == record else json.dumps(redacted).encode()) + b"\n"
