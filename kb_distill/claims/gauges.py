"""A saved line that comes back again and again with only its numbers changed reads a gauge, and is no knowledge."""

import re

from kb_distill.claims import status
from kb_distill.ledger import claims, gauges, observations
from kb_distill.records.claims import Statement
from kb_distill.text import cues
from kb_distill.text.changes import announces_change
from kb_distill.workspace import Workspace

FEWEST_READINGS = 5  # different values at different times; a setting is seldom changed so often in the same words
AMOUNT = re.compile(r"(?<![\w.#-])\d+(?:[.,:]\d+)*")
# Words by which a number is something chosen, or a name.
NOT_MEASURED = re.compile(
    r"(?i)\b(?:cap(?:s|ped)?|limit\w*|max\w*|min(?:imum)?|timeout|default\w*|set|pinned|allow\w*|requir\w+"
    r"|at (?:most|least)|every|ports?|version|id|code)\b"
)


def drop_gauge_readings(workspace: Workspace, project: str | None, new: list[Statement]) -> None:
    """Makes their claims weak, the earlier ones too. The statements have been entered and saved."""
    shapes = {shape for statement in new if _may_be_reading(statement) and (shape := _shape(statement.text))}
    if not shapes:
        return
    readings: dict[str, list[gauges.Mention]] = {shape: [] for shape in shapes}
    for mention in gauges.with_numbers(workspace.db, project):
        if (shape := AMOUNT.sub("0", mention.text)) in readings:
            readings[shape].append(mention)
    recurring = {mention.claim for found in readings.values() if _recurs(found) for mention in found}
    for claim in claims.by_id(workspace.db, recurring).values():
        is_guessed = claim.decided_by == "model" and not claim.touched and claim.speaker != "person"
        if is_guessed and claim.status in ("active", "review", "superseded"):
            status.change(workspace, claim, "weak", "became weak: it keeps coming back with other numbers")
    observations.settle_fates(workspace.db, sorted(recurring))


def _may_be_reading(statement: Statement) -> bool:
    return statement.speaker != "person" and not statement.curated and statement.tier != "weak"


def _shape(text: str) -> str | None:
    if not AMOUNT.search(text) or NOT_MEASURED.search(text) or cues.is_order(text) or announces_change(text):
        return None
    return AMOUNT.sub("0", text)


def _recurs(found: list[gauges.Mention]) -> bool:
    return min(len({mention.text for mention in found}), len({mention.hour for mention in found})) >= FEWEST_READINGS
