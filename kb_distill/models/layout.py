"""The encoder's inputs and outputs. Its training imports this from an environment without our dependencies."""

SIGNAL, CONTINUES, KIND, RELATION = 0, 1, slice(2, 7), slice(7, 10)  # its logits for each token
UNKNOWN, CLS, SEP, MASK = 100, 101, 102, 103  # MiniLM's tokens
SPARE = range(104, 999)  # the tokens that MiniLM leaves unused
TOKEN_TYPES = 5  # one for a passage, and four for a pair
