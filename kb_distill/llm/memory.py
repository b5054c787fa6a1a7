"""What outlives a run: replies that were paid for but not yet applied, and which requests failed."""

import msgspec

from kb_distill.ledger import caches, requests
from kb_distill.llm.backend import Reply, Request
from kb_distill.text.dates import DAY
from kb_distill.text.keys import digest
from kb_distill.workspace import Workspace

FAILURE_KEPT = 30 * DAY


class Memory:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.db = workspace.db

    def reply(self, request: Request) -> Reply | None:
        stored = caches.reply(self.db, self._key(request))
        return msgspec.json.decode(stored, type=Reply) if stored else None

    def save_reply(self, request: Request, reply: Reply) -> None:
        caches.save_reply(self.db, self._key(request), msgspec.json.encode(reply).decode())

    def has_failed(self, request: Request) -> bool:
        return requests.has_failed(self.db, self._key(request))

    def note_failure(self, request: Request) -> None:
        caches.drop_reply(self.db, self._key(request))
        requests.note_failure(self.db, self._key(request), self.workspace.clock())

    def tidy(self) -> None:
        requests.tidy(self.db, self.workspace.clock() - FAILURE_KEPT)

    def _key(self, request: Request) -> int:
        settings = self.workspace.settings
        return digest(settings.agent, settings.base_url, settings.model, request.instructions, request.material)
