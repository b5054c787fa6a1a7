"""What can be looked up in a source letter by letter: a quote, a name, a number, a path, a flag, a command."""

import re
import unicodedata
from functools import lru_cache

from kb_distill.text.terms import stem, stems

CODE = re.compile(r"`([^`\n]+)`")
TOKEN = re.compile(r"[A-Za-z0-9_]+(?:[./:@+#-]+[A-Za-z0-9_]+)*")
FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
PLACEHOLDER = re.compile(r"<[a-z_-]{1,20}>")  # as in `git show <commit>`
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Z]{2}|_|[A-Za-z]\d|\w[.:@]\w\w|\w/\w+[/.]")
SENTENCE_START = re.compile(r"(?:^|[.!?:;。(\"“]\s*)$")
TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
MARKUP = "`*\\"


def find_quote(quote: str, source: str) -> str | None:
    """The source's own spelling of the quote, which may differ from it in case, spacing and markup alone."""
    wanted, _ = _letters(quote)
    letters, places = _letters(source)
    start = letters.find(wanted) if wanted else -1
    if start < 0:
        return None
    start, end = places[start], places[start + len(wanted) - 1] + 1
    for code in CODE.finditer(source):  # half a span of code would turn what follows it into code
        if code.start() < start < code.end():
            start = code.start()
        if code.start() < end < code.end():
            end = code.end()
    return source[start:end]


@lru_cache(maxsize=64)
def _letters(text: str) -> tuple[str, list[int]]:
    """The text without spacing and markup, and where each of its characters came from."""
    kept = [
        (letter, place)
        for place, character in enumerate(text.translate(TYPOGRAPHY))
        if not character.isspace() and character not in MARKUP
        for letter in unicodedata.normalize("NFKD", character).casefold()
    ]
    return "".join(letter for letter, _ in kept), [place for _, place in kept]


def particulars(text: str) -> list[str]:
    """Flags, the words of code, identifiers, words with a capital inside a sentence, and numbers."""
    text = PLACEHOLDER.sub(" ", text)
    found = FLAG.findall(text)
    for code in CODE.findall(text):
        found += [token for token in TOKEN.findall(code) if not token[0].isdigit()]
    for match in TOKEN.finditer(text):
        for token in match[0].split("-"):
            opens_sentence = SENTENCE_START.search(text[max(0, match.start() - 3) : match.start()])
            is_name = token[:1].isupper() and not opens_sentence and stems(token)
            if not token[:1].isdigit() and (IDENTIFIER.search(token) or is_name):
                found.append(token)
    return list(dict.fromkeys(found + NUMBER.findall(text)))


def missing_particular(text: str, source: str) -> str | None:
    """The first of the text's particulars that the source lacks."""
    lowered = source.lower()
    words = set(stems(source))
    numbers = words | {_digits(number) for number in NUMBER.findall(source)}
    for particular in particulars(text):
        if particular[0].isdigit():
            present = _digits(particular) in numbers
        else:
            is_inflected = particular.isalpha() and stem(particular.lower()) in words
            present = is_inflected or _stands_in(particular.lower(), lowered)
        if not present and not _is_part_of_compound(particular, text, lowered):
            return particular
    return None


def _is_part_of_compound(particular: str, text: str, source: str) -> bool:
    """A name that the source writes as one word, such as "VS Code" and "vscode"."""
    pairs = re.findall(rf"(?=\b({re.escape(particular)} [A-Z]\w*|[A-Z]\w* {re.escape(particular)})\b)", text)
    return any(_stands_in(pair.replace(" ", "").lower(), source) for pair in pairs)


def _digits(number: str) -> str:
    return re.sub(r"[.,](?=\d{3}\b)", "", number).replace(",", ".")


def _stands_in(particular: str, source: str) -> bool:
    """As a whole: `npm` does not stand in `pnpm`. A list such as `A/B` stands there if its parts do."""
    if re.search(rf"(?<![a-z0-9]){re.escape(particular)}s?(?![a-z0-9])", source):
        return True
    first, slash, second = particular.partition("/")
    return (
        bool(slash)
        and first.isalpha()
        and second.isalpha()
        and _stands_in(first, source)
        and _stands_in(second, source)
    )
