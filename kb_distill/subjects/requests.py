"""Finds the sentences of a prompt that ask for something in particular. Only these can make a routine."""

import re
from collections.abc import Iterator

from kb_distill.text.output import is_output
from kb_distill.text.passages import passages
from kb_distill.text.terms import CJK, stem, stems
from kb_distill.text.wording import without_chatter

FEWEST_WORDS, MOST_WORDS = 2, 20  # that carry content; a longer sentence describes one task
FULL_SENTENCE = 5  # words, in a language other than English

ASKING = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|yep|no|hmm+|great|cool|good|nice|thanks|now|then|and|also|just|first)\W+)*"
    r"(?P<polite>(?:(?:can|could|would|will) (?:you|we)|let['’]?s(?! say)|please|pls"
    r"|(?:you|we) (?:should|must|need to|have to)"
    r"|i(?: want| need| would like|['’]d like) you to|i (?:told|asked) you to|remember to|(?:make|be) sure (?:to|you))"
    r"(?: also| just| now| first)?,? )*"
)
INSISTS = re.compile(r"(?i)\b(?:please|pls|always|never|prefer|from now on|instead of|forgot to)\b|, not |^no \w+")
# "When you are done, run the linter": the order follows its condition.
CONDITION = re.compile(r"(?i)(?:when(?:ever)?|before|after(?:wards)?|once|if|every time|each time|for|in|on)\b[^,]*, ")
# Any verb gives itself away by an object such as "the". These common ones need none.
OBJECT = re.compile(r"(?i)[a-z-]+ (?:the|an?|all|every|each|it|them|this|these|those|my|our|your|me)\b")
VERBS = frozenset(
    """add answer ask avoid build bump check clean commit create delete deploy do don't dont don’t explain file fix
    follow format keep leave lint log make merge open post publish pull push put read rebase regenerate release remove
    reply rerun respond restart review run save send set show skip squash start stop sync tag test update use verify
    wait write""".split()
)
NOT_A_VERB = re.compile(r"(?i)(?:\w+(?:ing|[^e]ed|[^s]s)|is|are|was|were|has|have|had|did|does)\b")
STATES = re.compile(r"(?i)(?:\S+ ){1,3}(?:is|are|was|were|has|seems?|looks?|fails?|failed|failing)\b")
ENGLISH = re.compile(r"(?i)\b(?:the|is|are|it|this|that|to|of|and|with|for|i|we|you|what|why|how)\b")
NOT_TYPED = re.compile(r"^[^\w`¿¡/]|[{}=]|:$|^[\w -]{1,25}: ")  # output, code, or the lead-in to something pasted

# These steer a conversation, whatever it is about: "yes, go ahead and implement the plan".
STEERING = frozenset(
    stems(
        """ahead alright approach better carry change check continue cool fine finish first fix following good great
        hmm idea implement issue last look next nice now option perfect plan problem proceed resume retry right see
        sound start step suggestion sure take task thank think try two three work yeah yep"""
    )
)


def requests(prompt: str) -> Iterator[str]:
    for passage in passages(prompt):
        for sentence in passage.sentences:
            if _asks(without_chatter(sentence), sentence) and FEWEST_WORDS <= len(words_of(sentence)) <= MOST_WORDS:
                yield sentence


def gist(sentence: str) -> str:
    """Without "ok, can you also", which makes unlike requests look alike."""
    plain = without_chatter(sentence)
    return ASKING.sub("", plain, count=1).rstrip(".?!") or plain


def words_of(sentence: str) -> set[str]:
    return {word for word in stems(gist(sentence)) if word not in STEERING and not word[0].isdigit()}


def _asks(plain: str, sentence: str) -> bool:
    if NOT_TYPED.search(plain) or is_output(sentence):
        return False
    if (opening := ASKING.match(plain)) and opening["polite"]:
        return True
    if sentence.endswith(("?", "？")):
        return False
    order = gist(plain)
    if INSISTS.search(sentence) or _is_imperative(order):
        return True
    if condition := CONDITION.match(order):
        return _is_imperative(gist(order[condition.end() :]))
    # The forms above are English. In other languages every full sentence counts, and the queue sorts them out.
    return bool(re.search(f"[{CJK}]", order)) or (len(order.split()) >= FULL_SENTENCE and not ENGLISH.search(order))


def _is_imperative(order: str) -> bool:
    first = re.split(r"[ ,]", order.lower(), maxsplit=1)[0]
    if not first or STATES.match(order):
        return False
    return first in VERBS or bool(OBJECT.match(order) and stem(first) and not NOT_A_VERB.match(first))
