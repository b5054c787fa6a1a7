"""What a value looks like: generated, chosen as a password, or a known kind of harmless thing."""

import re
from functools import lru_cache

from kb_distill.filters.secrets.spans import MASK
from kb_distill.filters.secrets.words import JARGON, PARTS, is_word

LEAST_PASSWORD = 6  # characters, of one that is known only by its looks

# The long patterns are compiled on first use, since most prompts need none and a hook should not wait.
PLACEHOLDER = r"""(?xs)
    \$[{(].*|\$[A-Z_][A-Z_0-9]*|\$[a-z_]+|\$\d|\$env:.*|%\w+%|%s|%\(.*|[#]?\{.*|<.*|\[.*\]|\W*|.*(?:\.\.\.|…).{0,6}
    |(?i:.*(?:xxxx|\*\*\*).*|xxx|(?:\w{1,8}[_-])?your[\w -]*|[\w-]*[_-]here|redacted|placeholder|changeme)"""
CODE = r"""(?x)
    (?i:true|false|none|null|nil|undefined|yes|no|on|off|str|string|int|bool|boolean|bytes|any|text|number|await|new)
    |(?!.*[)\]]\w)[&*!]?[A-Za-z_][\w.:?]*[(\[<](?:[\w"'`$&({\[)\]].*)?  # a call, an index or a generic type
    |[&*!]?[A-Za-z_]+\d?(?:(?:[?!]?\.|::|->)[A-Za-z_][A-Za-z_]*\d{0,3})+!?  # an attribute"""
HARMLESS = r"""(?x)
    \w[\w+.-]*://.*|(?:op|arn|urn):.*                               # a URL, whose own secrets are found by place
    |(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.@-]+(?:[/\\][\w.@*{}:-]*)*           # a path
    |[\w./@*-]*\.[a-z]{1,5}(?:[:#]L?\d[\d:L-]*)?                       # a file or a host, and a line or a port
    |[\w.+-]+@[\w-]+(?:\.[\w-]+)+|@[a-z][\w/-]*                        # an address, a handle
    |[\w/-]+@[\^~v]?\d+(?:\.[\dx]+)+                                    # a package
    |[~^<>=v]{0,2}\d+(?:\.[\dx]+)+(?:[-+:][\w.]+)?                      # a version, or an IP address
    |[~<>≥≤$€£+-]?\d[\d,._]*(?:[-–/x]\d[\d,.]*)?[+%]?(?:-?(?i:[kmgt]i?b?|[mnµ]?s|[hdxy]|px|rem|min|
        sec|bit|byte|char|character|digit|word|day|hour|minute|second|round|st|nd|rd|th)s?)?\+?  # an amount
    |\d{4}-\d\d-\d\d[\w:.+-]*|\d\d?:\d\d[\w:]*                        # a date, a time
    |(?:[\w-]+/[\w-]+|[A-Z]{2}|issue)?\#\d{1,6}                         # an issue
    |[A-Z]{2,10}-\d{1,5}(?:-\d+)?|(?:RFC|ISO|CVE|TS|PEP|HTTP)\d+        # a ticket, a standard, an error
    |--?[a-z][a-z-]*|[a-z_.-]+:\d{2,5}|0[xo][0-9a-fA-F]{1,8}            # an option, a host and port, a constant"""
UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
HEX = re.compile(r"(?i)(?:0x)?(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]+")
NUMBERED = frozenset(
    """amd android arm chacha centos debian gpt ios java llama log node os phone php pixel python route salsa win
    windows""".split()
)
SIZES = frozenset("8 16 32 64 128 192 224 256 384 512 521 1305 2048 4096 25519".split())  # of keys and of types


def is_placeholder(value: str) -> bool:
    return MASK.strip("[]") in value or bool(re.fullmatch(PLACEHOLDER, value))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(CODE, value))


@lru_cache(maxsize=4096)
def is_random(value: str) -> bool:
    """Less than half of its letters and digits belong to words."""
    if HEX.fullmatch(value) or UUID.fullmatch(value):
        return True
    parts = PARTS.findall(value)
    letters = [part for part in parts if not part.isdigit()]
    is_joined_words = all(
        re.fullmatch(r"[a-z]{0,9}\d{0,3}|[A-Z]{0,9}|\d*", piece) for piece in re.split(r"[\W_]", value)
    )
    return not is_joined_words and 2 * sum(map(len, filter(_is_wordlike, letters))) < sum(map(len, letters))


