"""Stable identifiers, made from content."""

import re
from hashlib import blake2b

SHORT_FLAG = re.compile(r"(?<![\w-])-[A-Za-z]+\b")


def digest(*parts: object) -> int:
    """A 63-bit hash that fits an SQLite integer and never changes between releases."""
    data = "\x1f".join(map(str, parts)).encode(errors="backslashreplace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def folded(text: str) -> str:
    plain = text.replace("`", "").replace("*", "").replace("\\", "")  # `translate` is far slower beyond ASCII
    return " ".join(plain.casefold().split()).rstrip(".!。！")


def text_key(text: str) -> int:
    return digest(folded(text))


def differ_under_one_key(one: str, other: str) -> bool:
    """A key ignores case, but `git branch -d` is not `git branch -D`."""
    flags, other_flags = " ".join(SHORT_FLAG.findall(one)), " ".join(SHORT_FLAG.findall(other))
    return flags != other_flags and flags.lower() == other_flags.lower()


def short_id(prefix: str, *parts: object) -> str:
    return f"{prefix}-{digest(*parts) % 16**10:010x}"


def observation_id(number: int) -> str:
    return f"o-{number:016x}"


def observation_number(name: str) -> int | None:
    return int(name[2:], 16) if re.fullmatch(r"o-[0-7][0-9a-f]{15}", name) else None
