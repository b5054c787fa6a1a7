"""`recall --logs`: finds what was said by its words, whether or not it became a claim."""

import re
from collections import defaultdict

from msgspec import Struct

from kb_distill.agent.matching import Texts, content_words, ending, excerpt, rarity
from kb_distill.ledger import entries, observations, prose
from kb_distill.ledger.database import Ledger, transaction
from kb_distill.logs.fields.harness import strip_injected
from kb_distill.records.observations import SPEAKERS, Observation, Speaker
from kb_distill.text.dates import DAY, iso
from kb_distill.text.keys import observation_id, text_key
from kb_distill.text.speakers import parts
from kb_distill.text.terms import CJK
from kb_distill.workspace import Workspace

ENOUGH = 0.6  # of the query's words, weighted by rarity
ENOUGH_PAIRS = 0.3  # for Chinese, Japanese and Korean: half of their pairs of characters straddle two words
MOST_WORDS = 30
SPARE = 30  # candidates beyond those asked for, since the index sees no punctuation and some are copies


class Said(Struct):
    speaker: Speaker
    text: str


class Exchange(Struct, tag="exchange", tag_field="kind", kw_only=True):
    id: str
    project: str | None
    ts: str | None
    file: str
    line: int
    speaker: Speaker
    text: str  # the passage that matched
    before: Said | None
    after: Said | None


def search_logs(workspace: Workspace, query: str, project: str | None, most: int) -> list[Exchange]:
    db = workspace.db
    days = workspace.settings.excerpt_days
    since = None if days is None else workspace.clock() - days * DAY
    _index(db, since)
    best = _ranked(db, query, project, since)[: most + SPARE]
    stored = {o.id: o for o in observations.by_id(db, set(best))}
    found = [stored[id_] for id_ in best if id_ in stored]
    texts = [_prose(observation) for observation in found]
    as_typed = set(Texts(texts).with_phrase(query))
    distinct: dict[int, Observation] = {}
    for row in sorted(range(len(found)), key=lambda row: row not in as_typed):
        distinct.setdefault(text_key(texts[row]), found[row])
    return [_exchange(db, observation, query) for observation in list(distinct.values())[:most]]


def _prose(observation: Observation) -> str:
    """Empty for a tool's call, and for what no person or agent said."""
    is_call = observation.source == "tool" and observation.role != "failure" and observation.in_conversation
    if is_call or observation.injected or observation.private or observation.withdrawn:
        return ""
    text = strip_injected(observation.content)
    return f"{observation.topic}\n{text}" if observation.topic and observation.topic not in text else text


def _index(db: Ledger, since: float | None) -> None:
    for batch in prose.unindexed_batches(db):
        with transaction(db):
            stored = observations.bodies(db, batch)
            if since is not None:  # an undated one lasts as long as its excerpt
                lasting = prose.with_excerpts(db, [o.id for o in stored if o.ts is None])
                stored = [o for o in stored if o.id in lasting or (o.ts or 0) >= since]
            prose.add(db, batch, [(o, text) for o in stored if (text := _prose(o))])


def _ranked(db: Ledger, query: str, project: str | None, since: float | None) -> list[int]:
    """Those with the query's words in its order first, then by how many they have."""
    in_order = prose.having(db, query, project, since)
    coverage = defaultdict[int, float](float)
    fit = defaultdict[int, float](float)
    size = prose.size(db)
    total = 0.0
    for word in content_words(query)[:MOST_WORDS]:
        hits = prose.having(db, word, project, since)
        weight = rarity(len(hits), size)
        total += weight
        for observation, score in hits.items():
            coverage[observation] += weight
            fit[observation] += score
    enough = total * (ENOUGH_PAIRS if re.search(f"[{CJK}]", query) else ENOUGH)
    found = {observation for observation, weight in coverage.items() if weight >= enough} | in_order.keys()
    return sorted(found, key=lambda id_: (id_ not in in_order, -coverage[id_], -fit[id_], id_))


def _exchange(db: Ledger, observation: Observation, query: str) -> Exchange:
    text = _prose(observation)
    speaker = SPEAKERS[observation.source]
    if observation.source == "prompt" and (pieces := parts(text)):
        # Of its typed and pasted parts, the one with most of the query's words is shown.
        texts = Texts([piece.text for piece in pieces])
        rows = [row for word in content_words(query) for row in texts.with_word(word)]
        speaker, text = pieces[max(range(len(pieces)), key=rows.count)]
    before, after = _neighbours(db, observation)
    return Exchange(
        id=observation_id(observation.id),
        project=observation.project,
        ts=iso(observation.ts),
        file=observation.file,
        line=observation.line,
        speaker=speaker,
        text=excerpt(text, query),
        before=before,
        after=after,
    )


def _neighbours(db: Ledger, observation: Observation) -> tuple[Said | None, Said | None]:
    """By time, since the observation itself may have no entry in the excerpt."""
    if not observation.in_conversation:
        return None, None
    others = entries.of_conversation(db, observation.project, observation.conversation)
    others = [entry for entry in others if entry.observation != observation.id and entry.role != "narration"]
    moment = (observation.ts or 0, observation.line)
    place = len([entry for entry in others if (entry.ts or 0, entry.line) < moment])
    before = after = None
    if place:
        before = Said(others[place - 1].speaker, ending(others[place - 1].text))
    if place < len(others):
        after = Said(others[place].speaker, excerpt(others[place].text, ""))
    return before, after
