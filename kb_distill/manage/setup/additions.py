"""The kinds of thing that `init --apply` adds to a text, each of which can take itself out again.

`add` returns the text unchanged if the user has such a thing already, and `take_out` if ours is gone.
"""

import json
import re
import tomllib
from typing import Any

import tomlkit
from msgspec import Struct

from kb_distill.manage.setup import jsonedit

NAME = "kb-distill"
CRONTAB = "crontab"  # in place of a file's path


class Base(Struct, frozen=True, tag=True):
    path: str


class Container(Base, frozen=True):
    """An object or array that the next addition needs. With no keys, it is the file's outermost object."""

    keys: tuple[str, ...]
    is_array: bool = False

    def add(self, text: str) -> str:
        if not self.keys:
            return text if text.removeprefix("\ufeff").strip() else text + "{}\n"
        if _at(text, self.keys) is not None:
            return text
        if self.keys[-1] in _at(text, self.keys[:-1]):
            raise ValueError(f"{self.keys[-1]} is null")
        return jsonedit.append(text, self.keys[:-1], self.keys[-1], [] if self.is_array else {})

    def take_out(self, text: str) -> str:
        if _at(text, self.keys) not in ({}, []):
            return text
        return jsonedit.remove(text, self.keys) if self.keys else re.sub(r"\{\s*\}\n?", "", text)

    def shown(self) -> str:
        return ""


class Hook(Base, frozen=True):
    event: str
    command: str
    matcher: str | None = None

    def add(self, text: str) -> str:
        same_job = re.compile(rf"{NAME}\S* {self.command.split()[-1]}\b")
        if any(same_job.search(command) for command in self._commands(text).values()):
            return text
        return jsonedit.append(text, ("hooks", self.event), None, self._group())

    def take_out(self, text: str) -> str:
        for (group, number), command in self._commands(text).items():
            if command == self.command:
                path = ("hooks", self.event, group)
                alone = len(_at(text, ("hooks", self.event))[group]["hooks"]) == 1
                return jsonedit.remove(text, path if alone else (*path, "hooks", number))
        return text

    def shown(self) -> str:
        return f"hooks.{self.event}: {json.dumps(self._group(), ensure_ascii=False)}"

    def _group(self) -> dict[str, Any]:
        hooks = {"hooks": [{"type": "command", "command": self.command}]}
        return {"matcher": self.matcher, **hooks} if self.matcher else hooks

    def _commands(self, text: str) -> dict[tuple[int, int], str]:
        groups = _at(text, ("hooks", self.event))
        if not isinstance(groups, list | None):
            raise ValueError(f"hooks.{self.event} is not a list")
        return {
            (group, number): hook.get("command", "")
            for group, entry in enumerate(groups or [])
            for number, hook in enumerate(entry.get("hooks", []))
        }


class Server(Base, frozen=True):
    program: str
    variables: dict[str, str]

    def entry(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"command": self.program, "args": ["mcp"]}
        return entry | {"env": self.variables} if self.variables else entry


class JsonServer(Server, frozen=True):
    def add(self, text: str) -> str:
        if _at(text, ("mcpServers", NAME)) is not None:
            return text
        return jsonedit.append(text, ("mcpServers",), NAME, self.entry())

    def take_out(self, text: str) -> str:
        ours = _at(text, ("mcpServers", NAME, "command")) == self.program
        return jsonedit.remove(text, ("mcpServers", NAME)) if ours else text

    def shown(self) -> str:
        return f"mcpServers.{NAME}: {json.dumps(self.entry(), ensure_ascii=False)}"


class TomlServer(Server, frozen=True):
    def add(self, text: str) -> str:
        if NAME in _toml(text).get("mcp_servers", {}):
            return text
        added = text + self._block(text)
        _toml(added)  # an inline table of servers cannot be added to
        return added

    def take_out(self, text: str) -> str:
        entry = _toml(text).get("mcp_servers", {}).get(NAME, {})
        if entry.get("command") != self.program:
            return text
        before, block, after = text.partition(self._block(text))
        if block and entry == self.entry():
            return before + after if before.endswith("\n") or not after else f"{before}\n{after}"
        body = text.removeprefix("\ufeff")
        document: Any = tomlkit.parse(body)
        del document["mcp_servers"][NAME]
        return text.removesuffix(body) + tomlkit.dumps(document)

    def shown(self) -> str:
        lines = [f"[mcp_servers.{NAME}]", f"command = {tomlkit.string(self.program).as_string()}", 'args = ["mcp"]']
        if self.variables:
            table = tomlkit.inline_table()
            table.update(self.variables)
            lines.append(f"env = {table.as_string()}")
        return "\n".join(lines)

    def _block(self, text: str) -> str:
        return f"\n{self.shown()}\n".replace("\n", "\r\n" if "\r\n" in text else "\n")


class CronLine(Base, frozen=True):
    line: str

    def add(self, text: str) -> str:
        if self.line in text.split("\n"):
            return text
        return f"{text}{self.line}\n" if text.endswith("\n") or not text else f"{text}\n{self.line}\n"

    def take_out(self, text: str) -> str:
        return "".join(line for line in text.splitlines(keepends=True) if line.strip() != self.line)

    def shown(self) -> str:
        return self.line


class Unit(Base, frozen=True):
    """A whole file for systemd or launchd, and the commands that start and stop it."""

    content: str
    start: tuple[tuple[str, ...], ...] = ()
    stop: tuple[tuple[str, ...], ...] = ()

    def add(self, text: str) -> str:
        return text or self.content

    def take_out(self, text: str) -> str:
        return ""

    def shown(self) -> str:
        return self.content.rstrip()


Addition = Container | Hook | JsonServer | TomlServer | CronLine | Unit


def _at(text: str, keys: tuple[str, ...]) -> Any:
    value = json.loads(text.removeprefix("\ufeff").strip() or "null")
    for key in keys:
        if value is None:
            break
        if not isinstance(value, dict):
            raise ValueError(f"what should hold {key} is not an object")
        value = value.get(key)
    return value


def _toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))
