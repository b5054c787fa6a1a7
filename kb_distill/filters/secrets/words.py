"""Ordinary words: pyspellchecker's lists, and the words of programming that they lack."""

import re

from kb_distill.text.dictionary import word_counts

LANGUAGES = frozenset("en de es fr it nl pt".split())
EVERYDAY = 150_000  # a count in the English list: "here", "set" and "gone" are above it, and few nouns are

# Among them the products whose own name is their usual password in development.
JARGON = frozenset(
    """admin administrator api app args async auth autofill backend bool boolean changeme cli cmd config creds crypto
    csrf ctx db dev dict dotenv enum env frontend func hardcoded hasher hex hostname html http https init int json jwt
    keychain keyring keystore kwargs localhost localstorage lookup metadata middleware namespace nil nullable oauth
    oidc param params passwordless plaintext cleartext prod readonly regex repo req res runtime saml sdk sql src ssh
    sso stderr stdin stdout str struct sudo tls tmp todo toml totp ui undefined unencrypted unhashed unset untracked
    uri url utf uuid util utils var varchar vec webhook whitespace xml yaml gitignored
    airflow ansible argocd aws azure bitwarden cassandra clickhouse cloudflare couchdb django docker elastic
    elasticsearch firebase gcp gitea github gitlab grafana influxdb jenkins kafka keepass keycloak kibana kubernetes
    lastpass ldap linux localstack mariadb minio minioadmin mongo mongodb mssql mysql neo4j nextcloud nginx npm okta
    openai pgadmin postgis postgres postgresql rabbitmq redis sqlite supabase terraform ubuntu vercel wordpress
    bcrypt scrypt hmac hkdf ecdsa ecdh ecies gcm cbc ctr pem der webauthn bearer basic omit inherit reset
    unicode""".split()
)
# A name that ends in a number or holds one. Any other word with a number is how passwords are made.
NUMBERED = r"""(?ix)
    (?:aes|argon|base|blake|x?chacha|crc|ec|ed|[ehpr]s|fido|md|o?auth|pbkdf|pkcs|poly|rsa|secp|sha|ssl|tls|utf
        |amd|arm|float|u?int|uuid|html|http|imds|ip|net|web|android|centos|debian|i?os|iphone|ubuntu|win|windows
        |java|jdk|node|php|py|python|mysql|postgres|sqlite|route|gpt|llama|chrome|firefox|safari
        |angular|boto|django|jinja|next|psycopg|rails|react|tailwind|urllib|vue)
        v?(?:\d\d?|128|192|256|384|512|1305|2048|4096|25519)(?:id?|[kr]1|url|[abds])?
    |(?:log|neo|slf)4j\d?|k[389]s|i18n|l10n|a11y|e2e|[bp]2[bcp]|2fa|3des|1password|[a-z]\d{1,3}|x25519|4o"""

# Words that join a sentence up. A passphrase has none of them.
GRAMMAR = frozenset(
    """a an the and or but not no if so as at by non for from in into of on to via with without is are was were be been
    has have had it its this that than then when must should can may will never always only still now also
    after before until during per over between across unless because while except""".split()
)
DESCRIBING_ENDINGS = tuple("ed ing ble ive ic al less ory where idden otten ritten ozen osen olen own".split())
# How the name of a variable ends, or that of the object before its dot begins.
VARIABLES = frozenset(
    """value input text str string data field hash var param params arg args type name env config settings self this
    req request user form body options opts props state""".split()
)
# German writes every noun with a capital. These few say something of a password with no article before them.
DESCRIBING_NOUNS = ("pflicht", "standard", "teil", "klartext", "voraussetzung", "vorschrift", "sache")
PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")  # of camelCase, snake_case and the like


def is_word(text: str, language: str = "en") -> bool:
    """English counts in every language. Where we have no list, so does any word in lower case."""
    word = text.lower()
    if word in GRAMMAR or word in JARGON or word in word_counts("en"):
        return True
    if language in LANGUAGES:
        return word in word_counts(language) or f"{word[:-1]}o" in word_counts(language)  # some lack the feminine
    return text.isalpha() and (text.islower() or not text.isascii())


def describes(text: str) -> bool:
    """Whether a word can say something about a password, as "insecure" and "expired" do and a noun cannot."""
    word = text.lower()
    if word in GRAMMAR or word.endswith(DESCRIBING_ENDINGS) or word.startswith(DESCRIBING_NOUNS):
        return True
    counts = word_counts("en")
    stem = re.sub("y$", "i", word)
    is_adjective = f"{stem}ly" in counts or f"{stem}ness" in counts
    is_adverb = word.endswith("ly") and word.removesuffix("ly") in counts
    return is_adjective or is_adverb or counts.get(word, 0) >= EVERYDAY
