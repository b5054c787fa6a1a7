"""The few claims that bear on a prompt. One that merely resembles it does harm, so the usual answer is none."""

import math
import re
from collections import Counter

from kb_distill.agent.matching import Texts, key_words, rarity
from kb_distill.ledger import briefing, notes, search
from kb_distill.logs.fields.harness import is_injected, strip_injected
from kb_distill.records.claims import Claim
from kb_distill.settings import MINILM
from kb_distill.text.language import is_english
from kb_distill.workspace import Workspace

LONGEST_PROMPT = 1_000  # characters; what follows is mostly pasted
MOST_WORDS = 24
SHORTLIST = 60

# A claim's score is its cosine with the credit for words added, and must reach the bar. These were chosen on
# 85 model-written prompts, such that 4% of strangers' real prompts get an answer from 30 claims.
BEARS = 0.54
WORDS = 0.3  # for all of the prompt's words
EXTRA_WORDS = 2  # added to the prompt's count, so that one shared word of two is no strong sign
QUESTION = 0.22  # off the bar: a question asks for knowledge, which an order seldom does
TERSE = 0.15  # onto the bar: a prompt such as "commit changes" resembles every claim on its topic
TERSE_WORDS = 2
CROWD = 0.05  # the bar rises with the logarithm of the number of claims, as chance likenesses do
FEW_CLAIMS, MANY_CLAIMS = 30, 800  # the range over which that was measured
UNREAD = 0.5  # the least share of the words, in a language that the embedding model cannot read


def bearing_on(workspace: Workspace, project: str | None, prompt: str) -> list[Claim]:
    """The likeliest first. No model is loaded for a prompt that shares no word with any claim."""
    db = workspace.db
    typed = "" if is_injected(prompt) else strip_injected(prompt).strip()[:LONGEST_PROMPT]
    words = key_words(typed)[:MOST_WORDS]
    served = briefing.texts(db, project) if len(words) > 1 else []
    shortlist = _sharing_words(words, served)
    if not shortlist:
        return []
    from kb_distill.agent.recall import surroundings
    from kb_distill.models.embedder import embedder, unpacked
    from kb_distill.models.vectors import vectors_for

    found = list(briefing.served(db, project, shortlist).values())
    homes = notes.by_id(db, {claim.note for claim in found})
    around = surroundings([(claim.id, claim.note) for claim in found], search.quotes(db, shortlist), homes)
    documents = Texts(
        [f"{claim.text}\n{claim.question}\n{nearby}" for claim, nearby in zip(found, around, strict=True)]
    )
    shared = Counter(row for word in words for row in documents.with_word(word))
    model = workspace.settings.embedding_model
    asked = unpacked([embedder(model)(typed)])[0]
    by_text = vectors_for(workspace, [claim.text for claim in found]) @ asked
    by_question = vectors_for(workspace, [claim.question or claim.text for claim in found]) @ asked
    bar = _bar(typed, len(words), len(served))
    scores = {}
    for row, count in shared.items():
        meaning = (by_text[row] + by_question[row]) / 2
        is_read = model != MINILM or (is_english(typed) and is_english(found[row].text))
        if not is_read and found[row].question and is_english(typed):  # the question is in English
            meaning, is_read = by_question[row], True
        if is_read or (count > 1 and count >= UNREAD * len(words)):
            scores[row] = meaning + WORDS * count / (len(words) + EXTRA_WORDS)
    return [found[row] for row in sorted(scores, key=lambda row: -scores[row]) if scores[row] >= bar]


def _bar(typed: str, words: int, claims: int) -> float:
    bar = BEARS + CROWD * math.log(min(max(claims, FEW_CLAIMS), MANY_CLAIMS) / FEW_CLAIMS)
    if typed.endswith(("?", "？")) and not re.search(r"(?i)\byou\b", typed):  # "can you" and "did you" are orders
        bar -= QUESTION
    if words <= TERSE_WORDS:
        bar += TERSE
    return bar


def _sharing_words(words: list[str], served: list[tuple[str, str]]) -> list[str]:
    """The ids of the claims with the rarest of the words. If any claim has one and all fit the shortlist, all ids."""
    texts = Texts([text for _, text in served])
    weights = Counter[int]()  # in hundredths, since a Counter holds integers
    for word in words:
        rows = texts.with_word(word)
        weights.update(dict.fromkeys(rows, round(100 * rarity(len(rows), len(served)))))
    if weights and len(served) <= SHORTLIST:
        return [claim_id for claim_id, _ in served]
    return [served[row][0] for row, _ in weights.most_common(SHORTLIST)]
