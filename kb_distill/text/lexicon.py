"""How English words are used, as counted in the training examples."""

from functools import cache
from pathlib import Path

import msgspec


class Lexicon(msgspec.Struct):
    nouns: dict[str, float]  # how often a word ends a noun phrase rather than acts as a verb or an adjective
    ordinary: set[str]  # the words that take a capital at the start of a sentence, as `pnpm` does not


PATH = Path(__file__).with_name("lexicon.json")


@cache
def lexicon() -> Lexicon:
    return msgspec.json.decode(PATH.read_bytes(), type=Lexicon)


def capitalised(text: str) -> str:
    first = text.partition(" ")[0].rstrip(",").partition("'")[0]
    return text[0].upper() + text[1:] if first in lexicon().ordinary else text
