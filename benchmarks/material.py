"""Reads the numbered lines of what the product sends to an LLM, for the stand-ins that answer it."""

import json
import re


def is_extraction(material: str) -> bool:
    return "\nConversation of " in material


def entries(material: str, speaker: str = "[a-z]+") -> dict[int, str]:
    return _numbered(rf"(\d+)\*? {speaker}", material)


def marked_entries(material: str) -> dict[int, str]:
    """Those that the person will have to review, unless the reply calls them passing."""
    return _numbered(r"(\d+)\* [a-z]+", material)


def claims(material: str) -> dict[int, str]:
    return _numbered(r"(\d+) \([^)]*\)", material)


def sections(material: str) -> list[tuple[int, dict[int, str]]]:
    """Each note's number with its claims. Claims that are not filed yet come under 0."""
    found = []
    for section in re.split(r"(?m)^(?=Note \d|Not filed)", material):
        if listed := claims(section):
            number = re.match(r"Note (\d+)", section)
            found.append((int(number[1]) if number else 0, listed))
    return found


def _numbered(start: str, material: str) -> dict[int, str]:
    return {int(number): json.loads(text) for number, text in re.findall(rf'(?m)^{start}: (".*")$', material)}
