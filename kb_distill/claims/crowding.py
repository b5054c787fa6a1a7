"""A first night may bring hundreds of doubtful statements for a queue of forty. Most are not worth comparing."""

from collections import Counter, defaultdict

from kb_distill.ledger import claims
from kb_distill.records.claims import Statement
from kb_distill.text.changes import may_overturn
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

CONTENDERS = 2  # for each place in the queue, since some will prove to be repeats
# A statement may bear on a claim if it has two of its words that make up a quarter, as the comparison asks before it
# guesses at a conflict. Of a claim as short as "indent with tabs", one word will do.
LEAST_WORDS, LEAST_SHARE = 2, 0.25


def crowded_out(workspace: Workspace, project: str | None, new: list[Statement]) -> set[int]:
    """The keys of the statements that can neither reach the queue nor bear on a claim in the notes."""
    doubtful = sorted((s for s in new if s.tier != "active"), key=lambda statement: -statement.score)
    texts = {statement.key: statement.text for statement in doubtful}
    unlikely = set(list(texts)[CONTENDERS * workspace.settings.review_limit :])
    if not unlikely:
        return set()
    unlikely -= {s.key for s in new if s.tier == "active" or (s.vouched and may_overturn(s.text))}
    standing = [*claims.in_project(workspace.db, project, "active"), *claims.everywhere(workspace.db)]
    noted = _Noted([claim.text for claim in standing] + [s.text for s in new if s.tier == "active"])
    return {key for key in unlikely if not noted.is_touched_by(texts[key])}


class _Noted:
    def __init__(self, texts: list[str]) -> None:
        self.words = [set(stems(text)) for text in texts]
        self.rows: defaultdict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(self.words):
            for word in words:
                self.rows[word].append(row)

    def is_touched_by(self, text: str) -> bool:
        shared = Counter(row for word in set(stems(text)) for row in self.rows.get(word, ()))
        return any(count >= _needed(len(self.words[row])) for row, count in shared.items())


def _needed(words: int) -> float:
    return 1 if words <= LEAST_WORDS else max(LEAST_WORDS, LEAST_SHARE * words)
