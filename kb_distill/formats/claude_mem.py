"""claude-mem's observations, session summaries and prompts, from its database or its export."""

from kb_distill.formats.jsontext import embedded
from kb_distill.formats.origin import stamp
from kb_distill.formats.prompts import prompt
from kb_distill.formats.state import State
from kb_distill.formats.values import Record, first, name, tags, text, texts
from kb_distill.records import Observation


def matches(record: Record) -> bool:
    return "prompttext" in record or "narrative" in record or ("learned" in record and "request" in record)


def read(record: Record, state: State) -> list[Observation]:
    return stamp(
        prompt(text(record["prompttext"])) if "prompttext" in record else _saved(record),
        "claude-mem",
        ts=first(record, ("createdat", "createdatepoch")),
        session=first(record, ("contentsessionid", "claudesessionid", "memorysessionid", "sdksessionid")),
        project=record.get("project"),
        ref=record.get("id"),
    )


def _saved(record: Record) -> list[Observation]:
    account = text(first(record, ("narrative", "learned", "text", "subtitle")))
    facts = "\n".join(f"- {fact}" for fact in texts(embedded(record.get("facts"))))
    title = name(first(record, ("title", "request")))
    if not (content := f"{account}\n\n{facts}".strip() or text(record.get("title"))):
        return []
    return [
        Observation("manual", content, topic=title, tags=tags(record.get("concepts")), type=name(record.get("type")))
    ]
