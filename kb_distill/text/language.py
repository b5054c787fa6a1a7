"""Guesses a text's language from its script and its function words. The local models read only English well."""

import re

# Each language's list leaves out the words that are common in English too, such as "die" and "no".
FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": """the an and or but not never always is are was were be been has have had does did don't doesn't can
            can't should must would this that these those it its it's they them we our you your my of for from with
            without at by on off into when if because than then only all any every there what which how why please""",
        "de": """der das den dem des ein eine einen einem einer und oder aber nicht nie immer kein keine ist sind wird
            werden hat haben muss soll wir ich sie es für von mit ohne auf aus bei nach vor zu zum zur im weil wenn
            dass nur auch noch bitte""",
        "es": """el la los las un una unos y pero nunca siempre es son está están hay debe que qué de del en con sin por
            para al se lo su cuando porque como más muy este esta todo""",
        "pt": """o os um uma e mas não nunca sempre é são está tem deve que de da dos das em na nos com sem por para
            pra ao se quando porque como mais muito esse essa isso""",
        "it": """il lo la gli le un una e ma non mai sempre è sono ha deve che di del della dei nel nella con senza
            da al alla si quando perché più questo questa anche""",
        "fr": """le la les un une et ou mais ne pas jamais toujours est sont doit que qui de du des dans avec sans pour
            sur au aux ce cette il nous je quand parce""",
        "nl": "de het een en maar niet nooit altijd geen zijn wordt moet wij ik voor van met zonder op omdat als dat",
        "pl": "nie nigdy zawsze jest są się na w z że bo ale oraz dla przed po tylko jak",
        "id": "yang dan tidak jangan selalu untuk dengan dari ini itu ke di karena harus",
    }.items()
}
ANY_FUNCTION_WORD = frozenset().union(*FUNCTION_WORDS.values())
SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u3400-\u9fff]"),
    "ru": re.compile("[\u0400-\u04ff]"),
}
UNKNOWN = "und"
WORD = re.compile(r"[^\W\d_]++(?:'[a-z]++)?")
CODE_SPAN = re.compile(r"`[^`]*+`")
UNSPACED_PAIR = re.compile("[\u3040-\u30ff\u3400-\u9fff]{1,2}")  # about one word of Chinese or Japanese
SAMPLE = 300  # characters
FOREIGN_SHARE = 0.25  # of the words have letters beyond ASCII; English with a quoted name or label has fewer


def language(text: str) -> str:
    """An ISO 639 code. A text with no sign of any language, such as "use pnpm", counts as English."""
    sample = text[:SAMPLE].lower()
    prose = CODE_SPAN.sub("", sample)
    words = WORD.findall(prose if prose.isascii() else UNSPACED_PAIR.sub(r" \g<0> ", prose))
    known = ANY_FUNCTION_WORD.intersection(words)
    likeliest = max(FUNCTION_WORDS, key=lambda code: len(known & FUNCTION_WORDS[code]))
    if sample.isascii() or len([word for word in words if not word.isascii()]) <= FOREIGN_SHARE * len(words):
        return likeliest
    if script := next((code for code, letters in SCRIPTS.items() if letters.search(sample)), None):
        return script
    return likeliest if known else UNKNOWN


def is_english(text: str) -> bool:
    """Whether the local models can read it."""
    return language(text) == "en"
