"""The word lists of pyspellchecker."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec


@cache
def word_counts(language: str) -> dict[str, int]:
    """Read directly, since the library's own loader takes several times as long, and a hook may be waiting."""
    import gzip

    package = find_spec("spellchecker")
    assert package
    packed = Path(package.origin or "").with_name("resources") / f"{language}.json.gz"
    return msgspec.json.decode(gzip.decompress(packed.read_bytes()), type=dict[str, int])
