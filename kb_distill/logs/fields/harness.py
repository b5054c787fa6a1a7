"""Tells the text that a harness, a scheduler or a memory tool put in a prompt from what the person typed."""

import re

# Context that is added around a person's words. It is cut before an observation's id is made, so a new
# tag here would change stored ids: add it to PLUGIN_TAGS.
SPAN_TAGS = (
    "system-reminder|system_instruction|local-command-caveat|user-prompt-submit-hook|session-start-hook"
    "|ide_opened_file|ide_selection|ide_diagnostics|environment_context|user_instructions|oai-mem-citation"
    "|amp-mem-context|amp-mem-health-warning|claude-mem-context|kb-distill-context"
)
# Plugins name their tags freely, but after what they hold. A plain <context> or <memory> is the person's own markup.
PLUGIN_TAGS = (
    r"(?:[a-z0-9]{1,30}[_-]){1,4}(?:context|memory|memories|recall|reminder)"
    r"|(?:memory|memories|recalled|mem0|supermemory)(?:[_-][a-z]{1,30}){1,3}|memories"
)
# Messages that are the harness's from start to end.
MESSAGE_TAGS = (
    "command-name|command-message|local-command-stdout|local-command-stderr|bash-input|bash-stdout|bash-stderr"
    "|task-notification|teammate-message|turn_aborted|skill|user_shell_command|user_action|subagent_notification"
    "|hook_prompt|permissions instructions|collaboration_mode|agent-message"
)
MESSAGE_OPENINGS = (
    r"\[Request interrupted by user|\[TASK NOTIFICATION\]|Implement the following plan|Base directory for this skill:"
    r"|This session is being continued from a previous conversation|Caveat: The messages below were generated"
    r"|Stop hook feedback:|# AGENTS\.md instructions|Another language model started to solve this problem"
    r'|<task id="|The user wants to clarify these questions'
)
# Prompts of runs with no person in them, whose replies are no knowledge either.
JOB_TAGS = "observed_from_primary_session|scheduled-task|heartbeat"
JOB_OPENINGS = (
    r"You are (?:a )?Claude-Mem|Hello memory agent|PROGRESS SUMMARY CHECKPOINT|--- MODE SWITCH: PROGRESS SUMMARY"
    r"|\[cron:|\[AUTOMATION\s|\[SCHEDULED TASK|Automation: .*\nAutomation ID:|Read HEARTBEAT\.md if it exists"
)
IDE_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
IDE_REQUEST = "## My request for Codex:"

# Compiled on first use: most prompts hold no tag, and a hook should not wait.
HARNESS_SPAN = rf"<({SPAN_TAGS})(?:\s[^<>]*)?>"
ANY_SPAN = rf"<({SPAN_TAGS}|{PLUGIN_TAGS})(?:\s[^<>]*)?>"

_job = re.compile(rf"<(?:{JOB_TAGS})[\s>]|{JOB_OPENINGS}")
_message = re.compile(rf"<(?:{SPAN_TAGS}|{MESSAGE_TAGS})[\s>]|{MESSAGE_OPENINGS}")


def is_injected(text: str) -> bool:
    """Whether none of the text is the person's."""
    rest = strip_injected(text).lstrip()
    if not rest:
        return bool(text.strip())
    return bool(_message.match(rest)) or is_job(rest)


def is_job(text: str) -> bool:
    return bool(_job.match(text))


def strip_injected(text: str) -> str:
    """The text without what a harness or any plugin added, and without the sentences that cite a memory."""
    return _stripped(text, ANY_SPAN)


def strip_harness(text: str) -> str:
    """The text without the spans of the agent's own harness: what a reader makes its observation of."""
    return _stripped(text, HARNESS_SPAN)


def _stripped(text: str, span: str) -> str:
    rest = _without_spans(text, span) if "<" in text else text
    return rest.partition(IDE_REQUEST)[2].strip() if rest.startswith(IDE_CONTEXT) else rest


def _without_spans(text: str, span: str) -> str:
    """A tag that is never closed is only a mention, and stays."""
    kept = []
    position = 0
    unclosed = set()  # searching again for each of many open tags would take quadratic time
    for opening in re.finditer(span, text):
        closing = f"</{opening[1]}>"
        if opening.start() < position or closing in unclosed:
            continue
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(closing)
        else:
            kept.append(text[position : opening.start()])
            position = end + len(closing)
    return "".join([*kept, text[position:]]).strip() if kept else text
