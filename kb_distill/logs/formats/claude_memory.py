"""The memories that Claude Code saves for itself: one markdown file each, edited and deleted in place."""

import re
from pathlib import Path

from kb_distill.logs.fields.harness import strip_harness
from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.values import text
from kb_distill.logs.memory_files import properties_and_body
from kb_distill.records.observations import Observation
from kb_distill.text.markdown import OUR_OUTPUT

FORMAT = "claude-memory"
# Claude Code asks for a rule, then its reason, then how to apply it. The reason belongs with the rule.
REASON_LABEL = r"\n\n?\*\*Why:\*\* ?"
ADVICE_LABEL = r"(?m)^\*\*How to apply:\*\* ?"


def read(path: Path, markdown: str, changed_at: float, written_at: float) -> list[Observation]:
    properties, body = properties_and_body(markdown)
    own_lines = [line for line in strip_harness(text(body)).split("\n") if not re.search(OUR_OUTPUT, line)]
    content = "\n".join(own_lines).strip() if body.strip() else properties.get("description", "")
    if not content:
        return []
    content = re.sub(ADVICE_LABEL, "", re.sub(REASON_LABEL, " Why: ", content)).strip()
    ref = text(str(path))
    memory = Observation(
        source="manual",
        content=content,
        ref=ref,
        ts=timestamp(properties.get("modified")) or written_at,
        session=properties.get("originsessionid") or None,
        topic=re.sub(r"[-_]", " ", properties.get("name", "")) or None,
        type=properties.get("type") or None,
        format=FORMAT,
        line=1,
        primed=True,  # nothing tells whether the agent had it from our brief
        revised_at=changed_at,
        as_logged=Observation("manual", content, ref=ref),  # touching the file makes no new memory
    )
    return [memory]
