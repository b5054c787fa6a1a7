"""Reads the sentences that `conversations.tsv` points to, from clones of the repositories that it names."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kb_distill.logs.files.read import Cursor, read_chunk
from kb_distill.records.observations import Observation
from kb_distill.text.keys import text_key
from kb_distill.text.passages import Passage, passages
from kb_distill.text.speakers import parts
from training.examples import DOUBTFUL, HERE

TARGETS = {"signal": 1.0, "doubtful": DOUBTFUL, "noise": 0.0}


class Sentence(NamedTuple):
    author: str
    source: str
    passage: Passage
    place: int
    signal: float


def labelled_sentences(clones: Path) -> list[Sentence]:
    """`clones` holds OWNER/NAME for each repository. A label whose sentence is now cut differently is left out."""
    found = []
    with (HERE / "conversations.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            targets = {key: target for column, target in TARGETS.items() for key in row[column].split()}
            for passage in _passages(_observations(clones / row["repository"], row["blob"]), row["source"]):
                for place, sentence in enumerate(passage.sentences):
                    if (key := f"{text_key(sentence) % 16**6:06x}") in targets:
                        found.append(Sentence(row["repository"], row["source"], passage, place, targets.pop(key)))
    return found


def _observations(clone: Path, blob: str) -> list[Observation]:
    with TemporaryDirectory() as scratch:
        log = Path(scratch) / "transcript.jsonl"
        log.write_bytes(subprocess.check_output(["git", "-C", clone, "cat-file", "blob", blob]))
        chunk = read_chunk(log, Cursor(), {})
        found = chunk.observations
        while chunk.more:
            chunk = read_chunk(log, chunk.cursor, {})
            found += chunk.observations
    return found


def _passages(observations: list[Observation], source: str) -> Iterator[Passage]:
    for observation in observations:
        if observation.source != source or observation.role:
            continue
        typed = (part.text for part in parts(observation.content) if part.speaker == "person")
        for text in typed if source == "prompt" else [observation.content]:
            yield from passages(text)
