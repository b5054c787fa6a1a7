"""The lessons for a command that has failed. It runs after commands, so it loads no model."""

import re

from kb_distill.ledger import briefing, fixes
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim

QUOTED = re.compile(r'`([^`]++)`|"([^"`]++)"')
ERROR_WORDS = re.compile(
    r"(?i)error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|invalid|unknown|unexpected"
    r"|missing|timed out|already|\bnot?\b"
)
ERROR_CODE = re.compile(r"E[A-Z]{4,}|SIG[A-Z]{3,}|ERR_\w+|[A-Z]{1,4}\d{3,5}|\w+(?:Error|Exception)")
# Words that any failure may print, and that say nothing of its cause.
COMMONPLACE = frozenset(
    """error fatal failed failure command not found no such file or directory exit code status with permission denied
    cannot find module the a is to test tests build""".split()
)
SENTENCE = 4  # words. A quote this long is taken for an error message even with none of ERROR_WORDS.
LONGEST_OUTPUT = 20_000  # characters, from each end


def lessons_for(db: Ledger, project: str | None, command: str, output: str, has_failed: bool) -> list[Claim]:
    """Codex does not say whether a command failed. Then a lesson must also name the command's program."""
    if len(output) > 2 * LONGEST_OUTPUT:
        output = f"{output[:LONGEST_OUTPUT]}\n{output[-LONGEST_OUTPUT:]}"
    known = fixes.known_fix(db, project, command, output) if has_failed or output.strip() else None
    ids = [known[0]] if known else []
    printed = _spaced(output)
    called = set(re.findall(r"[\w.:/-]{3,}", command))
    candidates = briefing.with_code(db, project) if printed else []
    for claim_id, text in candidates:
        quoted = [code or words for code, words in QUOTED.findall(text)]
        errors = [quote for quote in quoted if _spaced(quote) in printed and quote not in command and _is_error(quote)]
        if not errors:
            continue
        names_command = any(called.intersection(quote.split()) for quote in quoted if quote not in errors)
        is_message = any(" " in error for error in errors)  # a bare code, such as ENOENT, has many causes
        if names_command or (has_failed and is_message):
            ids.append(claim_id)
    served = briefing.served(db, project, ids)
    return [served[claim_id] for claim_id in dict.fromkeys(ids) if claim_id in served]


def _spaced(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".")


def _is_error(quote: str) -> bool:
    if ERROR_CODE.fullmatch(quote):
        return True
    is_telling = not COMMONPLACE.issuperset(re.findall(r"[^\W\d_]+", quote.lower()))
    has_sign = ERROR_WORDS.search(quote) or any(map(ERROR_CODE.fullmatch, re.findall(r"\w+", quote)))
    length = len(quote.split())
    return is_telling and (length >= SENTENCE or (length > 1 and bool(has_sign)))
