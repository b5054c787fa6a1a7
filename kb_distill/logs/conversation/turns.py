"""Turns the events of any agent's conversation into observations with the right speakers and roles.

A reader sets where it is (`session`, `project`, `ts`, `ref`), calls the method for what its record tells, and returns
the result. A later event may still change an observation: a text that a call follows turns out to be narration.
"""

import re
from collections import Counter
from typing import Any

from msgspec import Struct, field

from kb_distill.logs.conversation.branches import Branches
from kb_distill.logs.conversation.failures import failure
from kb_distill.logs.fields.harness import is_job
from kb_distill.logs.fields.origin import stamp
from kb_distill.logs.fields.prompts import plan, prompt_or_plan
from kb_distill.logs.fields.tools import tool_call
from kb_distill.logs.fields.values import name, number, text
from kb_distill.logs.repositories import remote_in_output
from kb_distill.records.observations import Observation
from kb_distill.text.deliveries import delivered_keys
from kb_distill.text.keys import text_key
from kb_distill.text.markdown import OUR_OUTPUT

MOST_GIVEN = 1_000  # claims; each prompt keeps them, and only an agent that reads all the notes meets more


class Conversation(Struct):
    # Set by the reader, with the values as its log has them.
    session: Any = None
    project: Any = None
    ts: Any = None
    ref: Any = None
    remote: str | None = None
    forked_from: tuple[str, ...] = ()
    scripted: bool = False  # a script or another agent writes the prompts
    embedded: bool = False  # run through an SDK, which is taken for a script if there is only one prompt
    whole_sessions: set[str] = set()  # read from their start, in a log that drops the lines of a rewound turn
    memory: dict[str, Any] = {}  # for the reader's own use

    format: str = ""
    line: int = 0
    in_job: bool = False  # the present turn is a scheduler's or a memory tool's
    primed: bool = False
    given: tuple[int, ...] = ()  # the claims that the agent has been shown
    remotes: dict[str | None, str] = {}  # by working directory, as git has printed them
    plans: set[int] = set()
    said: list[Observation] = []
    turn_starts: list[int] = []  # places in `said`
    message_starts: dict[str, int] = {}  # the same by id, for a reader whose log rewinds to a message
    unsure: list[Observation] = []  # the agent's latest texts, which close the turn unless a call follows
    calls: dict[str, Observation] = {}
    ended_calls: set[str] = set()
    maybe_scripted: list[Observation] = []
    late: list[Observation] = []  # what counts only if the rest of the log does not repeat it
    branches: Branches = field(default_factory=Branches)

    def add(self, found: list[Observation]) -> list[Observation]:
        """For observations that the reader has made itself, such as answers to the agent's questions."""
        stamp(found, self.format, ts=self.ts, session=self.session, project=self.project, ref=self.ref)
        if found and self._is_known_plan(found[0]):
            return []
        for observation in found:
            observation.line = self.line
            observation.injected |= self.scripted or self.in_job
            observation.remote = self.remote
            observation.forked_from = self.forked_from
            observation.primed = self.primed and observation.source != "prompt"
            if observation.source == "prompt":
                observation.given = self.given
        self.said += found
        if self.embedded:
            self.maybe_scripted += found
        return found

    def prompt(self, words: str) -> list[Observation]:
        """A message in the person's place, which opens a turn."""
        self.end_turn()
        self.shown(words)
        self.turn_starts.append(len(self.said))
        found = prompt_or_plan(words)
        if is_job(words):
            self.in_job = True
        elif any(not observation.injected for observation in found):  # a harness's own message does not end a job
            self.in_job = False
        return self.add(found)

    def reply(self, words: str) -> list[Observation]:
        """The agent's text. It closes the turn, unless `keep_working` or a call comes before the turn's end."""
        found = self.add([Observation("turn", words)] if words else [])
        self.unsure += found
        return found

    def narrate(self, words: str) -> list[Observation]:
        return self.add([Observation("turn", words, role="narration")] if words else [])

    def approve(self, approved: object) -> list[Observation]:
        return self.add(plan(approved))

    def keep_working(self) -> None:
        """The agent had not finished: it went on, or was interrupted."""
        for observation in self.unsure:
            observation.role = "narration"
        self.unsure = []

    def end_turn(self) -> None:
        self.unsure = []

    def call(self, tool: object, given: object, call_id: object) -> list[Observation]:
        self.keep_working()
        found = self.add(tool_call(tool, given, call_id))
        if found and (key := name(call_id)):
            self.calls[key] = found[0]
        return found

    def result(self, call_id: object, output: str, failed: bool, exit_code: int | None = None) -> list[Observation]:
        """How a call ended. Of its output only the start of a command's error is kept."""
        self.shown(output)
        key = name(call_id) or ""
        if key not in self.calls or key in self.ended_calls:
            return []
        self.ended_calls.add(key)
        call = self.calls[key]
        call.worked = not failed
        if call.command and (remote := remote_in_output(call.command, output)):
            self.remotes[call.project] = remote
        return self.add(failure(call, text(output), exit_code)) if failed else []

    def exited(self, call_id: object, output: str, exit_code: object) -> list[Observation]:
        """For a log that gives exit codes. With none, the call was no command, never ran or still runs."""
        code = number(exit_code)
        if code is None:
            self.shown(output)
            return []
        return self.result(call_id, output, failed=code != 0, exit_code=int(code))

    def shown(self, words: str) -> None:
        """Text that the agent was given. After our notes or brief, what it says may be their echo."""
        if ("^c-" in words or "kb-distill-" in words) and re.search(OUR_OUTPUT, words):
            self.primed = True
            self.given = tuple(sorted({*self.given, *delivered_keys(words)}))[:MOST_GIVEN]

    def rewind(self, turns: int) -> None:
        """Takes back the last turns. A log whose lines name their parents uses `branches` instead."""
        if turns > 0 and self.turn_starts:
            kept = max(len(self.turn_starts) - turns, 0)
            self.withdraw_from(self.turn_starts[kept])
            del self.turn_starts[kept:]

    def withdraw_from(self, place: int) -> None:
        """Takes back all from this place in `said` on."""
        for observation in self.said[place:]:
            observation.withdrawn = True

    def finish(self) -> list[Observation]:
        """Settles what the end of the log tells, and returns the late observations."""
        for observation in self.branches.abandoned():
            observation.withdrawn = True
        for observation in self.said:
            observation.remote = observation.remote or self.remotes.get(observation.project)
        prompts = Counter(said.session for said in self.said if said.source == "prompt" and not said.injected)
        for observation in self.maybe_scripted:
            observation.injected |= prompts[observation.session] <= 1
        late = self.late
        self.whole_sessions = set()
        self.said = []
        self.turn_starts = []
        self.message_starts = {}
        self.unsure = []
        self.calls = {}
        self.ended_calls = set()
        self.maybe_scripted = []
        self.late = []
        self.branches = Branches()
        return late

    def _is_known_plan(self, observation: Observation) -> bool:
        if observation.role != "plan":
            return False
        key = text_key(observation.content)
        known = key in self.plans
        self.plans.add(key)
        return known
