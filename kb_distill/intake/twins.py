"""A message counts once, though a transcript, a history, a hook and a fork may each hold it."""

from kb_distill.ledger import sightings
from kb_distill.ledger.database import Ledger
from kb_distill.ledger.sightings import Sighting
from kb_distill.logs.fields.pastes import spellings
from kb_distill.records.observations import Observation
from kb_distill.text.keys import digest, text_key

# The formats whose messages another log may hold too. Copilot and Cursor also run Claude Code's hooks.
AGENT_FORMATS = {
    "claude-history",
    "claude-transcript",
    "claude-hook",
    "codex-history",
    "codex-rollout",
    "copilot",
    "copilot-chat",
    "cursor",
}
SAME_MOMENT = 600  # seconds between two logs' records of one message: a queued prompt waits for its turn


def sightings_of(observation: Observation) -> list[Sighting]:
    if observation.format not in AGENT_FORMATS or (observation.source == "tool" and observation.role != "failure"):
        return []
    texts = spellings(observation.content) if observation.source == "prompt" else {observation.content}
    return [
        Sighting(
            key=text_key("".join(f"{observation.command or ''}{text}".split())),
            observation=observation.id,
            format=observation.format,
            ts=observation.ts,
            session=_hashed(observation.session),
            parent=_hashed(next(iter(observation.forked_from), None)),
            project=_hashed(observation.project),
        )
        for text in texts
    ]


def _hashed(name: str | None) -> int | None:
    return digest(name) if name else None


class Twins:
    """Sorts out one chunk's new observations."""

    def __init__(self, db: Ledger) -> None:
        self.db = db
        self.copied: set[int] = set()  # a fork copies each message once; one more like it was said anew
        self.replaced: dict[int, int] = {}  # from a stored twin's id to that of the better record

    def admit(self, observation: Observation) -> bool:
        """Whether to store it: it has no twin, or it takes its twin's place."""
        own = sightings_of(observation)
        ancestors = [digest(session) for session in observation.forked_from]
        found = [
            (sighting, other)
            for sighting in own
            for other in sightings.around(self.db, sighting, ancestors, SAME_MOMENT)
            if self._are_twins(sighting, other, ancestors, observation.role == "plan")
        ]
        if found:
            sighting, twin = min(found, key=lambda pair: _apart(*pair))
            self.copied.add(twin.observation)
            if not _knows_more(observation, sighting, twin):
                return False
            self.replaced[twin.observation] = observation.id
            sightings.delete(self.db, [twin.observation])
        sightings.add(self.db, own)
        return True

    def _are_twins(self, own: Sighting, other: Sighting, ancestors: list[int], is_plan: bool) -> bool:
        """Within one format only a fork's copy is a twin, or a plan, which the next session opens with."""
        if other.session in ancestors:
            return other.observation not in self.copied and (other.ts or 0) <= (own.ts or 0)
        if _is_copy_of(other, own):
            return (own.ts or 0) <= (other.ts or 0)
        if other.format == own.format and not is_plan:
            return False
        if own.session and own.session == other.session:
            return True
        return own.project == other.project or None in (own.project, other.project)


def _apart(one: Sighting, other: Sighting) -> float:
    return abs((one.ts or 0) - (other.ts or 0))


def _is_copy_of(copy: Sighting, original: Sighting) -> bool:
    return copy.parent is not None and copy.parent == original.session


def _knows_more(observation: Observation, own: Sighting, twin: Sighting) -> bool:
    """Only a transcript tells that a turn was rewound or scripted, and Codex's history names no project."""
    if own.format == twin.format:
        return _is_copy_of(twin, own)
    return observation.withdrawn or observation.injected or (own.project is not None and twin.project is None)
