"""Text into markdown and back, such that it stays text in an editor, on GitHub, in Obsidian and for an agent."""

import re
import unicodedata

from kb_distill.text.controls import one_line
from kb_distill.text.keys import digest

MAX_SLUG = 48  # characters
OUR_OUTPUT = r"kb-distill-context|\^c-[0-9a-f]{10}\b"  # in the brief, in recall or in a note

# A span that opens with = or $= is a query or a script to Obsidian's Dataview, so it is not passed as code.
CODE = r"(?<![`\\])`(?![ $]*=)[^`]++`(?!`)"
MENTION = r"(?<![\w`\\])@[\w~./-]*[\w/](?![\w`])"  # an import, to an agent that reads it in its instruction file
SYNTAX = (
    r"[\\`*\[\]<$^]|(?<![-= ])>|(?<![^\W_])_|_(?![^\W_])|(?<!\w)#|&(?=#?\w+;)"
    r"|(?<=%)%|(?<==)=|~(?=~)|(?<=~)~|~(?=.{0,400}~)"
)
OPENING = r"^[-+|]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )|(?<=^\d{3})[.)](?= )|(?<=^\d{4})[.)](?= )"
# An identifier, path or pattern reads better as code than full of backslashes.
BARE_CODE = (
    r"(?<!\S)(?=[\w./~])(?=[^\s`]{0,80}?(?:[*\\^\[]|(?<!\w)_|_(?!\w)))"
    r"(?:(?!\]\(|\[\[|%%)[^\s`<]){2,80}?(?=[.,;:]?(?:\s|$))"  # with no link or tag in it
)
TO_ESCAPE = rf"(?P<code>{CODE})|(?P<quotable>{MENTION}|{BARE_CODE})|{SYNTAX}|{OPENING}|(?<!\w)@"
TO_UNESCAPE = r"(?P<code>(?<!\\)`[^`]++`)|\\(?P<escaped>[!-/:-@\[-`{-~])|(?P<entity>&#?\w{1,8};)"


def escaped(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return match["code"] or (f"`{match[0]}`" if match["quotable"] else f"\\{match[0]}")

    return re.sub(TO_ESCAPE, escape, one_line(text))


def unescaped(markdown: str) -> str:
    import html

    def unescape(match: re.Match[str]) -> str:
        return match["code"] or match["escaped"] or html.unescape(match[0])

    return one_line(re.sub(TO_UNESCAPE, unescape, markdown))


def slug(text: str) -> str:
    """Fit for a file name or a tag."""
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in unicodedata.normalize("NFC", text))
    return "-".join(kept.lower().split())[:MAX_SLUG].strip("-")


def property_key(*values: str) -> int:
    """Equal for a title, a project or a list of tags, and for what is read back after we have written it."""
    return digest(*(one_line(value).replace("`", "") for value in values))


def link(path: str) -> str:
    return re.sub(r"[\x00-\x20%()<>#?\[\]\\^`|:&]", lambda match: f"%{ord(match[0]):02X}", path)
