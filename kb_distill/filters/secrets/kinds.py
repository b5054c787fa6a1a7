"""Known kinds of harmless value, and what tells a generated value from one that is made of words."""

import re
from functools import lru_cache

from kb_distill.filters.secrets.spans import MASK
from kb_distill.filters.secrets.words import JARGON, NUMBERED, PARTS, is_word

# The long patterns are compiled on first use, since most prompts need none and a hook should not wait.
PLACEHOLDER = r"""(?xs)
    \$[{(].*|\$[A-Z_][A-Z_0-9]*|\$[a-z_]+|\$\d|\$env:.*|%\w+%|%s|%\(.*|[#]?\{.*|<.*|\[.*\]|\W*|.*(?:\.\.\.|…).{0,6}
    |(?i:.*(?:xxxx|\*\*\*).*|xxx|(?:\w{1,8}[_-])?your[\w -]*|[\w-]*[_-]here|redacted|placeholder|changeme)"""
HARMLESS = r"""(?x)
    (?i:true|false|none|null|nil|undefined|yes|no|on|off|str|string|int|bool|boolean|bytes|any|text|number|await|new)
    |(?!.*[)\]]\w)[&*!]?[A-Za-z_][\w.:?]*!?[(\[<](?:[\w"'`$&({\[)\]].*)?  # a call, an index or a generic type
    |.*\w://.*|(?:op|arn|urn):.*  # a URL, whose own secrets are found by place
    |(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.@-]+(?:[/\\][\w.@*{}:-]*)*  # a path
    |(?:[\w:@*-]*+[./][\w./:@*-]*\.[a-z]{1,5}|[\w*-]*\.(?:[cm]?[jt]sx?|py|go|r[bs]|[cs]?h|cs|kt|md|txt|sql|log|pem
        |pub|key|env|ini|xml|jsonl?|ya?ml|toml|html|java|conf|com|org|net|io))(?:[:#]L?\d[\d:L-]*)?  # a file, a host
    |[a-z\d][\w.:-]*/(?:[\w.:-]+/[\w./?=&-]*)?|[a-z]{2,}@[a-z]+(?:-\w+)*\d*  # a folder, a user at a host
    |[\w.+-]+@[\w-]+(?:\.[\w-]+)+|@[a-z][\w/-]*  # an address, a handle
    |[@\w/-]+@(?:v\d+|[\^~v]?\d+(?:\.[\dx]+)+)  # a package
    |(?:[~^<>=v]{0,2}|[\w-]+[=>]=)\d+(?:\.[\dx]+)+(?:[-+:][\w.]+)?  # a version, or an IP address
    |[~<>≥≤$€£+-]?\d[\d,._]*(?:[-–/x]\d[\d,.]*)?[+%]?(?:-?(?i:[kmgt]i?b?|[mnµ]?s|[hdxy]|px|rem|min|
        sec|bit|byte|char|character|digit|word|day|hour|minute|second|round|st|nd|rd|th)s?)?\+?  # an amount
    |\d{4}-\d\d-\d\d[\w:.+-]*|\d\d?:\d\d[\w:]*  # a date, a time
    |(?:[\w-]+/[\w-]+|[A-Z]{2}|issue)?\#\d{1,6}  # an issue
    |(?:RFC|ISO|CVE|CWE|TS|PEP|NIST|FIPS|SP|HTTP|PKCS|ES)[#-]?\d[\dA-Z-]*  # a standard, an error
    |--?[a-z][a-z-]*|[a-z_.-]+:\d{2,5}|(?:0[xo]|\#)[0-9a-fA-F]{1,8}  # an option, a host and port, a constant"""
UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
LICENCE_KEY = r"(?=.*\d)(?=.*[A-Z])[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,}"
HEX = re.compile(r"(?i)(?:0x)?(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]+")


def is_placeholder(value: str) -> bool:
    return MASK.strip("[]") in value or bool(re.fullmatch(PLACEHOLDER, value))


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
    is_term = lower in JARGON or (len(lower) > 2 and re.fullmatch(NUMBERED, f"{lower}1"))
    return bool(is_term) or (len(lower) > 2 and not letters.isupper() and is_word(lower))


def is_harmless(value: str) -> bool:
    return is_placeholder(value) or bool(re.fullmatch(HARMLESS, value))


def looks_generated(value: str) -> bool:
    """Long and random enough for a key, where a short commit hash is not."""
    least = 16 if HEX.fullmatch(value) else 12
    if len(value) < least or not value.isascii() or is_placeholder(value):
        return False
    if is_base64(value) or UUID.fullmatch(value) or re.fullmatch(LICENCE_KEY, value):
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
