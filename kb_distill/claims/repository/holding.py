"""Did a rule hold? Whether the agent had been given it when the person had to repeat it, and what would help."""

from msgspec import Struct

from kb_distill.claims.repository import checkouts
from kb_distill.claims.repository.rulebook import Rulebook
from kb_distill.filters.redact import redact
from kb_distill.ledger import claims, observations, totals, upkeep
from kb_distill.ledger.database import Ledger, transaction
from kb_distill.text.dates import day
from kb_distill.text.keys import text_key
from kb_distill.text.markdown import escaped


class BrokenRule(Struct, kw_only=True):
    """A claim that the person had to say again. Where a log cannot tell, a repeat is neither delivered nor missed."""

    id: str
    text: str
    project: str | None
    repeated: int
    last: str
    delivered: int  # repeats at which the transcript shows that the agent had been given it
    missed: int  # repeats at which it shows that the agent had not
    in_rules_file: bool
    rules_line: str | None  # to put in the rules file, if it was delivered and still broken


class Contradiction(Struct, kw_only=True):
    """A claim, and the sentence of a rules file that says otherwise."""

    id: str
    text: str
    project: str
    file: str
    line: int
    rule: str


def note_deliveries(db: Ledger) -> None:
    """Looks up, once for each repeat, what its transcript showed the agent before it."""
    repeats = upkeep.unchecked_repeats(db)
    if not repeats:
        return
    given = {o.id: o.given for o in observations.by_id(db, {observation for _, observation in repeats})}
    with transaction(db):
        for claim_id, observation in repeats:
            shown, signs = given.get(observation), {text_key(claim_id), *upkeep.served_wordings(db, claim_id)}
            upkeep.save_delivery(db, claim_id, observation, None if shown is None else not signs.isdisjoint(shown))


def broken_rules(db: Ledger, most: int) -> list[BrokenRule]:
    """The most repeated first."""
    rows = totals.broken_rules(db, most)
    found = claims.by_id(db, [row[0] for row in rows])
    deliveries = upkeep.deliveries(db, found)
    rulebooks = {project: _rulebooks(db, project) for project in {claim.project for claim in found.values()}}
    broken = []
    for claim_id, text, project, repeated, last in rows:
        delivered, missed = deliveries.get(claim_id, (0, 0))
        in_rules_file = any(rulebook.says(found[claim_id]) for rulebook in rulebooks[project])
        broken.append(
            BrokenRule(
                id=claim_id,
                text=text,
                project=project,
                repeated=repeated,
                last=day(last),
                delivered=delivered,
                missed=missed,
                in_rules_file=in_rules_file,
                rules_line=f"- {escaped(text)}" if delivered and not in_rules_file else None,
            )
        )
    return broken


def contradictions(db: Ledger) -> list[Contradiction]:
    """As the last run found them, less those whose claim or line has gone since."""
    found = []
    for project in upkeep.contradicted_projects(db):
        rules = {id_: rule for book in reversed(_rulebooks(db, project)) for id_, rule in book.contradicted.items()}
        for claim in claims.by_id(db, rules).values():
            if claim.status == "active":
                rule = rules[claim.id]
                found.append(
                    Contradiction(
                        id=claim.id,
                        text=claim.text,
                        project=project,
                        file=str(rule.file),
                        line=rule.line,
                        rule=redact(rule.text),
                    )
                )
    return found


def _rulebooks(db: Ledger, project: str | None) -> list[Rulebook]:
    if not project:
        return []
    return [Rulebook(db, project, folder) for folder in checkouts.present(checkouts.roots(db).get(project, []))]
