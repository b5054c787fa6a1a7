"""A small job for the tests of the session and its back ends."""

from typing import NamedTuple

from kb_distill.llm.backend import Request
from kb_distill.llm.backends import backend_for
from kb_distill.llm.replies import TEXT, array, record
from kb_distill.llm.session import Session
from kb_distill.settings import Settings
from kb_distill.workspace import open_workspace, rehearse


class Lines(NamedTuple):
    lines: tuple[str, ...]

    @property
    def request(self):
        instructions = "List what each line of the material says about the shop, as JSON, and nothing else."
        return Request(instructions, "\n".join(self.lines), record(claims=array(TEXT)), 20, 200)

    def halves(self):
        middle = len(self.lines) // 2
        return [Lines(self.lines[:middle]), Lines(self.lines[middle:])] if middle else []


def jobs(count, lines=1, words=5):
    return [Lines(tuple(f"job{n} line{k} " + "abc " * words for k in range(lines))) for n in range(count)]


def lines_of(some):
    return [line for job in some for line in job.lines]


class Night(NamedTuple):
    session: Session
    answered: list[str]
    replies: list
    problems: str


def night(work, share=1.0, dry=False, killed=False, **settings):
    settings = Settings(out="notes", **settings)
    with rehearse(settings) if dry else open_workspace(settings, create=True) as workspace:
        session = Session(workspace, backend_for(settings))
        answers = session.ask(work, share)
        if not killed:
            session.finish()
    replies = [reply for _, reply in answers]
    return Night(session, lines_of(job for job, _ in answers), replies, " ".join(workspace.problems))
