"""The rule pass: one reason to cut or to doubt an observation, or None."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from zlib import crc32

from kb_distill.filters import rules
from kb_distill.logs.fields.harness import is_injected
from kb_distill.records.observations import Observation
from kb_distill.settings import Settings
from kb_distill.text.markdown import OUR_OUTPUT

DOUBTS = ("short_prompt", "low_confidence", "repeated_topic")
WITHDRAWN = "withdrawn"
REMEMBERED_SESSIONS = 500
LONGEST_ECHO = 400  # characters; of a longer report only the sentence that cites a memory is dropped
RecentTopics = dict[str, list[int]]  # by session; hashed, since the ledger keeps them between runs


class Filters:
    """Judges one log's observations in order, remembering the topics that passed."""

    def __init__(self, settings: Settings, recent: RecentTopics | None = None) -> None:
        self.literal = settings.filters == "amp-mem"
        self.keep_all = settings.keep_all
        self.cut = settings.cut
        self.recent = {} if recent is None else recent

    def reason(self, observation: Observation) -> str | None:
        if observation.private:
            return "private"
        if observation.withdrawn:
            return WITHDRAWN
        if self.keep_all:
            return None
        if observation.role:
            return self._role_reason(observation)
        first = _literal_reason(observation) if self.literal else _default_reason(observation)
        return first or self._users_reason(observation) or _doubt(observation) or self._repetition(observation)

    def cuts(self, reason: str | None) -> bool:
        """In the default profile a doubt only lowers an observation's standing with the model."""
        return reason is not None and (self.literal or reason not in DOUBTS)

    def _role_reason(self, observation: Observation) -> str | None:
        """Narration, plans and failures are context for a reader, so it matters only whose they are."""
        if observation.injected:
            return "injected" if self.literal else "meta"
        return self._users_reason(observation)

    def _users_reason(self, observation: Observation) -> str | None:
        tool = observation.tool
        command = observation.command
        cut = self.cut
        matches = (
            (tool and any(fnmatchcase(tool, pattern) for pattern in cut.tools))
            or (command and cut.commands and not working_commands(command, cut.commands))
            or any(re.search(pattern, observation.content) for pattern in cut.patterns)
        )
        return "settings" if matches else None

    def _repetition(self, observation: Observation) -> str | None:
        if observation.source == "manual" and not self.literal:
            return None  # saves are filed under one topic on purpose
        if not (topic := (observation.topic or "").strip().lower()):
            return None
        session = observation.session or ""
        key = crc32(topic.encode())
        topics = self.recent.pop(session, [])
        self.recent[session] = topics  # now last, so that the session unused for longest is forgotten first
        if key in topics:
            return "repeated_topic"
        topics.append(key)
        del topics[: -rules.TOPIC_WINDOW]
        if len(self.recent) > REMEMBERED_SESSIONS:
            del self.recent[next(iter(self.recent))]
        return None


def _literal_reason(observation: Observation) -> str | None:
    tool = observation.tool
    if tool == "Bash":
        return "shell" if (observation.command or "").startswith(rules.SKIPPED_COMMANDS) else None
    if tool:
        writes = any(verb in tool.lower() for verb in rules.WRITE_VERBS)
        return rules.NAMED_TOOLS.get(tool) or (None if writes else "not_a_write")
    return "injected" if _is_harness_text(observation) else None


def _default_reason(observation: Observation) -> str | None:
    if observation.unsettled:
        return "open_item"
    tool = observation.tool if observation.source != "manual" else None
    if tool == "Bash":
        return "shell" if observation.command and not working_commands(observation.command) else None
    if tool and (reason := _tool_reason(tool)):
        return reason
    return "meta" if _is_not_original(observation) else None


def _is_harness_text(observation: Observation) -> bool:
    return observation.injected or is_injected(observation.content)


def _is_not_original(observation: Observation) -> bool:
    """Harness text, our own output, or an agent quoting its memory."""
    if _is_harness_text(observation):
        return True
    if observation.source == "prompt":
        return False  # a person may paste a note in order to correct it; the pasted lines are dropped later
    text = observation.content.lower()
    if ("^c-" in text or "kb-" in text) and re.search(OUR_OUTPUT, text):
        return True
    return mentions_recall(text) and len(text) < LONGEST_ECHO


def mentions_recall(lowered: str) -> bool:
    """The plain words are looked for first, since the pattern is slow and few texts hold any."""
    hinted = "note" in lowered or "memor" in lowered or "knowledge" in lowered or "recalled" in lowered
    return hinted and bool(re.search(rules.RECALLED, lowered))


def _doubt(observation: Observation) -> str | None:
    if observation.source == "prompt" and len(observation.content) < rules.SHORT_PROMPT:
        return "short_prompt"
    confidence = observation.confidence
    if observation.source == "turn" and confidence is not None and confidence < rules.LOW_CONFIDENCE:
        return "low_confidence"
    return None


@lru_cache(maxsize=1024)
def tool_words(tool: str) -> tuple[str, ...]:
    """The words of a tool's own name, without its server's."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", tool.rpartition("__")[2]))


@lru_cache(maxsize=1024)
def _tool_reason(tool: str) -> str | None:
    if tool in rules.NAMED_TOOLS:
        return rules.NAMED_TOOLS[tool]
    if re.search(rules.MEMORY_TOOLS, tool):
        return "meta"
    words = tool_words(tool)
    writes = rules.WRITE_VERBS + rules.MORE_WRITE_VERBS
    verb = next((word for word in words if word in writes or word in rules.READ_VERBS), None)
    if verb not in writes:
        return "not_a_write"
    return "draft" if "draft" in words and verb != "send" else None


@lru_cache(maxsize=4096)
def working_commands(line: str, also_idle: tuple[str, ...] = ()) -> tuple[tuple[str, ...], ...]:
    """The commands of a shell line that do more than read."""
    from kb_distill.logs.fields.shell import commands_in

    idle = _prefixes(also_idle)
    return tuple(words for words in commands_in(line) if not f"{' '.join(words)} ".startswith(idle) or _writes(words))


@lru_cache
def _prefixes(extra: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{command} " for command in rules.READ_COMMANDS + extra)


def _writes(words: tuple[str, ...]) -> bool:
    options = rules.WRITING_OPTIONS.get(words[0], ())
    return any(word.startswith(options) for word in words[1:])
