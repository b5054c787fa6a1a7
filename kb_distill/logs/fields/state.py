"""What a reader remembers from one record of a log to the next."""

from msgspec import Struct

from kb_distill.logs.conversation.turns import Conversation


class State(Struct):
    line: int = 0
    started: list[str | None] = []  # the tools whose calls have begun, in a log that also records their ends
    conversation: Conversation | None = None  # never stored: such a log is read from the top when it grows

    def conversation_in(self, format: str) -> Conversation:
        """The conversation that the present record is part of."""
        if self.conversation is None:
            self.conversation = Conversation()
        self.conversation.format = format
        self.conversation.line = self.line
        return self.conversation
