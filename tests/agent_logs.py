"""Writes conversations as Claude Code and Codex log them."""

import subprocess
from itertools import count

START = 1_773_480_600  # 2026-03-14 09:30 UTC
DAY = 86_400


class Claude:
    """A transcript. Each line follows the one before it, unless `last` is set back."""

    def __init__(self, session="s1", cwd="/srv/shop", day=0, **common):
        self.common = {"sessionId": session, "cwd": str(cwd), **common}
        self.lines, self.last, self.seconds = [], None, count(START + day * DAY)

    def line(self, kind, **fields):
        uuid = f"{self.common['sessionId']}-{next(self.seconds)}"
        place = {"type": kind, "uuid": uuid, "parentUuid": self.last, "timestamp": next(self.seconds)}
        self.lines.append(place | self.common | fields)
        self.last = uuid
        return self

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def says(self, words, stop="end_turn"):
        return self.line("assistant", message={"content": [{"type": "text", "text": words}], "stop_reason": stop})

    def calls(self, tool, given, output="", failed=False, **fields):
        call = f"call-{next(self.seconds)}"
        self.line("assistant", message={"content": [{"type": "tool_use", "id": call, "name": tool, "input": given}]})
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}], **fields
        )

    def runs(self, command, error=None):
        return self.calls("Bash", {"command": command}, error or "", failed=error is not None)

    def queue(self, operation, **fields):
        line = {"type": "queue-operation", "operation": operation, "timestamp": next(self.seconds)}
        self.lines.append(line | {"sessionId": self.common["sessionId"]} | fields)
        return self


class Codex:
    def __init__(self, session="c1", cwd="/srv/shop", day=0, **meta):
        self.lines, self.seconds = [], count(START + day * DAY)
        self.line("session_meta", **{"id": session, "cwd": str(cwd), "source": "cli"} | meta)

    def line(self, kind, **payload):
        self.lines.append({"timestamp": next(self.seconds), "type": kind, "payload": payload})
        return self

    def event(self, kind, **payload):
        return self.line("event_msg", type=kind, **payload)

    def user(self, words):
        return self.event("user_message", message=words)

    def says(self, words, phase="final_answer"):
        return self.event("agent_message", message=words, phase=phase)

    def runs(self, command, output):
        call = f"call-{next(self.seconds)}"
        self.line("response_item", type="function_call", name="exec_command", arguments={"cmd": command}, call_id=call)
        return self.line("response_item", type="function_call_output", call_id=call, output=output)


def run(kb, *logs, code=0):
    """Saves each conversation as it now stands, and runs on all that were ever saved."""
    folder = kb.folder / "sessions"
    folder.mkdir(exist_ok=True)
    for log in logs:
        first = log.lines[0]
        path = folder / f"{first.get('sessionId') or first['payload']['id']}.jsonl"
        path.unlink(missing_ok=True)
        kb.add(*log.lines, log=path)
    return kb("run", folder, "--json", code=code)


def git(*arguments):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *who, *map(str, arguments)], check=True, capture_output=True)


def repository(path, remote=None):
    git("init", path)
    git("-C", path, "commit", "--allow-empty", "-m", f"Start {path}")
    if remote:
        git("-C", path, "remote", "add", "origin", remote)
    return path
