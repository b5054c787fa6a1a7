"""Verify: code checks every draft of the LLM's against its evidence. Each check returns why it refuses, or None.

Code cannot tell that a claim follows from its quotes. It can tell that they are real, that the right person spoke,
and that the claim's names, numbers and most of its words come from them.
"""

import re
from collections.abc import Iterable, Sequence

from kb_distill.claims.comparing.comparison import contradiction, distortion
from kb_distill.filters.redact import redact
from kb_distill.filters.secrets.spans import is_about_secret
from kb_distill.ledger import refusals
from kb_distill.records.claims import Claim
from kb_distill.records.drafts import Citation, ClaimDraft, Quote
from kb_distill.records.excerpts import Entry
from kb_distill.text.controls import one_line
from kb_distill.text.grounding import is_translation, share_found, unfounded_clause
from kb_distill.text.particulars import find_quote, missing_particular
from kb_distill.text.shortening import clipped, pieces
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

TOLERATED = 0.25  # the share of a reply that may be refused before it loses the right to remove or move anything
NEARBY = 2  # entries on either side of a cited one
LONGEST_TEXT = 450  # characters
LONGEST_TITLE, MOST_TITLE_WORDS, MOST_NEW_TITLE_WORDS = 60, 7, 3
GROUNDED = 0.5  # the share of a text's words that its evidence must hold
NEARLY_A_COPY = 0.7  # the share of a sentence's words from which it is compared with its source word by word
FROM_PASTE = 0.8  # the share of a text's words that shows it to be taken from what was pasted
JOINED = 0.4  # the share of a claim's words, or of its own, that the text which takes it in must share
RELATED = 0.25  # the share that shows two texts to be about one matter
OMISSION = re.compile(r"\[…\]|…|\.\.\.")
ORDER = re.compile(r"(?i)^(?:always|never|do not|don't)\b|\bfrom now on\b|\b(?:must|should) (?:always|never)\b")
ABSOLUTE = re.compile(r"(?i)\b(?:always|never)\b")
FIRMNESS = re.compile(
    r"(?i)\b(?:always|never|every|all|any|no|not|only|stop|avoid|must|should|dont|instead)\b|n['’]t\b"
)


class RefusedDraftError(Exception):
    """Why the draft may not become knowledge."""


def located(citations: Sequence[Citation], entries: dict[int, Entry]) -> list[Quote]:
    """Each quote must stand in the entry that it cites. One with an omission counts as its parts."""
    quotes = []
    for citation in citations:
        entry = entries.get(citation.entry)
        if not entry:
            raise RefusedDraftError("it cites an entry that was not offered")
        around = (entries.get(number) for number in range(citation.entry - NEARBY, citation.entry + NEARBY + 1))
        nearby = [other for other in around if other and other.conversation == entry.conversation]
        is_whole = find_quote(citation.text, entry.text) and "[…]" not in citation.text
        for part in [citation.text] if is_whole else filter(str.strip, OMISSION.split(citation.text)):
            spelled = find_quote(part, entry.text)
            if not spelled:
                raise RefusedDraftError("a quote does not stand in the entry that it cites")
            quotes.append(Quote(entry, spelled, nearby))
    if not quotes:
        raise RefusedDraftError("it has no quote")
    return quotes


def claim_refusal(draft: ClaimDraft, quotes: list[Quote], background: str) -> str | None:
    """`background` is what else the claim may name: its project, and the claim that it replaces."""
    nearby = _nearby(quotes)
    spoken = _text_of(entry for entry in nearby if entry.speaker != "pasted")
    sentences = [sentence for quote in quotes for sentence in _sentences_of(quote)]
    return (
        _form_refusal(draft.text)
        or _speaker_refusal(draft, quotes)
        or _particular_refusal(draft.text, f"{_text_of(nearby)}\n{background}")
        or _pasted_refusal(draft.text, nearby)
        or _grounding_refusal(draft.text, f"{spoken}\n{background}")
        or _distortion_refusal(draft.text, sentences)
    )


def support_refusal(claim: Claim, quotes: list[Quote]) -> str | None:
    if reason := _bearing_refusal(claim, quotes):
        return reason
    return next(filter(None, (contradiction(claim.text, quote.text) for quote in quotes)), None)


def retraction_refusal(claim: Claim, quotes: list[Quote]) -> str | None:
    later = [quote for quote in quotes if (quote.entry.ts or 0) > (claim.ts or 0)]
    if not later:
        return "its quotes are not later than the claim"
    if claim.speaker == "person" and not any(quote.entry.speaker == "person" for quote in later):
        return "only the person can take back their own word"
    return _bearing_refusal(claim, later)


def rewrite_refusal(text: str, cited: Sequence[Claim], quotes: Sequence[str]) -> str | None:
    """For a bullet or a sentence of a summary."""
    if not cited:
        return "it cites no claim of its note"
    texts = [claim.text for claim in cited]
    source = "\n".join([*texts, *quotes, cited[0].project or ""])
    return (
        _form_refusal(text)
        or _particular_refusal(text, source)
        or _grounding_refusal(text, source)
        or _distortion_refusal(text, [sentence for own in texts for sentence in pieces(own)])
    )


