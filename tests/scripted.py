"""Conversations to read, and an LLM that answers what a test tells it to, citing by words instead of numbers."""

import json
import re

import pytest


def you(text):
    return "user", text


def agent(text):
    return "assistant", text


def talk(kb, session, day, *turns, project="shop"):
    """Appends to a Claude Code transcript in the folder of logs."""
    path = kb.folder / "logs" / f"{session}.jsonl"
    path.parent.mkdir(exist_ok=True)
    start = len(path.read_text("utf-8").splitlines()) if path.exists() else 0
    for n, (role, text) in enumerate(turns, start):
        message = {"role": role, "content": [{"type": "text", "text": text}]}
        line = {
            "type": role,
            "uuid": f"{session}-{n}",
            "parentUuid": f"{session}-{n - 1}" if n else None,
            "sessionId": session,
            "cwd": f"/home/dev/code/{project}",
            "timestamp": f"2026-03-{day:02}T10:{n // 60:02}:{n % 60:02}Z",
            "message": message | ({"stop_reason": "end_turn"} if role == "assistant" else {}),
        }
        kb.add(line, log=path)
    return path


def number_of(words, material, pattern):
    """The number of the first line of that pattern that holds the words, or 999."""
    lines = re.findall(rf'(?m)^{pattern}: (".*")$', material)
    return next((int(number) for number, text in lines if words in json.loads(text)), 999)


def entry(words, material):
    return number_of(words, material, r"(\d+)\*? [a-z]+")


def listed(words, material):
    return number_of(words, material, r"(\d+) \([^)]*\)")


def note_of(words, material):
    before = material[: material.index(f"\n{listed(words, material)} (")]
    return int(re.findall(r"(?m)^Note (\d+)", before)[-1])


def numbers(material, *texts):
    return [listed(words, material) for words in texts]


def note(material, title, *texts, summary="", new=False):
    cited = numbers(material, *texts)
    sentences = [{"text": summary, "claims": cited}] if summary else []
    return {"note": 0 if new else note_of(texts[0], material), "title": title, "claims": cited, "summary": sentences}


def verdict(material, words, what="trivial", by=None):
    return {"claim": listed(words, material), "verdict": what, "by": by and listed(by, material), "reason": "a one-off"}


def rewrite(material, text, *texts):
    return {"claims": numbers(material, *texts), "text": text}


def learn(kb, model, text, day=1, by=you, project="shop", **fields):
    """Somebody says it in a conversation of its own, and at the next run the LLM writes it down in the same words."""
    talk(kb, f"{project}-{day}", day, by(text), project=project)
    model.writes(text, text, **fields)


class Model:
    """Gives each scripted claim whenever the material holds its first quote."""

    def __init__(self, kb, server):
        self.kb, self.server = kb, server
        self.drafts, self.known = [], []
        self.passing = False  # whether it dismisses every marked entry
        self.editor = lambda material: {}
        server.answer = self.answer

    def writes(self, text, *quotes, kind="decision", replaces=None, **fields):
        """A quote is its words, or a pair: words that find the entry, and what is quoted from it."""
        pairs = [(quote, quote) if isinstance(quote, str) else quote for quote in quotes]
        self.drafts.append((text, pairs, replaces, {"kind": kind, **fields}))

    def judges(self, words, verdict, *quotes):
        self.known.append((words, verdict, quotes))

    def answer(self, material):
        if "\nConversation of " not in material:
            return {"verdicts": [], "rewrites": [], "notes": []} | self.editor(material)
        claims = [
            {
                "text": text,
                "quotes": [{"entry": entry(words, material), "text": quote} for words, quote in pairs],
                "replaces": listed(replaces, material) if replaces else 0,
                **fields,
            }
            for text, pairs, replaces, fields in self.drafts
            if entry(pairs[0][0], material) != 999
        ]
        known = [
            {
                "claim": listed(words, material),
                "verdict": verdict,
                "quotes": [{"entry": entry(quote, material), "text": quote} for quote in quotes],
            }
            for words, verdict, quotes in self.known
        ]
        marked = [int(number) for number in re.findall(r"(?m)^(\d+)\* ", material)]
        return {"claims": claims, "known": known, "passing": marked if self.passing else []}

    @property
    def excerpts(self):
        return [material for material in self.server.materials if "\nConversation of " in material]

    def run(self, *options, code=0):
        (self.kb.folder / "logs").mkdir(exist_ok=True)
        logs = [self.kb.folder / "logs", *([self.kb.log] if self.kb.log.exists() else [])]
        self.last = self.kb("run", *logs, "--json", *self.server.options, *options, code=code)
        self.drafts, self.known = [], []
        return json.loads(self.last.out)


@pytest.fixture
def model(kb, llm):
    return Model(kb, llm)
