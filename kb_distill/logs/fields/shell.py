"""Finds every command in a shell line."""

import re
from functools import lru_cache

import tree_sitter_bash
from tree_sitter import Language, Parser

WRAPPERS = {"time", "sudo", "env", "nice", "nohup", "command", "xargs", "timeout"}
WRAPPER_OPTIONS_WITH_NAME = {"-u", "-g"}  # as in `sudo -u postgres psql` and `env -u CI make`
GIT_OPTIONS_WITH_VALUE = {"-C", "-c"}
NUMBER = r"[\d.]*\d[smhd]?"  # also a duration; `7z` is a program
FILE_WRITE = ">"  # stands for a redirection into a file
BASH = Language(tree_sitter_bash.language())


@lru_cache(maxsize=4096)
def commands_in(line: str) -> tuple[tuple[str, ...], ...]:
    """Each command as its words, in order, without wrappers such as `sudo`."""
    found: list[tuple[str, ...]] = []
    waiting = [Parser(BASH).parse(line.encode()).root_node]
    while waiting:
        node = waiting.pop()
        children = node.named_children
        if node.type == "command":
            words = [(child.text or b"").decode() for child in children if child.type != "variable_assignment"]
            found.append(_unwrapped(words))
        elif node.type == "file_redirect" and _writes_a_file(node.text or b""):
            found.append((FILE_WRITE,))
        waiting.extend(reversed(children))
    return tuple(words for words in found if words)


def _writes_a_file(redirect: bytes) -> bool:
    return b">" in redirect and b">&" not in redirect and not redirect.endswith(b"/dev/null")


def _comes_before_program(word: str) -> bool:
    """A wrapper, or its option, number or assignment, as in `timeout -k 5 60 env CI=1 make`."""
    return not word or word in WRAPPERS or word.startswith("-") or "=" in word or bool(re.fullmatch(NUMBER, word))


def _unwrapped(words: list[str]) -> tuple[str, ...]:
    while len(words) > 1 and _comes_before_program(words[0]):
        if words.pop(0) in WRAPPER_OPTIONS_WITH_NAME and len(words) > 1:
            del words[0]
    if words:
        words[0] = words[0].rpartition("/")[2]
    while len(words) > 1 and words[0] == "git" and words[1].startswith("-"):
        if words.pop(1) in GIT_OPTIONS_WITH_VALUE and len(words) > 1:
            del words[1]
    return tuple(words)
