"""What is shared of a claim, a note and a piece of evidence. The fields of one part change together."""

from typing import Any

import msgspec

from kb_distill.records.claims import Claim, Statement
from kb_distill.records.facts import Fact
from kb_distill.records.notes import Note
from kb_distill.text.keys import digest

Fields = dict[str, Any]

_CLAIM_PARTS = {
    "wording": ("text", "worded_by", "speaker"),
    "status": ("status", "superseded_by", "superseded_at", "merged_into", "decided_by", "pinned", "vouched"),
    "place": ("note", "placed", "project", "scope", "kind"),
}
_ACCOUNTED_FOR = {"id", "recalls", *(name for names in _CLAIM_PARTS.values() for name in names)}
CLAIM_PARTS = _CLAIM_PARTS | {"weight": tuple(name for name in Claim.__struct_fields__ if name not in _ACCOUNTED_FOR)}
NOTE_PARTS = {
    "file": ("path", "project", "theirs", "everywhere"),
    "title": ("title", "titled_by", "titled_at", "tags", "own_tags"),
    "summary": ("summary", "own_summary"),
    "state": ("touched", "name_settled", "related"),
}
_DEFAULTS = [(field.name, field.default) for field in msgspec.structs.fields(Statement)]
# The parts that no table mirrors.
FORGOTTEN = "forgotten"  # of a claim
DELETED = "deleted"  # of a claim: from which note, and which version of it
WRITTEN = "written"  # of a note: it has had a file
JOINED = "joined"  # of a note: the one that it became part of
CONFLICT = "conflicts with "  # of a claim, followed by the older claim's id
ERASED = "erased "  # followed by a part: the rank below which its lines must go


def path_part(path: str) -> str:
    """Of a note: a path that it has had. It is hashed, since a file's name may be forgotten."""
    return f"path {digest(path):x}"


def evidence_part(statement: Statement) -> str:
    """Of an observation. A sentence supports one claim, but one quote may prove several."""
    return f"quote {statement.key:x} {statement.claim}" if statement.quoted else f"said {statement.key:x}"


def number_in(subject: str) -> int:
    """The key in the id of a mark or an observation, such as `o-1f…`."""
    return int(subject[2:], 16)


def fields_of(record: Claim | Note | Statement) -> Fields:
    """As JSON has them. SQLite gives back a truth value as a number."""
    fields: Fields = msgspec.to_builtins(msgspec.convert(msgspec.to_builtins(record), type(record), strict=False))
    return fields


def evidence_fields(statement: Statement) -> Fields:
    """Quotes are most of the log, so fields that have their default value are left out."""
    fields = fields_of(statement)
    return {name: value for name, value in fields.items() if name != "observation" and (name, value) not in _DEFAULTS}


def split(record: Claim | Note, parts: dict[str, tuple[str, ...]]) -> dict[str, Fields]:
    fields = fields_of(record)
    return {part: {name: fields[name] for name in names} for part, names in parts.items()}


def joined(known: dict[str, Fact], parts: dict[str, tuple[str, ...]]) -> Fields:
    values = [(known[part].value, names) for part, names in parts.items() if part in known]
    return {name: value[name] for value, names in values if value for name in names if name in value}


def is_users(part: str, value: Any) -> bool:
    """Whether a change to this value was the user's decision."""
    match part, value:
        case "wording", {"worded_by": "user"}:
            return True
        case "status", {"decided_by": "user", "status": "active" | "rejected"}:
            return True
        case "place", {"placed": True}:
            return True
        case "title", {"titled_by": "user"} | {"own_tags": list()}:
            return True
        case "summary", {"own_summary": True}:
            return True
    return False


def rank(fact: Fact) -> tuple[int, int, bool, bytes]:
    """Of two changes made at once, the one that retires a claim holds. Any other tie is broken alike everywhere."""
    retires = fact.part == "status" and isinstance(fact.value, dict) and fact.value.get("status") != "active"
    return fact.edits, fact.changes, retires, msgspec.json.encode(fact.value)


def is_shared(known: dict[str, Fact]) -> bool:
    """Of a claim: it has been in a note."""
    return "wording" in known and known["wording"].value is not None and FORGOTTEN not in known