def _is_wordlike(letters: str) -> bool:
    """A word, or a name that could be one: few random runs of letters can be spoken."""
    lower = letters.lower()
    if len(lower) > 4 and 4 * len(re.findall("[aeiou]", lower)) >= len(lower) and not re.search("[^aeiouy]{5}", lower):
        return True
    return lower in JARGON or (len(lower) > 3 and is_word(lower))


def is_identifier(value: str) -> bool:
    """Words joined as programmers join them, with no number but a version or a size: `OAuth2Client`, `user_id_v2`."""
    if not re.fullmatch(r"[\w./:*=+-]+", value, re.ASCII):
        return False
    if re.fullmatch(r"[A-Z][a-z]+[_.-]\d+", value):
        return False
    pieces = re.split(r"[\W_]+", value)
    if re.fullmatch(r"\d+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+_\d+", value):  # a migration, a constant
        return True
    for piece in pieces:
        parts = PARTS.findall(piece)
        for before, part in zip(["", *parts], parts, strict=False):
            if part.isdigit() and not _is_version(before, part, in_compound=piece != value or len(parts) > 3):
                return False
    is_abbreviation = len(value) < 12 and len(re.findall(r"\d+", value)) < 2
    return is_abbreviation or not is_random(value)


def _is_version(word: str, number: str, in_compound: bool) -> bool:
    if len(word) == 1 or not word:  # v2, S3, x509, or a number on its own
        return number in SIZES or len(number) <= (3 if word else 2)
    if word.lower() in NUMBERED:
        return len(number) <= 2
    if word.lower() in JARGON:
        return number in SIZES or len(number) == 1
    return (in_compound or word.isupper()) and (number in SIZES or len(number) == 1)


def is_harmless(value: str) -> bool:
    return is_placeholder(value) or is_code(value) or bool(re.fullmatch(HARMLESS, value))


@lru_cache(maxsize=4096)
def looks_like_password(value: str) -> bool:
    """It mixes letters with digits or signs, or is random, and is nothing that we know to be harmless."""
    if len(value) < LEAST_PASSWORD or re.fullmatch(r"[^\W\d_][^\WA-Z\d_]*(?:['’-][^\W\d_]+)*!?", value):
        return False
    if not any(map(str.isalpha, value)) or is_harmless(value) or is_identifier(value):
        return False
    return bool(re.search(r"[\d!@#$%^&*]", value)) or is_random(value)


def is_plainly_password(value: str) -> bool:
    """Made as people make them, of a word and a number or a sign, and not as names are made."""
    return bool(
        re.fullmatch(r"[A-Z][a-z]{3,}[_#@!-]?\d{2,}[!#$%*]*|\w*\d\w*[!#$%*]\w*", value)
    ) and looks_like_password(value)


def looks_generated(value: str) -> bool:
    """Long and random enough for a key, where a short commit hash is not."""
    least = 16 if HEX.fullmatch(value) else 12
    if len(value) < least or not value.isascii() or is_placeholder(value):
        return False
    if is_base64(value) or UUID.fullmatch(value):
        return True
    if is_harmless(value):
        return False
    return any(map(is_random, re.findall(r"[A-Za-z0-9]{10,}", value))) or is_random_mixed_case(value)


def is_base64(value: str) -> bool:
    """Told from a path, since it has slashes too, by being random throughout."""
    return bool(re.fullmatch(r"[A-Za-z0-9+/]{32,}=*", value)) and is_random_mixed_case(value)


def is_random_mixed_case(value: str) -> bool:
    """Hashes and most ids keep to one case. In random text the case changes every few letters."""
    changes = len(re.findall(r"[a-z]\d*[A-Z]|[A-Za-z]\d+(?=[A-Za-z])", value))
    return not value.islower() and not value.isupper() and changes >= len(value) / 8 and is_random(value)


def is_ordinary(value: str) -> bool:
    """Other texts will hold it by chance, so it cannot be barred from them."""
    if len(value) < LEAST_PASSWORD or value.lower() in JARGON:
        return True
    if value.isdigit():
        return len(set(value)) <= 2 or value in "01234567890"
    words = re.split(r"[ _-]", value)
    return len(words) <= 2 and all(word.isalpha() and is_word(word) for word in words)
