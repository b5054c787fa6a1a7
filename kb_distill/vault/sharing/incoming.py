"""Takes in the lines that are new in the shared log."""

from collections import defaultdict

import msgspec

from kb_distill.ledger import facts
from kb_distill.ledger.database import Ledger, set_meta
from kb_distill.records.facts import Fact
from kb_distill.vault.sharing import erasing, journal, merging, parts
from kb_distill.vault.sharing.applying import apply_facts
from kb_distill.workspace import Workspace


def take_in(workspace: Workspace, decide: bool) -> bool:
    """Returns whether the folder is behind the ledger, as an old checkout is. Then only a run may `decide` to go on.

    The caller holds a transaction, and has collected the ledger's own changes.
    """
    db = workspace.db
    reading = journal.read_new(workspace)
    erased = erasing.Erased(db, reading.facts)
    lines = [fact for fact in reading.facts if fact not in erased]
    best = _best(lines)
    lacking = [fact for fact in _lacking(db, best) if fact not in erased] if reading.whole else []
    if lacking and not decide:
        return True
    facts.save(db, lacking, sent=False)
    known = facts.about(db, {fact.of for fact in lines})
    news = [fact for fact in best.values() if _prevails(fact, known[fact.of].get(fact.part))]
    already_known = [fact for fact in best.values() if fact == known[fact.of].get(fact.part)]
    facts.save(db, news + already_known, sent=True)
    facts.save_positions(db, reading.positions)
    if len(lines) < len(reading.facts) or any(erasing.erases(fact) for fact in news):
        set_meta(db, erasing.DUE, True)
    try:
        apply_facts(workspace, news)
        merging.settle(workspace, news, _wordings(lines, known))
    except (msgspec.ValidationError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise journal.damaged(workspace, error) from None
    return bool(lacking)


def _prevails(fact: Fact, over: Fact | None) -> bool:
    return over is None or parts.rank(fact) > parts.rank(over)


def _best(lines: list[Fact]) -> dict[tuple[str, str], Fact]:
    best: dict[tuple[str, str], Fact] = {}
    for fact in lines:
        if _prevails(fact, best.get((fact.of, fact.part))):
            best[fact.of, fact.part] = fact
    return best


def _lacking(db: Ledger, best: dict[tuple[str, str], Fact]) -> list[Fact]:
    """What the folder's log once had, and has no longer."""
    return [fact for fact in facts.where_sent(db, sent=True) if _prevails(fact, best.get((fact.of, fact.part)))]


def _wordings(lines: list[Fact], known: facts.Known) -> dict[str, list[Fact]]:
    """By claim, the wordings that were read, and the one that held before."""
    found = defaultdict(list)
    for fact in lines:
        if fact.part == "wording":
            found[fact.of].append(fact)
    for claim_id, wordings in found.items():
        if "wording" in known[claim_id]:
            wordings.append(known[claim_id]["wording"])
    return found
