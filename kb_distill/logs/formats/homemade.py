"""Logs that people design themselves, read by their usual field names or by the user's mapping."""

from collections.abc import Mapping

from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.values import Record, first, fold, fold_key, prose, text
from kb_distill.logs.formats import native
from kb_distill.records.observations import Observation

USUAL_NAMES = {
    "id": ("id", "key", "uuid"),
    "ts": ("ts", "timestamp", "createdat", "recordedat", "date", "time", "created"),
    "session": ("session", "sessionid"),
    "project": ("project", "projectname", "cwd", "repo"),
    "topic": ("topic", "title", "name"),
    "type": ("type", "kind", "category"),
    "tool": ("tool", "toolname"),
    "private": ("private", "isprivate"),
}
WHOLE_TEXTS = ("content", "text")
# Text that is split over fields, in reading order.
PARTS = """summary pattern problem errormessage finding decision description lesson learning insight note detail details
    rationale cause rootcause resolution solution fix recommendation""".split()
# The words that tie a field to the ones before it.
LABELS = {
    "rationale": "Why: ",
    "cause": "Cause: ",
    "rootcause": "Cause: ",
    "resolution": "Fix: ",
    "solution": "Fix: ",
    "fix": "Fix: ",
}
ROLES = {"user": "prompt", "human": "prompt", "assistant": "turn", "tool": "tool"}


def mapped(record: Record, fields: Mapping[str, str]) -> Record:
    """The record with the values that the user's mapping finds in it, under our names."""
    found = {ours: _follow(record, theirs) for ours, theirs in fields.items()}
    return record | {ours: value for ours, value in found.items() if value is not None}


def _follow(record: Record, path: str) -> object:
    if fold_key(path) in record:  # a key may itself hold dots
        return record[fold_key(path)]
    value: object = record
    for key in path.split("."):
        value = embedded(value)
        if type(value) is list and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = fold(value).get(fold_key(key))
    return value


def read(record: Record, format: str = "homemade") -> list[Observation] | None:
    ours = record | {field: first(record, names) for field, names in USUAL_NAMES.items()}
    ours["content"] = prose(first(record, WHOLE_TEXTS)) or _joined(record)
    if not ours["content"] and not text(record.get("tool")):
        return [] if any(record[key] in ("", None) for key in WHOLE_TEXTS if key in record) else None
    if "version" in record and record.keys().isdisjoint(WHOLE_TEXTS) and not (ours["id"] or ours["ts"]):
        return None  # a package's or plugin's manifest has a name and a description too
    role = text(record.get("role")).lower()
    if role in ("system", "developer"):
        ours["injected"] = True
    if role in ROLES and text(record.get("source")).lower() not in native.SOURCES:
        ours["source"] = ROLES[role]
    return [] if record.get("deletedat") else native.read(ours, format)


def _joined(record: Record) -> str:
    parts = [(LABELS.get(key, ""), words) for key in PARTS if key in record and (words := prose(record[key]))]
    title = text(first(record, USUAL_NAMES["topic"]))
    first_label = parts[0][0] if parts else ""
    if first_label and " " in title:  # a reason or a fix needs the title of what it is for, unless that is only a slug
        parts.insert(0, ("", title))
    if len(parts) < 2:
        return "".join(words for _, words in parts)
    return " ".join(label + _as_sentence(words) for label, words in parts)


def _as_sentence(words: str) -> str:
    return f"{words}." if words[-1].isalnum() or words[-1] in ")`'\"" else words
