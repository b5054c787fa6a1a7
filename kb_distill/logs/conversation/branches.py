"""Finds the rewound turns of a log whose lines each name their parent."""

from collections import Counter, defaultdict

from msgspec import Struct

from kb_distill.records.observations import Observation


class Branches(Struct):
    """Parallel calls fork such a log too, so only two prompts that follow the same message are a rewind."""

    parents: dict[str, str | None] = {}  # by message, in the log's order
    stands_for: dict[str, str] = {}  # a line that is no message: the message before it
    prompts: dict[str, str | None] = {}  # each with its session, since a file may hold several
    said: dict[str, list[Observation]] = {}

    def add_aside(self, line: str | None, parent: str | None) -> None:
        if line and parent:
            self.stands_for[line] = self.stands_for.get(parent, parent)

    def add_message(self, line: str | None, parent: str | None, said: list[Observation]) -> None:
        if not line:
            return
        if line not in self.parents:
            self.parents[line] = parent and self.stands_for.get(parent, parent)
        if said:
            self.said.setdefault(line, []).extend(said)

    def mark_prompt(self, line: str | None, session: str | None) -> None:
        """The person opened a turn with this message."""
        if line:
            self.prompts.setdefault(line, session)

    def abandoned(self) -> list[Observation]:
        """All that was said on the branches that the conversation has left."""
        siblings = defaultdict(list)
        for prompt, session in self.prompts.items():
            siblings[session, self.parents[prompt]].append(prompt)
        forks = [prompts for prompts in siblings.values() if len(prompts) > 1]
        if not forks:
            return []
        last_line = self._last_lines()
        left = {prompt for prompts in forks for prompt in sorted(prompts, key=last_line.__getitem__)[:-1]}
        left -= self._doubtful_starts()
        for line, parent in self.parents.items():
            if parent in left:
                left.add(line)
        return [observation for line in left for observation in self.said.get(line, ())]

    def _last_lines(self) -> dict[str, int]:
        """For each message, how far down the log its branch reaches."""
        last: dict[str, int] = {}
        for number, (line, parent) in reversed(list(enumerate(self.parents.items()))):
            last.setdefault(line, number)
            if parent:
                last[parent] = max(last.get(parent, 0), last[line])
        return last

    def _doubtful_starts(self) -> set[str]:
        """A second prompt with no parent may only be a broken chain. It takes back one answered turn, and no more."""
        start_of: dict[str | None, str] = {}
        for line, parent in self.parents.items():
            start_of[line] = start_of.get(parent, line)
        answered = set(self.parents.values())
        continued = {start_of[prompt] for prompt in self.prompts if start_of[prompt] != prompt}
        starts = [prompt for prompt in self.prompts if self.parents[prompt] is None]
        in_session = Counter(self.prompts[start] for start in starts)
        return {
            start
            for start in starts
            if start in continued or start not in answered or in_session[self.prompts[start]] > 2
        }
