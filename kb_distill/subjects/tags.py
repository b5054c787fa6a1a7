"""A note's tags."""

from collections import Counter
from collections.abc import Iterable

from kb_distill.records.claims import Statement
from kb_distill.text.markdown import slug
from kb_distill.text.terms import stems

MOST_TAGS = 4


def tags_for(title: str, evidence: Iterable[Statement]) -> list[str]:
    """The sources' own tags, which `recall --tag` must find, or else the words of the title."""
    given = Counter(slug(tag) for statement in evidence for tag in statement.tags.split("\n"))
    found = [tag for tag, _ in given.most_common() if tag] or [slug(word) for word in title.split() if stems(word)]
    return [tag for tag in dict.fromkeys(found) if len(tag) > 1 and not tag.replace("-", "").isdigit()][:MOST_TAGS]
