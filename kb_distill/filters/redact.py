"""Removes secrets and private text, before anything is stored or sent. `secrets/` finds them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from kb_distill.filters.secrets.known import Known, fingerprint
from kb_distill.filters.secrets.names import Name, names_in
from kb_distill.filters.secrets.places import by_place
from kb_distill.filters.secrets.shapes import by_shape
from kb_distill.filters.secrets.spans import MASK as MASK
from kb_distill.filters.secrets.spans import Guess, Span, lowered, masked
from kb_distill.filters.secrets.values import is_ordinary
from kb_distill.logs.fields.harness import strip_injected
from kb_distill.records.observations import Observation
from kb_distill.records.secrets import Fingerprint

MAX_PROSE = 100_000
MAX_TOOL_TEXT = 2_000
CUT_MARGIN = 1_000  # a secret that straddles the limit is still matched whole

# A tag that is never closed hides the rest, unless the sentence is about the tag.
PRIVATE = re.compile(
    r"(?is)(?!(?<=`)<private>`|<private>[\"']? (?:tag|element|marker|block|span|section)s?\b(?![^<]{0,2000}</private>))"
    r"<private>.*?(?:</private>|\Z)"
)
OUR_ID = r"\^?(?:[cnd]-[0-9a-f]{10}|o-[0-9a-f]{16})"  # it looks random, and may follow any word in a note
PLAIN_ID = re.compile(r"(?:toolu_|call_)?[^\W_]+|[0-9a-f-]{36}")  # also the agents' calls, and UUIDs


def secrets_in(text: str) -> list[Span]:
    lower = lowered(text)
    spans = [*by_shape(text), *by_place(text, lower)]
    for name in names_in(text, lower):
        spans += _by_name(text, name)
    # Each span is kept as it is, since a `Guess` must stay one.
    return [span for span in spans if span[0] < span[1] and not re.fullmatch(OUR_ID, text[span[0] : span[1]])]


def _by_name(text: str, name: Name) -> list[Span]:
    """Most texts name no credential, and a hook should not compile these patterns for them."""
    from kb_distill.filters.secrets import sentences, settings, tables

    given = [] if name.sort == "login" else [*settings.by_setting(text, name), *tables.by_column(text, name)]
    return [*given, *sentences.by_sentence(text, name)]


def fingerprints(text: str, spans: list[Span]) -> Iterator[Fingerprint]:
    """Of the values to bar from every text. Guesses and ordinary words are left out, and so is a service's own name."""
    for start, end in (span for span in spans if not isinstance(span, Guess)):
        value = text[start:end]
        # As in ACME_PASSWORD=acme, or acme:acme@host.
        names_service = value.isalpha() and re.search(rf"(?i){value[:100]}[_:]", text[max(0, start - 60) : start])
        if not names_service and not is_ordinary(value) and (found := fingerprint(value)):
            yield found


def redact(text: str, found: set[Fingerprint] | None = None) -> str:
    """Adds to `found` the fingerprints of what it removes."""
    if "<" in text:
        text = PRIVATE.sub("", text)
    if not (spans := secrets_in(text)):
        return text
    own = set(fingerprints(text, spans))
    if found is not None:
        found |= own
    return masked(text, spans + Known(own).find(text))


def redact_json(value: object, key: str = "") -> object:
    """A value is judged as the setting of its key."""
    from kb_distill.filters.secrets.settings import by_setting

    if isinstance(value, dict):
        return {name: redact_json(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, key) for item in value]
    if type(value) not in (str, int):
        return value
    setting = f'{key}="{value}"' if isinstance(value, str) else f"{key}={value}"
    if any(any(by_setting(setting, name)) for name in names_in(setting, lowered(key))):
        return MASK
    return redact(value) if isinstance(value, str) else value


def clean(observation: Observation) -> None:
    """Leaves in an observation only what may be stored."""
    observation.project = observation.project and _redacted_name(observation.project)
    if observation.ref and not PLAIN_ID.fullmatch(observation.ref):
        observation.ref = redact(observation.ref)
    if observation.private:
        blank(observation)
        return
    if not observation.injected:
        observation.content = strip_injected(observation.content) or observation.content
    found: set[Fingerprint] = set()
    limit = MAX_TOOL_TEXT if observation.source == "tool" else MAX_PROSE

    def redacted(text: str) -> str:
        clear, own = _redacted_start(text[: limit + CUT_MARGIN])
        found.update(own)
        return clear[:limit]

    change_text(observation, redacted)
    observation.secrets = apart_from_project(found, observation) if found else ()


@lru_cache(maxsize=512)  # a conversation repeats its paths and commands
def _redacted_start(text: str) -> tuple[str, frozenset[Fingerprint]]:
    found: set[Fingerprint] = set()
    return redact(text, found), frozenset(found)


def apart_from_project(found: Iterable[Fingerprint], observation: Observation) -> tuple[Fingerprint, ...]:
    """A password that is the project's own name is no secret, and the project must keep its name."""
    return tuple(value for value in sorted(found) if not Known([value]).find(observation.project or ""))


_redacted_name = lru_cache(maxsize=256)(redact)


def change_text(observation: Observation, change: Callable[[str], str]) -> None:
    """Applies a change to every field that holds what somebody said or ran."""
    observation.content = change(observation.content)
    observation.command = observation.command and change(observation.command)
    observation.fixed_by = observation.fixed_by and change(observation.fixed_by)
    observation.topic = observation.topic and change(observation.topic)
    observation.tags = tuple(map(change, observation.tags))


def blank(observation: Observation) -> None:
    observation.private = True
    observation.content = ""
    observation.topic = observation.command = observation.fixed_by = None
    observation.tags = ()
