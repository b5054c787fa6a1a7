"""Secrets that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kb_distill.filters.secrets.kinds import is_base64, is_placeholder, is_random, is_random_mixed_case
from kb_distill.filters.secrets.spans import Span

# How vendors' tokens begin, most of them as the rules of gitleaks (MIT licence) record it. A long token in mixed case
# needs no entry here.
VENDOR_PREFIXES = """
    sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- gloas- glsa_ glc_
    hf_ api_org_ npm_ pypi- rubygems_ CLOJARS_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AIza ya29. GOCSPX- SG. key-
    xkeysib- shpat_ shpca_ shppa_ shpss_ shippo_ dop_v1_ doo_v1_ dor_v1_ dp.pt. dp.st. dapi dt0c01. lin_api_ ntn_
    secret_ gsk_ xai- pplx- r8_ hvs. hvb. sbp_ sb_secret_ sq0atp- sq0csp- tskey- dckr_pat_ sgp_ sgamp_ sntryu_ pul-
    pnu_ rdme_ PMAK- HRKU- NRAK- FLWSECK AGE-SECRET-KEY- LTAI p8e- pscale_ fo1_ sha256~ A3- API- eyJ
""".split()
VENDOR = rf"(?a)(?<![\w-])(?:{'|'.join(map(re.escape, VENDOR_PREFIXES))})([\w-]{{12,}}+(?:\.[\w-]{{6,}}+)*+)"
FIXED_SHAPES = r"""(?ax)
    \b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{12,20}\b          # an AWS key id
    |\bSK[0-9a-f]{32}\b|\b[0-9a-f]{32}-us\d\d?\b            # Twilio, Mailchimp
    |(?<!\d)\d{8,10}:[A-Z][\w-]{30,40}+                     # a Telegram bot
    |\b[a-z]{2,12}[_-](?:live|test|prod|key|sk|pat|tok|token|secret|api)[_-](?=[a-z]*+\d)[a-z0-9]{20,}+  # any vendor
    |(?<=/v\d/)[0-9a-f]{32}\b                               # a key as the path of an API"""

# How the seed of a second factor is shown: base 32 in groups. Words have no digits among their letters.
GROUPED_SEED = re.compile(r"[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,15}\b")

LONG_RUN = re.compile(r"(?<![\w+/.~:-])[\w+/.~:-]{16,}+=*+", re.ASCII)
UNLIKE_WORDS = re.compile(r"\d[A-Za-z]|[A-Z][A-Z\d]|[A-Z][a-z][A-Z]|\d{6}|[a-z]{20}")  # spares most paths a closer look
RANDOM_PART = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{16,}+")
FILE_ENDING = r"\.[a-z]{2,4}\.?$"
# Public names that are just as random: of API objects, of content, of documents and of public keys.
PUBLIC = r"""(?x)
    (?:^|[/:])(?:(?:srv)?toolu|msg|req|call|resp|rs|fc|chatcmpl|run|asst|thread|file|org|proj|user|acct|cus|sub|prod
        |price|pi|ch|evt|in|pm|dpl|prj|team|session|pk|PR|I|IC|PRRT|PRRC|R)[_-]
    |^[a-z]+_01|^sha\d+[-:]|^SHA256:|^h1:|^0x[0-9a-fA-F]{40}$|(?:^|/)(?:Qm|12D3Koo)|^AAAA[BCE]|^MII|^pub
    |/(?:d|folders|channel|status|artifacts?|share|assets|chunks|node_modules|tmp|T)/"""
LABELLED_PUBLIC = r"""(?x)
    (?:(?:\b|_)(?i:ids?|uuid|hash|sha\d*|digest|checksum|commit|revision|fingerprint|etag|cid|address|nonce
        |public[ _-]?key|pubkey)|[a-z](?:Id|ID|Hash))(?:[ ]is|[ ]was)?\W{1,5}$|base64,$"""

# A header counts only with key material after it. The lines of that may be indented, or joined by an escaped newline.
PRIVATE_KEY = r"""(?x)
    -----BEGIN[ A-Z0-9]{0,30}PRIVATE[ ]KEY[ A-Z]{0,9}-----
    (?:(?:\s|\\[rn]){1,40}+(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+){0,4}+
    (?:(?:[\s>"'+,]|\\[rn]){0,40}+[A-Za-z0-9+/=]{16,}+)++
    (?:[\sA-Za-z0-9+/=\\>"',]{0,100}+-----END[ A-Z0-9]{0,50}-----)?"""


def by_shape(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (key.span() for key in re.finditer(PRIVATE_KEY, text))
    yield from (seed.span() for seed in GROUPED_SEED.finditer(text) if re.search("[A-Z][2-7][A-Z]", seed[0]))
    for run in LONG_RUN.finditer(text):
        if UNLIKE_WORDS.search(run[0]):
            spans = _tokens_in(run[0])
            if (unnamed := _random_parts_of(run[0])) and not is_labelled_public(text, run.start()):
                spans += unnamed
            yield from ((run.start() + start, run.start() + end) for start, end in spans)


def is_labelled_public(text: str, start: int) -> bool:
    """The words before it say that it is a hash or an id."""
    return bool(re.search(LABELLED_PUBLIC, text[max(0, start - 22) : start]))


@lru_cache(maxsize=4096)  # a conversation repeats its paths
def _tokens_in(run: str) -> tuple[Span, ...]:
    vendors = [found for found in re.finditer(VENDOR, run) if _is_token_body(found[1])]
    return tuple(found.span() for found in [*re.finditer(FIXED_SHAPES, run), *vendors])


@lru_cache(maxsize=4096)
def _random_parts_of(run: str) -> tuple[Span, ...]:
    if not RANDOM_PART.search(run.replace("/", "").replace("+", "")) or re.search(PUBLIC, run):
        return ()
    if is_base64(run):
        return ((0, len(run)),)
    return tuple(
        (segment.start(), segment.start() + len(segment[0].rstrip(".")))
        for segment in re.finditer(r"[\w+.~-]+=*", run)  # of a path or a URL
        if any(map(is_random_mixed_case, RANDOM_PART.findall(segment[0]))) and not re.search(FILE_ENDING, segment[0])
    )


def _is_token_body(body: str) -> bool:
    """Identifiers and examples begin as tokens do, too."""
    is_unbroken = re.search(r"[A-Za-z0-9]{20}", body)
    return not is_placeholder(body) and bool(is_unbroken or (is_random(body) and len(body.rpartition("-")[2]) > 3))
