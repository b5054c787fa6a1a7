"""A model's replies, kept so that they still answer when the prompts have shifted.

python -m benchmarks.replies REQUEST REPLY [REQUEST REPLY]... > replies.json

A reply cites entries and claims by numbers that any change to an excerpt would move, so a recording cites their words.
It is of a first run on an empty folder, where no claim is known yet.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks import material

Row = dict[str, Any]
OPENING = 60  # the characters of an entry that name it


def record(exchanges: list[tuple[str, Row]]) -> Row:
    recording = defaultdict(list)
    for asked, reply in exchanges:
        in_words = _extraction_in_words if material.is_extraction(asked) else _synthesis_in_words
        for part, items in in_words(asked, reply).items():
            recording[part] += items
    return recording


def _extraction_in_words(asked: str, reply: Row) -> Row:
    opening = {number: text[:OPENING] for number, text in material.entries(asked).items()}
    claims = [
        claim | {"quotes": [quote | {"entry": opening[quote["entry"]]} for quote in claim["quotes"]]}
        for claim in reply["claims"]
    ]
    return {"claims": claims, "passing": [opening[number] for number in reply["passing"]]}


def _synthesis_in_words(asked: str, reply: Row) -> Row:
    return _recited(reply, material.claims(asked))


class Replay:
    """Gives what was recorded about the entries or claims in a request, and nothing about any other."""

    def __init__(self, path: Path) -> None:
        self.recording = json.loads(path.read_text("utf-8"))

    def answer(self, asked: str) -> Row:
        if not material.is_extraction(asked):
            return _recited(self.recording, {text: number for number, text in material.claims(asked).items()})
        entries = material.entries(asked)
        claims = []
        for claim in self.recording["claims"]:
            quotes = [found for quote in claim["quotes"] if (found := _located(quote, entries))]
            if quotes:
                claims.append(claim | {"quotes": quotes})
        passing = [number for number, text in entries.items() if text[:OPENING] in self.recording["passing"]]
        return {"claims": claims, "known": [], "passing": passing}


def _located(quote: Row, entries: dict[int, str]) -> Row | None:
    """In the entry that was cited or, if entries are now cut differently, in any that holds it."""
    holding = [number for number, text in entries.items() if quote["text"] in text]
    cited = [number for number in holding if entries[number].startswith(quote["entry"])]
    return quote | {"entry": (cited or holding)[0]} if holding else None


def _recited(synthesis: Row, new_name: dict[Any, Any]) -> Row:
    """With each claim's number changed to its words, or back. What rests on a claim that is not there is left out."""

    def whole(items: list[Row]) -> list[Row]:
        complete = [item for item in items if all(claim in new_name for claim in item["claims"])]
        return [item | {"claims": [new_name[claim] for claim in item["claims"]]} for item in complete]

    verdicts = [
        verdict | {"claim": new_name[verdict["claim"]], "by": new_name.get(verdict["by"], 0)}
        for verdict in synthesis["verdicts"]
        if verdict["claim"] in new_name and (not verdict["by"] or verdict["by"] in new_name)
    ]
    notes = [
        {"note": 0, "title": note["title"], "claims": filed, "summary": whole(note["summary"])}
        for note in synthesis["notes"]
        if (filed := [new_name[claim] for claim in note["claims"] if claim in new_name])
    ]
    return {"verdicts": verdicts, "rewrites": whole(synthesis["rewrites"]), "notes": notes}


if __name__ == "__main__":
    texts = [Path(name).read_text("utf-8") for name in sys.argv[1:]]
    pairs = [(asked, json.loads(reply)) for asked, reply in zip(texts[::2], texts[1::2], strict=True)]
    print(json.dumps(record(pairs), indent=1, ensure_ascii=False))
