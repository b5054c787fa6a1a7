"""Which claims a text from a transcript shows the agent: a brief, a hook's answer, a recall or a note."""

import re

from kb_distill.text.keys import text_key

OPENING, CLOSING = "<kb-distill-context>", "</kb-distill-context>"  # the readers drop what lies between
CLAIM_LINE = r"(?m)^- [^:\n]{1,300}: (.+)"  # whose word it is, then the claim
CLAIM_ID = r"\^(c-[0-9a-f]{10})\b"


def delivered_keys(text: str) -> set[int]:
    """The key of each claim's text, or of its id where that is shown."""
    keys = set(map(text_key, re.findall(CLAIM_ID, text)))
    for block in text.split(OPENING)[1:]:
        keys.update(map(text_key, re.findall(CLAIM_LINE, block.partition(CLOSING)[0])))
    return keys
