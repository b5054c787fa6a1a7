"""Repositories, transcripts and hook payloads, as the agents make them."""

import json
import subprocess


def git(repository, *arguments):
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", repository, *who, *arguments], check=True, capture_output=True)


def commit(repository, files):
    """A file whose text is None is deleted."""
    if not repository.exists():
        repository.mkdir(parents=True)
        git(repository, "init")
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (repository / name).unlink()
        else:
            (repository / name).write_text(text)
    git(repository, "add", "-A")
    git(repository, "commit", "--allow-empty", "-m", "Work")
    return repository


def transcript(kb, session, day, *turns, cwd="/home/ada/shop", brief=None):
    """A Claude Code transcript in which the person and the agent take turns."""
    lines = []
    if brief:
        attachment = {"type": "hook_success", "hookEvent": "SessionStart", "content": brief}
        lines.append({"type": "attachment", "attachment": attachment})
    for number, text in enumerate(turns):
        role = ("user", "assistant")[number % 2]
        lines.append({"type": role, "message": {"role": role, "content": [{"type": "text", "text": text}]}})
    path = kb.folder / f"{session}.jsonl"
    for number, line in enumerate(lines):
        parent = f"{session}-{number - 1}" if number else None
        line |= {"sessionId": session, "cwd": str(cwd), "uuid": f"{session}-{number}", "parentUuid": parent}
        line["timestamp"] = f"2026-04-{day:02}T10:{number:02}:00Z"
    path.write_text("".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines))
    return path


def payload(event, **fields):
    return json.dumps({"hook_event_name": event, "session_id": "now", "transcript_path": None, **fields}).encode()


def added(kb, event, **fields):
    """The context that `hook` adds."""
    result = kb("hook", stdin=payload(event, **fields))
    assert result.err == ""
    if not result.out:
        return ""
    reply = json.loads(result.out)["hookSpecificOutput"]
    assert reply["hookEventName"] == event
    return reply["additionalContext"]


def bullets(text):
    return [line for line in text.split("\n") if line.startswith("- ")]
