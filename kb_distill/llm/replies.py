"""The shape that we ask a reply to have, and what can be saved from the one that comes."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from jiter import from_json

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}
OBJECT_START = re.compile(r'\{\s*["}]')
MOST_STARTS = 50  # chatter holds a few braces, and each try may read the whole reply


def record(**properties: Schema) -> Schema:
    """A strict, inline JSON schema: the only kind that every server understands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array(item: Schema) -> Schema:
    """With no bound on its length, since some servers refuse one."""
    return {"type": "array", "items": item}


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def parse_reply(text: str) -> dict[str, Any] | None:
    """The reply's JSON object, despite chatter around it.

    Of a cut-off reply it is what arrived, with no half string; its last item may lack fields.
    """
    if text.lstrip().startswith("<think>"):  # elsewhere the tag may be quoted by the answer
        text = text.partition("</think>")[2]
    return max(_objects(text), key=lambda found: len(str(found)), default=None)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)  # models put raw line breaks in strings
    read_to = 0
    for start in islice(OBJECT_START.finditer(text), MOST_STARTS):
        if start.start() < read_to:
            continue
        try:
            found, read_to = decoder.raw_decode(text, start.start())
        except RecursionError:
            return
        except ValueError as error:
            read_to = getattr(error, "pos", len(text))
            found = _what_arrived(text[start.start() : read_to])
            if not found:
                continue
        yield json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace"))  # no lone surrogates


def _what_arrived(text: str) -> Any:
    try:
        return from_json(text.encode(errors="replace"), partial_mode=True)
    except ValueError:
        return None
