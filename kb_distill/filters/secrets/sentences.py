"""Where a sentence, in any language, has a value for a credential's name."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.kinds import HEX, UUID
from kb_distill.filters.secrets.names import Name
from kb_distill.filters.secrets.shapes import PUBLIC, is_labelled_public
from kb_distill.filters.secrets.spans import IN_VALUE, Guess, Span
from kb_distill.filters.secrets.values import LEAST_PASSWORD, Position, judged
from kb_distill.filters.secrets.words import GRAMMAR, describes

# How far a name reaches for its value, in characters.
BEFORE = 70
AFTER = 130
CLOSE = 45  # how far a vague name reaches for what could be a hash
SHORT_HASH = 12  # of a commit
FULL_HASH = 40
SEED_WORDS = 12  # in the shortest seed phrase of a wallet

TOKEN = re.compile(rf'(?:(?![|]|\\[nrt"]|\\u00){IN_VALUE})++')
NO_WORD = re.compile(r"[\d!@#$%^&]|[A-Z][a-z]{0,2}[A-Z]|[A-Z][a-z]+[._-]\w|[a-z]{20}")  # worth a closer look
OPENERS = "([{*"
CLOSERS = ".,;:?)]}*"
LINE_END = re.compile(r"(?<![:：=?\s])[ \t]*\n")  # after a colon or a question, the value may be on the next line
SENTENCE_END = re.compile(r"[.!?]\s+(?!(?:It|That)(?:'s|’s| is)\b)(?=[A-Z][a-z]* )|。|\n")

# The words that join a name to its value, by language.
LINKS = {
    "en": "is|was|are|(?:will[ ])?be|becomes|remains|stays|it's|(?:(?:is|was|been)[ ])?(?:set|changed|reset)[ ]to",
    "de": "ist|lautet|war|heißt",
    "es": "es|era|será",
    "fr": "est|c'est|était|sera",
    "it": "è",
    "pt": "é",
    "other": "jest|je|är|er|adalah|là|это|هي",
}
LINK = "|".join(f"(?P<{language}>{words})" for language, words in LINKS.items())
LINKED = rf"(?:\b(?:{'|'.join(LINKS.values())}|to|enter|type)|[:=]|^,) `?$"
WHOSE = r"for|of|on|to|in|at|that|which|we|i|you|für|vom|von|des|der|de|del|du|do|da|di|para|pour|per|voor|van|для|от"
FILLERS = r"now|just|still|always|simply|literally|currently|actually|jetzt|ahora|maintenant|agora"
STATED = rf"""(?ix)[`*]{{0,2}}
    (?:,?[ ](?:{WHOSE})[ ](?:[^\n.,;:]|\.(?=\w)){{1,80}}?,?|[ ]\([^\n)]{{1,60}}\)|(?:['’]s)?[ ]value)?
    (?:(?:[ ](?:{LINK})|['’]s(?=[ ]\S*\d))(?:[ ](?:{FILLERS}))?:?\s|[ ]?:\s|[ ](?:->|→|=|—|-|[|])[ ]
    |[ ]?[是为為は는은][ :：]?)\s{{0,4}}"""
CHANGED = r"(?i)\b(?:set|change|reset|update|rotate)d? (?:\w+ ){0,4}$"
GIVEN_WITH = r"(?i)\b(?:with|using|use|and|mit|avec|con|com|user(?:name)? \S+) (?:the (?:\w+ )?)?$"
USED_AS = r"""(?i)([^\s"'`]++)["'`]? (?:(?:as|for) (?:the|your|its|a) (?:\w+ ){0,2}|als |comme |como )$"""
AFTER_USER = r"(?i)\b(?:user(?:name)?|login|as) \S+(?:,| and| with) (?:the )?$"
PAIR = re.compile(r"""(?:[\w :]{0,30}? `?[\w.+@-]{2,80}+)?`?(?: / |/(?<!:/)|:)`?(?=[^\s"'`/]{6,100}+(?!/))""")
QUOTATION = r"""["'`“„«「‘]([^\n"`”“»」]{1,200}?)["'`”“»」’](?![a-z])"""
PHRASE = r"[a-z]{2,12}(?: [a-z\d]{1,12}){1,23}(?![\w-])"
ENDS_CLAUSE = r"`?[ \t]*(?:[,;(\n。，)]|[.!](?:\s|$)|$)| (?:and|but|so|for|on|in|when|now|btw|-|—)(?:\W|$)"
UNIT = r" (?:bit|byte|char|character|digit|round|iteration|second|minute|day|word|time)s\b"
POINTS_TO = r"(?i)\b(?:in|at|since|by|from|of|session|request|trace)\W+$"


def by_sentence(text: str, name: Name) -> Iterator[Span]:
    before = text[max(0, name.start - BEFORE) : name.start]
    yield from _nearby(text, name, before)
    if name.sort != "login":
        yield from _stated(text, name, before)
    elif pair := PAIR.match(text, name.end):
        for span in _tokens(text, pair.end(), pair.end() + 1):
            yield from judged(text, span, name.sort, Position.STATED)


def _tokens(text: str, start: int, end: int) -> Iterator[Span]:
    """Those that begin in this stretch, without the punctuation around them."""
    for token in TOKEN.finditer(text, start, end + 500):
        if token.start() >= end:
            break
        opened = token[0].lstrip(OPENERS)
        first = token.end() - len(opened)
        is_call = "(" in opened
        yield first, first + len(opened.rstrip(".,;:" if is_call else CLOSERS))


def _nearby(text: str, name: Name, before: str) -> Iterator[Span]:
    """Anywhere in the sentence, whatever its grammar, a value is known by its looks."""
    start = name.start - len(SENTENCE_END.split(before)[-1])
    stop = (LINE_END if name.sort == "password" else SENTENCE_END).search(text, name.end, name.end + AFTER)
    end = stop.start() if stop and text[stop.start() - 1] != ":" else name.end + AFTER
    if not NO_WORD.search(text, start, end):
        return
    for first, last in _tokens(text, start, end):
        is_cut = first == name.start - BEFORE
        holds_name = first <= name.start < last
        if is_cut or holds_name or last - first < LEAST_PASSWORD or not NO_WORD.search(text, first, last):
            continue
        if label := re.match(r"(?:[A-Za-z_/-][\w.-]*[=:](?=[^=:/]))+", text[first:last]):
            first += label.end()
        spans = list(judged(text, (first, last), name.sort, Position.NEAR))
        is_linked = first == name.end + 1 or re.search(LINKED, text[name.end : first])
        if not spans and is_linked and not text[first:last].isdigit():
            spans = [Guess(*span) for span in judged(text, (first, last), name.sort, Position.NEXT)]
        if spans and not _is_reference(text, first, last, name):
            yield from spans


def _is_reference(text: str, start: int, end: int, name: Name) -> bool:
    """Hashes and ids are as random as keys are. Only the sentence tells them apart."""
    value = text[start:end]
    if is_labelled_public(text, start) or re.search(PUBLIC, value) or re.search(r"[\[{<]|\w\(", value):
        return True
    if not (HEX.fullmatch(value) or UUID.search(value)):
        return False
    if len(value) < SHORT_HASH or re.search(POINTS_TO, text[max(0, start - 12) : start]) or name.sort == "login":
        return True
    if len(value) in (SHORT_HASH, FULL_HASH) or UUID.search(value):
        return name.sort == "vague" and not 0 < start - name.end <= 4
    return name.sort == "vague" and max(start - name.end, name.start - end) > CLOSE


def _stated(text: str, name: Name, before: str) -> Iterator[Span]:
    """Where the grammar says that the value comes next."""
    if name.sort != "vague" and (used := re.search(USED_AS, before)) and re.compile(ENDS_CLAUSE).match(text, name.end):
        offset = name.start - len(before)
        yield from judged(text, (offset + used.start(1), offset + used.end(1)), name.sort, Position.NEXT)
    link = re.compile(STATED).match(text, name.end)
    if not link and re.search(CHANGED, before):
        link = re.compile(r"(?: (?:for|of) [^\n.,;]{1,40}?)? to ").match(text, name.end)
    after = text[name.end : name.end + 5]
    is_given = re.search(GIVEN_WITH, before) or re.match(r""" (?:["']\w|\d{4})""", after)
    if link:
        language = (link.lastgroup or "en") if name.language == "en" else name.language
        yield from _value_at(text, link.end(), name, language, is_linked=True)
    elif name.sort == "password" and after.startswith(" ") and is_given:
        yield from _value_at(text, name.end + 1, name, name.language, is_linked=bool(re.search(AFTER_USER, before)))


def _value_at(text: str, start: int, name: Name, language: str, is_linked: bool) -> Iterator[Span]:
    if quotation := re.compile(QUOTATION).match(text, start):
        is_code = quotation[0].startswith("`") and not quotation[1].isalpha()
        yield from judged(text, quotation.span(1), name.sort, Position.NEXT if is_code else Position.LITERAL)
        return
    is_expected = text.endswith(("phrase", "mnemonic"), 0, name.end)
    if name.sort == "password" and language == "en" and (is_linked or is_expected):
        yield from _phrase_at(text, start, is_expected)
    for first, last in _tokens(text, start, start + 1):
        is_whole = is_linked and re.compile(ENDS_CLAUSE).match(text, last)
        if not re.compile(UNIT).match(text, last):
            yield from judged(text, (first, last), name.sort, Position.STATED if is_whole else Position.NEXT, language)


def _phrase_at(text: str, start: int, is_expected: bool) -> Iterator[Span]:
    """Words in a row that make no sentence. Unless the name announces a phrase, most of them must be nouns."""
    if not (phrase := re.compile(PHRASE).match(text, start)):
        return
    words = phrase[0].split()
    if len(words) >= SEED_WORDS and not {"the", "and", "for", "with", "to", "of", "in", "is"} & set(words[:SEED_WORDS]):
        yield phrase.span()  # a wallet's seed, which may well hold "this" or "always"
        return
    count = next((n for n, word in enumerate(words) if word in GRAMMAR), len(words))
    if count < 2 or words[0].endswith(("ed", "ing", "ly")):
        return
    nouns = sum(not describes(word) for word in words[:count])
    end = start + len(" ".join(words[:count]))
    is_whole_line = text.endswith(": ", 0, start) and text[end : end + 1] in ("", "\n")
    if count > 2 and (nouns > 2 or (nouns and is_expected)):
        yield start, end
    elif nouns > 1 and (count > 3 or is_whole_line):
        yield Guess(start, end)
