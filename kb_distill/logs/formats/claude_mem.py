"""claude-mem's observations, session summaries and prompts, from its database or its export."""

from msgspec.structs import replace

from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import prompt
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, flag, name, text, texts
from kb_distill.logs.formats import homemade
from kb_distill.records.observations import Observation

FORMAT = "claude-mem"


def matches(record: Record) -> bool:
    is_summary = "learned" in record and "request" in record
    return ("prompttext" in record or "narrative" in record or is_summary) and "content" not in record


def read(record: Record, state: State) -> list[Observation] | None:
    ts = first(record, ("createdat", "createdatepoch"))
    session = first(record, ("contentsessionid", "claudesessionid", "memorysessionid", "sdksessionid"))
    if "prompttext" in record:
        typed = prompt(text(record["prompttext"]))
        return stamp(typed, FORMAT, ts=ts, session=session, project=record.get("project"), ref=record.get("id"))
    account = text(first(record, ("narrative", "learned", "text", "subtitle")))
    facts = "\n".join(f"- {fact}" for fact in texts(embedded(record.get("facts"))))
    ours = {
        "content": f"{account}\n\n{facts}".strip() or text(record.get("title")),
        "topic": first(record, ("title", "request")),
        "tags": record.get("concepts"),
        "ts": ts,
        "session": session,
        "private": flag(record.get("private")) or text(record.get("type")).lower() == "sensitive",
    }
    found = homemade.read(record | ours, FORMAT)
    for row in found or ():
        if merged_into := name(record.get("mergedintoproject")):
            row.as_logged = replace(row)
            row.project = merged_into
            row.moved = True
    return found