def merge_refusal(text: str, joined: Sequence[Claim], one_conversation: bool) -> str | None:
    """The text must take in each claim. The steps of one hunt may leave less of a trace in it than duplicates do."""
    for place, claim in enumerate(joined):
        least = RELATED if one_conversation else JOINED
        if max(share_found(claim.text, text), share_found(text, claim.text)) < least:
            return "it leaves out a claim that it joins"
        for other in joined[:place]:
            if reason := contradiction(other.text, claim.text):
                return f"it joins claims that differ: {reason}"
    return None


def is_about_one_matter(first: str, second: str) -> bool:
    return len(set(stems(first)) & set(stems(second))) >= 2 or share_found(first, second) >= RELATED


def title_refusal(title: str, claims: Sequence[Claim]) -> str | None:
    """A broad title such as "Working habits" needs words of its own, but never a number or an identifier.

    Its capitals are not taken for names, since models write titles in title case.
    """
    source = "\n".join(claim.text for claim in claims)
    is_plain = not _form_refusal(title) and title[0].isalnum() and ".." not in title and title[-1] not in ".!?"
    if not is_plain or len(title) > LONGEST_TITLE or len(title.split()) > MOST_TITLE_WORDS:
        return "it is not a plain, short title"
    if sum(share_found(word, source) == 0 for word in title.split()) > MOST_NEW_TITLE_WORDS:
        return "too many of its words are not the note's"
    return _particular_refusal(title.lower(), source)


def refuse(workspace: Workspace, text: str, reason: str, observations: set[int]) -> None:
    """Counts a refused draft, and keeps it for `why`."""
    workspace.refused_drafts += 1
    refusals.add(workspace.db, clipped(redact(text), LONGEST_TEXT), redact(reason), observations, workspace.clock())


def _nearby(quotes: list[Quote]) -> list[Entry]:
    return list({(entry.observation, entry.position): entry for quote in quotes for entry in quote.nearby}.values())


def _text_of(entries: Iterable[Entry]) -> str:
    return "\n".join(entry.text for entry in entries)


def _sentences_of(quote: Quote) -> list[str]:
    """The whole sentences that a quote touches, since a quote can stop just short of a "not" or an "unless"."""
    start = quote.entry.text.find(quote.text)
    touched, position = [], 0
    for sentence in pieces(quote.entry.text):
        if position < start + len(quote.text) and position + len(sentence) > start:
            touched.append(sentence.strip())
        position += len(sentence)
    return touched


def _form_refusal(text: str) -> str | None:
    if not stems(text) or text != one_line(text) or len(text) > LONGEST_TEXT:
        return "it is not one short line of plain text"
    if text != redact(text) or is_about_secret(text):
        return "it holds a secret, or is about one"
    return None


def _speaker_refusal(draft: ClaimDraft, quotes: list[Quote]) -> str | None:
    if all(quote.entry.speaker == "pasted" for quote in quotes):
        return "it rests on pasted text alone"
    is_order = draft.kind == "preference" or ORDER.search(draft.text)
    if is_order and not any(_gives_orders(quote, draft.text, quotes) for quote in quotes):
        return "it is a preference or an order that the person neither gave nor accepted"
    return None


def _gives_orders(quote: Quote, text: str, quotes: list[Quote]) -> bool:
    """An approved plan or a saved memory does. The person does by speaking of the matter, or by answering the agent."""
    entry = quote.entry
    if entry.role == "plan" or (entry.saved and entry.speaker == "agent"):
        return True
    if entry.speaker != "person":
        return False
    place = quote.nearby.index(entry)
    answers_agent = any(other.entry in quote.nearby[:place] for other in quotes if other.entry.speaker == "agent")
    return answers_agent or share_found(text, entry.text) > 0


def _particular_refusal(text: str, source: str) -> str | None:
    missing = missing_particular(text, source)
    return missing and f"its evidence does not hold {missing!r}"


def _pasted_refusal(text: str, nearby: list[Entry]) -> str | None:
    """An order in a pasted page stays the page's, also when the agent repeats it and the person says thanks."""
    pasted = share_found(text, _text_of(entry for entry in nearby if entry.speaker == "pasted"))
    typed = share_found(text, _text_of(entry for entry in nearby if entry.speaker == "person"))
    return "its words come from pasted text" if pasted >= FROM_PASTE and typed < GROUNDED else None


def _grounding_refusal(text: str, source: str) -> str | None:
    if is_translation(text, source):
        return None
    if share_found(text, source) < GROUNDED:
        return "most of its words are not in its evidence"
    if clause := unfounded_clause(text, source):
        return f"its evidence says nothing of {clause!r}"
    if ABSOLUTE.search(text) and source.isascii() and not FIRMNESS.search(source):
        return "it is more absolute than its evidence"
    return None


def _distortion_refusal(text: str, sources: list[str]) -> str | None:
    """Where a sentence is nearly a copy of a source's, the few words that differ are the whole point."""
    for sentence in pieces(text):
        closest = max(sources, key=lambda s: (share_found(sentence, s), share_found(s, sentence)), default="")
        if share_found(sentence, closest) >= NEARLY_A_COPY and (reason := distortion(closest, sentence)):
            return reason
    return None


def _bearing_refusal(claim: Claim, quotes: list[Quote]) -> str | None:
    spoken = [quote for quote in quotes if quote.entry.speaker != "pasted"]
    if not spoken:
        return "it rests on pasted text alone"
    if share_found(claim.text, _text_of(_nearby(spoken))) < RELATED:
        return "its quotes are about something else"
    return None
